#include "vio/estimator/internals.h"

#include "vio/estimator/landmarks.h"

#include <stdlib.h>

const EstimatorSettings DEFAULT_ESTIMATOR = {.window = 10};

/* A frame stays as a keyframe once it has moved, waited or lost enough of the tracks of the one before. */
static const double KEYFRAME_PARALLAX_PX = 10.0;
static const double KEYFRAME_SHORTEST_S = 0.24;
static const double KEYFRAME_LONGEST_S = 0.49;
static const double KEYFRAME_SURVIVAL = 0.6;

static const double LONGEST_COAST_S = 3.0; /* By then the position may be off by decimetres. */

static const SolveSettings TRACKING_SOLVE = {.max_iterations = 6, .tolerance = 0.5};

static bool check_settings(const SensorRig *rig, const EstimatorSettings *settings, Error *error) {
    const ImuNoise *noise = &rig->imu_noise;
    if (settings->window < 2 || settings->window > MAX_WINDOW) {
        return FAIL_USAGE(error, "the window must hold 2 to %d keyframes, not %u", MAX_WINDOW,
                          settings->window);
    }
    if (!(noise->gyro_noise > 0.0 && noise->gyro_walk > 0.0 && noise->accel_noise > 0.0 &&
          noise->accel_walk > 0.0)) {
        return FAIL(error, "the IMU's noise densities and random walks must all be above zero");
    }
    return (rig->lens.fx > 0.0 && rig->lens.fy > 0.0) || FAIL(error, "the focal lengths must be above zero");
}

Estimator *estimator_create(Device *device, const SensorRig *rig, const EstimatorSettings *settings,
                            Error *error) {
    if (!check_settings(rig, settings, error)) {
        return NULL;
    }
    Estimator *self = calloc(1, sizeof *self);
    if (!self) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    self->rig = *rig;
    self->settings = *settings;
    self->last_stamp_ns = INT64_MIN;
    self->starter.beliefs.mounting = (Mounting){rig->imu_from_camera, rig->time_offset_s};
    Window *window = &self->window;
    window->log = &self->log;
    window->lens = rig->lens;
    self->trust = imu_trust_begin(&rig->imu_noise);
    window->imu_noise = imu_trust_noise(&self->trust);
    window->estimates_extrinsics = settings->estimates_extrinsics;
    window->landmarks = device_alloc_pinned(device, MAX_WINDOW_LANDMARKS * sizeof(WindowLandmark));
    start_afresh(&self->starter, window);
    const int max_frames = MAX((int)settings->window + 1, START_FRAMES);
    if (!solver_create(&self->solver, device, max_frames, settings->uses_cuda_libraries, error)) {
        estimator_destroy(self);
        return NULL;
    }
    return self;
}

void estimator_destroy(Estimator *self) {
    if (self) {
        device_free(self->solver.device, self->window.landmarks);
        solver_destroy(&self->solver);
        free(self);
    }
}

void estimator_add_imu(Estimator *self, const ImuSample *sample) {
    imu_log_add(&self->log, sample);
}

static bool has_pose(const Estimator *self) {
    return self->state == TRACKING_GOOD || self->state == TRACKING_COASTING;
}

/* The covariance of the position and the rotation, from that of a change. */
static void report_covariance(const Belief *belief, double covariance[6][6]) {
    double map[6][POSE_SIZE] = {{0}};
    mat3d_store(&map[0][TURN], POSE_SIZE, mat3d_times(cross_matrix(belief->state.pose.translation), -1.0));
    mat3d_store(&map[0][SHIFT], POSE_SIZE, mat3d_identity());
    mat3d_store(&map[3][TURN], POSE_SIZE, mat3d_identity());
    for (int i = 0; i < 6; i++) {
        for (int j = 0; j <= i; j++) {
            double sum = 0.0;
            for (int k = 0; k < POSE_SIZE * POSE_SIZE; k++) {
                sum += map[i][k / POSE_SIZE] * belief->covariance[k / POSE_SIZE][k % POSE_SIZE] *
                       map[j][k % POSE_SIZE];
            }
            covariance[i][j] = covariance[j][i] = sum;
        }
    }
}

static Motion motion_of(const Estimator *self, const Belief *belief) {
    Motion motion = {.time_ns = belief->time_ns,
                     .state = self->state,
                     .restarts = self->restarts,
                     .world_from_imu.rotation = mat3d_identity()};
    if (has_pose(self)) {
        motion.world_from_imu = belief->state.pose;
        motion.world_from_imu.translation = vec3d_add(belief->state.pose.translation, belief->origin);
        motion.velocity_m_s = belief->state.velocity;
        motion.gyro_bias_rad_s = belief->state.gyro_bias;
        motion.accel_bias_m_s2 = belief->state.accel_bias;
        report_covariance(belief, motion.covariance);
    }
    return motion;
}

static void carry(const Estimator *self, Belief *belief, int64_t time_ns) {
    if (time_ns > belief->time_ns) {
        Preintegration sum;
        preintegration_begin(&sum, belief->time_ns, &belief->state);
        preintegration_extend(&sum, &self->log, &self->window.imu_noise, time_ns);
        preintegration_carry(&sum, &belief->state, belief->covariance);
        belief->state = preintegration_predict(&sum, &belief->state);
        belief->time_ns = time_ns;
    }
}

static void lose_track(Estimator *self) {
    self->state = TRACKING_LOST;
    start_afresh(&self->starter, &self->window);
}

static bool should_be_keyframe(const Window *window) {
    const int newest = window->count - 1;
    const double interval_s =
        seconds_between(window->frames[newest - 1].stamp_ns, window->frames[newest].stamp_ns);
    const int seen_before = landmarks_seen(window, newest - 1);
    const int seen_now = landmarks_seen(window, newest);
    return interval_s > KEYFRAME_LONGEST_S ||
           landmarks_shared(window) < KEYFRAME_SURVIVAL * MAX(seen_before, seen_now) ||
           (interval_s > KEYFRAME_SHORTEST_S &&
            landmarks_parallax_px(window, newest - 1, newest) > KEYFRAME_PARALLAX_PX);
}

/* Makes room for a new frame. */
static bool slide(Estimator *self) {
    while (self->window.count > (int)self->settings.window) {
        if (!solver_marginalize(&self->solver, &self->window)) {
            return false;
        }
    }
    return true;
}

/* Takes in the solve that has just ended. */
static bool conclude(Estimator *self) {
    Window *window = &self->window;
    const int newest = window->count - 1;
    self->belief.time_ns = window->frames[newest].time_ns;
    self->belief.state = window->estimate.states[newest];
    self->belief.origin = window->origin;
    solver_covariance(&self->solver, self->belief.covariance);
    landmarks_review(window, self->solver.fits);
    if (!state_is_plausible(&self->belief.state)) {
        return false;
    }
    const bool is_held = landmarks_shared(window) >= LEAST_SHARED;
    self->keeps_newest = !has_pose(self) || should_be_keyframe(window);
    self->state = is_held ? TRACKING_GOOD : TRACKING_COASTING;
    if (is_held) {
        self->held_ns = self->belief.time_ns;
        self->held_position = vec3d_add(window->origin, self->belief.state.pose.translation);
    }
    if (self->keeps_newest && window->count > (int)self->settings.window) {
        device_stage(self->solver.device, "marginalize");
        const ImuMisfit misfit = solver_imu_misfit(&self->solver, window);
        imu_trust_learn(&self->trust, &window->frames[1].since_previous.noise, &misfit);
        window->imu_noise = imu_trust_noise(&self->trust);
        return slide(self);
    }
    return true;
}

static bool track(Estimator *self, const FeatureFrame *frame) {
    Window *window = &self->window;
    if (frame->count == 0) {
        self->state = TRACKING_COASTING;
        carry(self, &self->belief, window_instant_ns(window, frame->time_ns));
        return state_is_plausible(&self->belief.state);
    }
    device_stage(self->solver.device, "solve");
    /* The last frame to see most of its tracks holds all that they have to tell. */
    if (!self->keeps_newest &&
        landmarks_continued(window, frame) < KEYFRAME_SURVIVAL * landmarks_shared(window)) {
        self->keeps_newest = true;
        if (!slide(self)) {
            return false;
        }
    }
    if (!self->keeps_newest) {
        landmarks_remove_frame(window, window->count - 1);
    }
    window_append(window, frame->time_ns, !self->keeps_newest);
    landmarks_add_frame(window, frame, true);
    return solver_solve(&self->solver, window, &TRACKING_SOLVE) && conclude(self);
}

static void start(Estimator *self, const FeatureFrame *frame) {
    device_stage(self->solver.device, "start");
    if (start_add_frame(&self->starter, &self->solver, &self->window, frame)) {
        self->restarts += self->state == TRACKING_LOST;
        self->window.origin = self->held_position;
        self->held_ns = self->window.frames[self->window.count - 1].time_ns;
        if (!conclude(self)) {
            lose_track(self);
        }
    }
}

bool estimator_add_frame(Estimator *self, const FeatureFrame *frame, Motion *motion, Error *error) {
    if (frame->time_ns > self->last_stamp_ns) {
        self->last_stamp_ns = frame->time_ns;
        const int64_t instant_ns = window_instant_ns(&self->window, frame->time_ns);
        if (has_pose(self) &&
            (seconds_between(self->held_ns, instant_ns) > LONGEST_COAST_S || !track(self, frame))) {
            lose_track(self);
        }
        if (!has_pose(self)) {
            self->belief.time_ns = instant_ns;
            start(self, frame);
        }
        device_stage(self->solver.device, NULL);
    }
    *motion = motion_of(self, &self->belief);
    return device_check(self->solver.device, error);
}

Motion estimator_predict(const Estimator *self, int64_t time_ns) {
    time_ns = MIN(time_ns, imu_log_newest_ns(&self->log));
    Belief belief = self->belief;
    if (!has_pose(self)) {
        belief.time_ns = MAX(belief.time_ns, time_ns);
        return motion_of(self, &belief);
    }
    if (seconds_between(self->held_ns, time_ns) > LONGEST_COAST_S) {
        return (Motion){time_ns, TRACKING_LOST, self->restarts, .world_from_imu.rotation = mat3d_identity()};
    }
    carry(self, &belief, time_ns);
    return motion_of(self, &belief);
}

Mat3d estimator_camera_turn(const Estimator *self, int64_t earlier_ns, int64_t later_ns) {
    const Window *window = &self->window;
    const Vec3d bias = window->estimate.states[MAX(window->count - 1, 0)].gyro_bias;
    const Mat3d turn = imu_log_turn(&self->log, window_instant_ns(window, earlier_ns),
                                    window_instant_ns(window, later_ns), bias);
    const Mat3d mounting = window->estimate.mounting.imu_from_camera.rotation;
    return mat3d_multiply(mat3d_transpose(mat3d_multiply(turn, mounting)), mounting);
}

SensorRig estimator_rig(const Estimator *self) {
    SensorRig rig = self->rig;
    if (has_pose(self)) {
        rig.time_offset_s = self->window.estimate.mounting.time_offset_s;
    }
    if (has_pose(self) && self->settings.estimates_extrinsics) {
        rig.imu_from_camera = self->window.estimate.mounting.imu_from_camera;
    }
    return rig;
}

bool estimator_uses_cuda_libraries(const Estimator *self) {
    return self->solver.library != NULL;
}
