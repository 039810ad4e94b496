#include "vio/estimator/window.h"

/* Beyond this the first-order correction for the gyro's bias no longer hides in the noise. */
static const double STALE_BIAS_RAD_S = 0.005;
static const int64_t RATE_SPAN_NS = 10000000;    /* Either side of a frame, to average vibration out. */
static const int64_t LEAST_INTERVAL_NS = 500000; /* Keeps the states in order when the time offset jumps. */

/* Lower rates may be mere noise, which would pass for evidence about the time offset. */
static const double RESTING_RATE_RAD_S = 0.03;
static const double RESTING_SPEED_M_S = 0.03;

void window_save(const Window *window, WindowCopy *copy) {
    copy->window = *window;
    memcpy(copy->landmarks, window->landmarks, window->landmark_count * sizeof(WindowLandmark));
}

void window_restore(Window *window, const WindowCopy *copy) {
    WindowLandmark *landmarks = window->landmarks;
    *window = copy->window;
    window->landmarks = landmarks;
    memcpy(landmarks, copy->landmarks, window->landmark_count * sizeof(WindowLandmark));
}

int64_t window_instant_ns(const Window *window, int64_t stamp_ns) {
    return stamp_ns + llround(window->estimate.mounting.time_offset_s * 1e9);
}

static void integrate(Window *window, int frame) {
    Preintegration *sum = &window->frames[frame].since_previous;
    preintegration_begin(sum, window->frames[frame - 1].time_ns, &window->estimate.states[frame - 1]);
    preintegration_extend(sum, window->log, &window->imu_noise, window->frames[frame].time_ns);
}

static void update_rates(Window *window, int index) {
    WindowFrame *frame = &window->frames[index];
    const State *state = &window->estimate.states[index];
    const Mat3d turn = imu_log_turn(window->log, frame->time_ns - RATE_SPAN_NS, frame->time_ns + RATE_SPAN_NS,
                                    state->gyro_bias);
    frame->turn_rate =
        vec3d_scale(mat3d_axis_angle(turn), 1.0 / seconds_between(-RATE_SPAN_NS, RATE_SPAN_NS));
    frame->body_velocity = mat3d_apply(mat3d_transpose(state->pose.rotation), state->velocity);
    if (vec3d_length(frame->turn_rate) < RESTING_RATE_RAD_S) {
        frame->turn_rate = vec3d(0, 0, 0);
    }
    if (vec3d_length(state->velocity) < RESTING_SPEED_M_S || !imu_log_covers(window->log, frame->time_ns)) {
        frame->body_velocity = vec3d(0, 0, 0);
    }
}

/* The newest state, carried to `time_ns`. Without samples, it keeps its velocity. */
static State predict(const Window *window, int64_t time_ns) {
    const WindowFrame *newest = &window->frames[window->count - 1];
    State state = window->estimate.states[window->count - 1];
    if (!imu_log_covers(window->log, time_ns)) {
        state.pose.translation = vec3d_add_scaled(state.pose.translation, state.velocity,
                                                  seconds_between(newest->time_ns, time_ns));
        return state;
    }
    Preintegration sum;
    preintegration_begin(&sum, newest->time_ns, &state);
    preintegration_extend(&sum, window->log, NULL, time_ns);
    return preintegration_predict(&sum, &state);
}

void window_append(Window *window, int64_t stamp_ns, bool replaces) {
    int64_t time_ns = window_instant_ns(window, stamp_ns);
    const int index = window->count - replaces;
    if (window->count > 0) {
        time_ns = MAX(time_ns, window->frames[window->count - 1].time_ns + LEAST_INTERVAL_NS);
        window->estimate.states[index] = predict(window, time_ns);
    }
    window->count = index + 1;
    WindowFrame *frame = &window->frames[index];
    frame->stamp_ns = stamp_ns;
    frame->time_ns = time_ns;
    if (replaces && frame->since_previous.known_ns >= frame->since_previous.end_ns) {
        preintegration_extend(&frame->since_previous, window->log, &window->imu_noise, time_ns);
    } else if (index > 0) {
        integrate(window, index);
    }
    update_rates(window, index);
}

void window_remove(Window *window, int frame) {
    const size_t later = (size_t)(--window->count - frame);
    memmove(&window->frames[frame], &window->frames[frame + 1], later * sizeof(WindowFrame));
    memmove(&window->estimate.states[frame], &window->estimate.states[frame + 1], later * sizeof(State));
    if (frame > 0 && frame < window->count) {
        integrate(window, frame);
    }
}

void window_refresh(Window *window) {
    for (int i = 1; i < window->count; i++) {
        const Preintegration *sum = &window->frames[i].since_previous;
        const Vec3d drift = vec3d_sub(window->estimate.states[i - 1].gyro_bias, sum->gyro_bias);
        const bool was_guessed = sum->known_ns < MIN(sum->end_ns, imu_log_newest_ns(window->log));
        if (was_guessed || vec3d_length(drift) > STALE_BIAS_RAD_S) {
            integrate(window, i);
        }
    }
    for (int i = 0; i < window->count; i++) {
        update_rates(window, i);
    }
}

/* The IMU's pose at the frame's true instant. */
static Pose exposed_pose(const Window *window, int index) {
    const WindowFrame *frame = &window->frames[index];
    const double lag_s =
        window->estimate.mounting.time_offset_s - seconds_between(frame->stamp_ns, frame->time_ns);
    const Pose moved = {mat3d_rotation(vec3d_scale(frame->turn_rate, lag_s)),
                        vec3d_scale(frame->body_velocity, lag_s)};
    return pose_multiply(window->estimate.states[index].pose, moved);
}

void window_retime(Window *window) {
    for (int i = 0; i < window->count; i++) {
        window->estimate.states[i].pose = exposed_pose(window, i);
        window->frames[i].time_ns = window_instant_ns(window, window->frames[i].stamp_ns);
        if (i > 0) {
            integrate(window, i);
        }
    }
}

/* A turn about `pivot` and a shift, as a column. */
static void set_change(double to[POSE_SIZE][MOUNTING_SIZE], int column, Vec3d turn, Vec3d shift,
                       Vec3d pivot) {
    double change[POSE_SIZE];
    vec3d_store(change + TURN, turn);
    vec3d_store(change + SHIFT, vec3d_add(shift, vec3d_cross(pivot, turn)));
    for (int i = 0; i < POSE_SIZE; i++) {
        to[i][column] = change[i];
    }
}

Pose window_camera(const Window *window, int frame, double by_mounting[POSE_SIZE][MOUNTING_SIZE]) {
    const Pose imu = exposed_pose(window, frame);
    if (by_mounting) {
        const Mat3d rotation = window->estimate.states[frame].pose.rotation;
        set_change(by_mounting, 0, mat3d_apply(rotation, window->frames[frame].turn_rate),
                   mat3d_apply(rotation, window->frames[frame].body_velocity), imu.translation);
        const Mat3d axes = mat3d_times(mat3d_transpose(imu.rotation), window->estimates_extrinsics);
        for (int i = 0; i < 3; i++) {
            set_change(by_mounting, MOUNTING_POSE + TURN + i, axes.rows[i], vec3d(0, 0, 0), imu.translation);
            set_change(by_mounting, MOUNTING_POSE + SHIFT + i, vec3d(0, 0, 0), axes.rows[i], imu.translation);
        }
    }
    return pose_multiply(imu, window->estimate.mounting.imu_from_camera);
}

Mounting mounting_plus(Mounting mounting, const double change[MOUNTING_SIZE]) {
    return (Mounting){pose_plus(mounting.imu_from_camera, change + MOUNTING_POSE),
                      mounting.time_offset_s + change[0]};
}
