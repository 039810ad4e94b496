#include "vio/estimator/start.h"

#include "base/least_squares.h"
#include "vio/estimator/landmarks.h"

/* What is known beforehand of a consumer IMU and of its mounting. */
static const double GYRO_BIAS_SIGMA_RAD_S = 0.05;
static const double ACCEL_BIAS_SIGMA_M_S2 = 0.15;
static const double VELOCITY_SIGMA_M_S = 5.0;
static const double TIME_OFFSET_SIGMA_S = 0.03;
static const double MOUNTING_SIGMA_RAD = 0.03;
static const double MOUNTING_SIGMA_M = 0.02;
static const double GAUGE_SIGMA = 1e-4; /* Holds the origin and the heading. */

static const double FRAME_INTERVAL_S = 0.09;
static const double SHORTEST_SPAN_S = 0.75;
static const double LONGEST_SPAN_S = 3.0;
/* Too near is the safer error: it holds a resting camera more firmly. */
static const double GUESSED_INVERSE_DEPTH = 1.5;
static const double GUESSED_NOISE_PX = 1.0;
static const double GRAVITY_TOLERANCE_M_S2 = 1.0;

/* What a start needs, at the shortest span and at the longest: waiting costs poses, so it grows lenient. */
static const double SCALE_SIGMAS[2] = {0.015, 0.25};
static const double RESTING_PARALLAX_PX[2] = {1.5, 20.0};

static const SolveSettings SHAPE_SOLVE = {.max_iterations = 8, .tolerance = 0.05, .is_gyro_only = true};
static const SolveSettings FULL_SOLVE = {.max_iterations = 10, .tolerance = 0.002};

void start_afresh(const Starter *starter, Window *window) {
    window->count = 0;
    window->landmark_count = 0;
    window->noise_px = GUESSED_NOISE_PX;
    window->typical_inverse_depth = GUESSED_INVERSE_DEPTH;
    window->estimate.mounting = starter->beliefs.mounting;
    window->estimate.states[0] = (State){.pose.rotation = mat3d_identity(),
                                         .gyro_bias = starter->beliefs.gyro_bias,
                                         .accel_bias = starter->beliefs.accel_bias};
}

static void believe(Prior *prior, int first, int count, double sigma) {
    for (int i = first; i < first + count; i++) {
        prior->hessian[i][i] = 1.0 / (sigma * sigma);
    }
}

/* The gauge is the newest frame's position and heading if the world is level, and else the oldest's pose. */
static void set_prior(const Beliefs *beliefs, Window *window, bool is_level) {
    Prior *prior = &window->prior;
    memset(prior, 0, sizeof *prior);
    prior->frames = window->count;
    prior->linearized_at = window->estimate;
    prior->linearized_at.mounting = beliefs->mounting;
    prior->linearized_at.states[0].gyro_bias = beliefs->gyro_bias;
    prior->linearized_at.states[0].accel_bias = beliefs->accel_bias;
    believe(prior, VELOCITY - POSE_SIZE, 3, VELOCITY_SIGMA_M_S);
    believe(prior, GYRO_BIAS - POSE_SIZE, 3, GYRO_BIAS_SIGMA_RAD_S);
    believe(prior, ACCEL_BIAS - POSE_SIZE, 3, ACCEL_BIAS_SIGMA_M_S2);
    believe(prior, PRIOR_MOUNTING, 1, TIME_OFFSET_SIGMA_S);
    believe(prior, PRIOR_MOUNTING + MOUNTING_POSE + TURN, 3, MOUNTING_SIGMA_RAD);
    believe(prior, PRIOR_MOUNTING + MOUNTING_POSE + SHIFT, 3, is_level ? MOUNTING_SIGMA_M : GAUGE_SIGMA);
    if (is_level) {
        believe(prior, PRIOR_POSES + POSE_SIZE * (window->count - 1) + TURN + 2, 4, GAUGE_SIGMA);
    } else {
        believe(prior, PRIOR_POSES, POSE_SIZE, GAUGE_SIGMA);
    }
}

static double span_s(const Window *window, int first, int last) {
    return seconds_between(window->frames[first].stamp_ns, window->frames[last].stamp_ns);
}

/* Thins the frames out until they span the longest time, and then slides. */
static void make_room(Window *window) {
    int frame = 0;
    if (span_s(window, 0, window->count - 1) < LONGEST_SPAN_S) {
        frame = 1;
        for (int i = 2; i < window->count - 1; i++) {
            frame = span_s(window, i - 1, i + 1) < span_s(window, frame - 1, frame + 1) - 1e-3 ? i : frame;
        }
    }
    landmarks_remove_frame(window, frame);
    window_remove(window, frame);
}

/* Gravity is not known yet, so a new frame starts where the last one was. */
static void append_frame(Window *window, const FeatureFrame *frame) {
    window_append(window, frame->time_ns, false);
    if (window->count > 1) {
        State *state = &window->estimate.states[window->count - 1];
        state->pose.translation = state[-1].pose.translation;
        state->velocity = vec3d(0, 0, 0);
        window_refresh(window);
    }
    landmarks_add_frame(window, frame, false);
}

/* The IMU's path as scale * camera + lever = origin + velocity t + gravity t^2 / 2 + what was measured. */
typedef struct {
    double scale;
    Vec3d gravity;
    Vec3d velocities[MAX_WINDOW_FRAMES];
} Alignment;

enum {
    UNKNOWN_ORIGIN = 0,
    UNKNOWN_VELOCITY = 3,
    UNKNOWN_GRAVITY = 6,
    UNKNOWN_SCALE = 9,
};

static Vec3d lever_arm(const Window *window, int frame) {
    return mat3d_apply(window->estimate.states[frame].pose.rotation,
                       window->estimate.mounting.imu_from_camera.translation);
}

/* At rest the scale stays 1. */
static bool align(const Window *window, bool is_resting, Alignment *alignment) {
    LeastSquares system = {.unknowns = UNKNOWN_SCALE + !is_resting};
    State measured = {0}; /* From rest, and as if gravity pulled along -z. */
    for (int i = 0; i < window->count; i++) {
        const State *state = &window->estimate.states[i];
        if (i > 0) {
            State from = state[-1];
            from.pose.translation = measured.pose.translation;
            from.velocity = measured.velocity;
            measured = preintegration_predict(&window->frames[i].since_previous, &from);
        }
        alignment->velocities[i] = measured.velocity;
        const double t = seconds_between(window->frames[0].time_ns, window->frames[i].time_ns);
        double camera[3];
        double known[3];
        vec3d_store(camera, vec3d_add(state->pose.translation, lever_arm(window, i)));
        vec3d_store(known, vec3d_add(measured.pose.translation, lever_arm(window, i)));
        for (int axis = 0; axis < 3; axis++) {
            double row[UNKNOWN_SCALE + 1] = {[UNKNOWN_SCALE] = -camera[axis]};
            row[UNKNOWN_ORIGIN + axis] = 1.0;
            row[UNKNOWN_VELOCITY + axis] = t;
            row[UNKNOWN_GRAVITY + axis] = 0.5 * t * t;
            least_squares_add(&system, row, (is_resting ? camera[axis] : 0.0) - known[axis], 1.0);
        }
    }
    double solution[UNKNOWN_SCALE + 1] = {[UNKNOWN_SCALE] = 1.0};
    if (!least_squares_solve(&system, solution)) {
        return false;
    }
    const Vec3d extra_gravity = vec3d_load(solution + UNKNOWN_GRAVITY);
    for (int i = 0; i < window->count; i++) {
        const double t = seconds_between(window->frames[0].time_ns, window->frames[i].time_ns);
        alignment->velocities[i] =
            vec3d_add(alignment->velocities[i],
                      vec3d_add_scaled(vec3d_load(solution + UNKNOWN_VELOCITY), extra_gravity, t));
    }
    alignment->scale = solution[UNKNOWN_SCALE];
    alignment->gravity = vec3d_sub(extra_gravity, vec3d(0, 0, GRAVITY_M_S2));
    return alignment->scale > 0.0 &&
           fabs(vec3d_length(alignment->gravity) - GRAVITY_M_S2) < GRAVITY_TOLERANCE_M_S2;
}

/* The world's x is level, and as near as can be to the camera's right; or to its line of sight, if the camera
 * lies on its side. */
static Mat3d level_rotation(const Window *window, Vec3d gravity) {
    const Vec3d up = vec3d_normalized(vec3d_scale(gravity, -1.0));
    const Mat3d axes = mat3d_transpose(window_camera(window, window->count - 1, NULL).rotation);
    const Vec3d across = fabs(vec3d_dot(axes.rows[0], up)) < 0.9 ? axes.rows[0] : axes.rows[2];
    const Vec3d y = vec3d_normalized(vec3d_cross(up, across));
    return mat3d_from_rows(vec3d_cross(y, up), y, up);
}

static void apply_alignment(Window *window, const Alignment *alignment) {
    const Mat3d level = level_rotation(window, alignment->gravity);
    Vec3d positions[MAX_WINDOW_FRAMES] = {{0}};
    for (int i = 0; i < window->count; i++) {
        const Vec3d camera = vec3d_add(window->estimate.states[i].pose.translation, lever_arm(window, i));
        positions[i] = vec3d_sub(vec3d_scale(camera, alignment->scale), lever_arm(window, i));
    }
    for (int i = 0; i < window->count; i++) {
        State *state = &window->estimate.states[i];
        state->pose.translation = mat3d_apply(level, vec3d_sub(positions[i], positions[window->count - 1]));
        state->pose.rotation = mat3d_multiply(level, state->pose.rotation);
        state->velocity = mat3d_apply(level, alignment->velocities[i]);
    }
    for (int i = 0; i < window->landmark_count; i++) {
        window->landmarks[i].point.inverse_depth /= alignment->scale;
        window->landmarks[i].expected /= alignment->scale;
        window->landmarks[i].expected_sigma /= alignment->scale;
    }
    window->typical_inverse_depth /= alignment->scale;
}

static double limit_now(const Window *window, const double limits[2]) {
    const double waited =
        (span_s(window, 0, window->count - 1) - SHORTEST_SPAN_S) / (LONGEST_SPAN_S - SHORTEST_SPAN_S);
    return limits[0] * pow(limits[1] / limits[0], CLAMP(waited, 0.0, 1.0));
}

static bool is_at_rest(const Window *window) {
    double parallax_px = 0.0;
    for (int i = 1; i < window->count; i++) {
        const double here_px = landmarks_parallax_px(window, 0, i);
        parallax_px = MAX(parallax_px, here_px);
    }
    return parallax_px < limit_now(window, RESTING_PARALLAX_PX);
}

/* Leaves the window as it was, unless it starts. */
static bool try_start(Starter *starter, Solver *solver, Window *window, bool is_resting) {
    Alignment alignment;
    if (!align(window, is_resting, &alignment)) {
        return false;
    }
    window_save(window, &starter->saved);
    apply_alignment(window, &alignment);
    set_prior(&starter->beliefs, window, true);
    const double limit = is_resting ? INFINITY : limit_now(window, SCALE_SIGMAS);
    /* The first look spares most hopeless starts a solve. */
    if ((is_resting || solver_scale_sigma(solver, window) < 1.5 * limit) &&
        solver_solve(solver, window, &FULL_SOLVE)) {
        landmarks_review(window, solver->fits);
        const double sigma = is_resting ? 0.0 : solver_scale_sigma(solver, window);
        if (sigma < limit && solver_solve(solver, window, &FULL_SOLVE)) {
            return true;
        }
    }
    window_restore(window, &starter->saved);
    return false;
}

/* Finds the window's shape with its newest frame. */
static bool solve_shape(const Starter *starter, Solver *solver, Window *window) {
    set_prior(&starter->beliefs, window, false);
    if (landmarks_shared(window) < LEAST_SHARED || !solver_solve(solver, window, &SHAPE_SOLVE)) {
        return false;
    }
    landmarks_review(window, solver->fits);
    window_retime(window);
    return landmarks_shared(window) >= LEAST_SHARED && state_is_plausible(&window->estimate.states[0]) &&
           fabs(window->estimate.mounting.time_offset_s - starter->beliefs.mounting.time_offset_s) < 0.2;
}

bool start_add_frame(Starter *starter, Solver *solver, Window *window, const FeatureFrame *frame) {
    if (frame->count < LEAST_SHARED ||
        !imu_log_covers(window->log, window_instant_ns(window, frame->time_ns))) {
        return false;
    }
    if (window->count > 0) {
        const double interval_s = seconds_between(window->frames[window->count - 1].stamp_ns, frame->time_ns);
        if (interval_s < FRAME_INTERVAL_S) {
            return false;
        }
        if (interval_s > 0.5 * LONGEST_SPAN_S) {
            start_afresh(starter, window);
        }
    }
    if (window->count == START_FRAMES) {
        make_room(window);
    }
    append_frame(window, frame);
    if (window->count > 1 && !solve_shape(starter, solver, window)) {
        start_afresh(starter, window);
        append_frame(window, frame);
    }
    if (window->count < 5 || span_s(window, 0, window->count - 1) < SHORTEST_SPAN_S) {
        return false;
    }
    return try_start(starter, solver, window, false) ||
           (is_at_rest(window) && try_start(starter, solver, window, true));
}
