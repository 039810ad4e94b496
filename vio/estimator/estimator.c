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
    Estimator *estimator = calloc(1, sizeof *estimator);
    if (!estimator) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    estimator->rig = *rig;
    estimator->settings = *settings;
    estimator->last_stamp_ns = INT64_MIN;
    estimator->starter.beliefs.mounting = (Mounting){rig->imu_from_camera, rig->time_offset_s};
    Window *window = &estimator->window;
    window->log = &estimator->log;
    window->lens = rig->lens;
    estimator->trust = imu_trust_begin(&rig->imu_noise);
    window->imu_noise = imu_trust_noise(&estimator->trust);
    window->estimates_extrinsics = settings->estimates_extrinsics;
    window->landmarks = device_alloc_pinned(device, MAX_WINDOW_LANDMARKS * sizeof(WindowLandmark));
    start_afresh(&estimator->starter, window);
    const int max_frames = MAX((int)settings->window + 1, START_FRAMES);
    if (!solver_create(&estimator->solver, device, max_frames, settings->uses_cuda_libraries, error)) {
        estimator_destroy(estimator);
        return NULL;
    }
    return estimator;
}

void estimator_destroy(Estimator *estimator) {
    if (estimator) {
        device_free(estimator->solver.device, estimator->window.landmarks);
        solver_destroy(&estimator->solver);
        free(estimator);
    }
}

void estimator_add_imu(Estimator *estimator, const ImuSample *sample) {
    imu_log_add(&estimator->log, sample);
}

static bool has_pose(const Estimator *estimator) {
    return estimator->state == TRACKING_GOOD || estimator->state == TRACKING_COASTING;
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

static Motion motion_of(const Estimator *estimator, const Belief *belief) {
    Motion motion = {.time_ns = belief->time_ns,
                     .state = estimator->state,
                     .restarts = estimator->restarts,
                     .world_from_imu.rotation = mat3d_identity()};
    if (has_pose(estimator)) {
        motion.world_from_imu = belief->state.pose;
        motion.world_from_imu.translation = vec3d_add(belief->state.pose.translation, belief->origin);
        motion.velocity_m_s = belief->state.velocity;
        motion.gyro_bias_rad_s = belief->state.gyro_bias;
        motion.accel_bias_m_s2 = belief->state.accel_bias;
        report_covariance(belief, motion.covariance);
    }
    return motion;
}

static void carry(const Estimator *estimator, Belief *belief, int64_t time_ns) {
    if (time_ns > belief->time_ns) {
        Preintegration sum;
        preintegration_begin(&sum, belief->time_ns, &belief->state);
        preintegration_extend(&sum, &estimator->log, &estimator->window.imu_noise, time_ns);
        preintegration_carry(&sum, &belief->state, belief->covariance);
        belief->state = preintegration_predict(&sum, &belief->state);
        belief->time_ns = time_ns;
    }
}

static void lose_track(Estimator *estimator) {
    estimator->state = TRACKING_LOST;
    start_afresh(&estimator->starter, &estimator->window);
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
static bool slide(Estimator *estimator) {
    while (estimator->window.count > (int)estimator->settings.window) {
        if (!solver_marginalize(&estimator->solver, &estimator->window)) {
            return false;
        }
    }
    return true;
}

/* Takes in the solve that has just ended. */
static bool conclude(Estimator *estimator) {
    Window *window = &estimator->window;
    const int newest = window->count - 1;
    estimator->belief.time_ns = window->frames[newest].time_ns;
    estimator->belief.state = window->estimate.states[newest];
    estimator->belief.origin = window->origin;
    solver_covariance(&estimator->solver, estimator->belief.covariance);
    landmarks_review(window, estimator->solver.fits);
    if (!state_is_plausible(&estimator->belief.state)) {
        return false;
    }
    const bool is_held = landmarks_shared(window) >= LEAST_SHARED;
    estimator->keeps_newest = !has_pose(estimator) || should_be_keyframe(window);
    estimator->state = is_held ? TRACKING_GOOD : TRACKING_COASTING;
    if (is_held) {
        estimator->held_ns = estimator->belief.time_ns;
        estimator->held_position = vec3d_add(window->origin, estimator->belief.state.pose.translation);
    }
    if (estimator->keeps_newest && window->count > (int)estimator->settings.window) {
        device_stage(estimator->solver.device, "marginalize");
        const ImuMisfit misfit = solver_imu_misfit(&estimator->solver, window);
        imu_trust_learn(&estimator->trust, &window->frames[1].since_previous.noise, &misfit);
        window->imu_noise = imu_trust_noise(&estimator->trust);
        return slide(estimator);
    }
    return true;
}

static bool track(Estimator *estimator, const FeatureFrame *frame) {
    Window *window = &estimator->window;
    if (frame->count == 0) {
        estimator->state = TRACKING_COASTING;
        carry(estimator, &estimator->belief, window_instant_ns(window, frame->time_ns));
        return state_is_plausible(&estimator->belief.state);
    }
    device_stage(estimator->solver.device, "solve");
    /* The last frame to see most of its tracks holds all that they have to tell. */
    if (!estimator->keeps_newest &&
        landmarks_continued(window, frame) < KEYFRAME_SURVIVAL * landmarks_shared(window)) {
        estimator->keeps_newest = true;
        if (!slide(estimator)) {
            return false;
        }
    }
    if (!estimator->keeps_newest) {
        landmarks_remove_frame(window, window->count - 1);
    }
    window_append(window, frame->time_ns, !estimator->keeps_newest);
    landmarks_add_frame(window, frame, true);
    return solver_solve(&estimator->solver, window, &TRACKING_SOLVE) && conclude(estimator);
}

static void start(Estimator *estimator, const FeatureFrame *frame) {
    device_stage(estimator->solver.device, "start");
    if (start_add_frame(&estimator->starter, &estimator->solver, &estimator->window, frame)) {
        estimator->restarts += estimator->state == TRACKING_LOST;
        estimator->window.origin = estimator->held_position;
        estimator->held_ns = estimator->window.frames[estimator->window.count - 1].time_ns;
        if (!conclude(estimator)) {
            lose_track(estimator);
        }
    }
}

bool estimator_add_frame(Estimator *estimator, const FeatureFrame *frame, Motion *motion, Error *error) {
    if (frame->time_ns > estimator->last_stamp_ns) {
        estimator->last_stamp_ns = frame->time_ns;
        const int64_t instant_ns = window_instant_ns(&estimator->window, frame->time_ns);
        if (has_pose(estimator) &&
            (seconds_between(estimator->held_ns, instant_ns) > LONGEST_COAST_S || !track(estimator, frame))) {
            lose_track(estimator);
        }
        if (!has_pose(estimator)) {
            estimator->belief.time_ns = instant_ns;
            start(estimator, frame);
        }
        device_stage(estimator->solver.device, NULL);
    }
    *motion = motion_of(estimator, &estimator->belief);
    return device_check(estimator->solver.device, error);
}

Motion estimator_predict(const Estimator *estimator, int64_t time_ns) {
    time_ns = MIN(time_ns, imu_log_newest_ns(&estimator->log));
    Belief belief = estimator->belief;
    if (!has_pose(estimator)) {
        belief.time_ns = MAX(belief.time_ns, time_ns);
        return motion_of(estimator, &belief);
    }
    if (seconds_between(estimator->held_ns, time_ns) > LONGEST_COAST_S) {
        return (Motion){time_ns, TRACKING_LOST, estimator->restarts,
                        .world_from_imu.rotation = mat3d_identity()};
    }
    carry(estimator, &belief, time_ns);
    return motion_of(estimator, &belief);
}

SensorRig estimator_rig(const Estimator *estimator) {
    SensorRig rig = estimator->rig;
    if (has_pose(estimator)) {
        rig.time_offset_s = estimator->window.estimate.mounting.time_offset_s;
    }
    if (has_pose(estimator) && estimator->settings.estimates_extrinsics) {
        rig.imu_from_camera = estimator->window.estimate.mounting.imu_from_camera;
    }
    return rig;
}

bool estimator_uses_cuda_libraries(const Estimator *estimator) {
    return estimator->solver.library != NULL;
}
