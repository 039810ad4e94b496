#include "app/handheld/hand.h"

#include "vio/estimator/state.h"

static const int64_t STEP_NS = 1000000;

static ImuStep reading_between(const ImuLog *log, int64_t a_ns, int64_t b_ns, Vec3d idle_gyro) {
    const int64_t middle_ns = a_ns + (b_ns - a_ns) / 2;
    return imu_log_step(log, middle_ns, middle_ns + 1, idle_gyro);
}

Motion hand_carry(const ImuLog *log, Motion motion, int64_t time_ns) {
    while (motion.time_ns != time_ns) {
        const int64_t next_ns = motion.time_ns + CLAMP(time_ns - motion.time_ns, -STEP_NS, STEP_NS);
        const double dt = seconds_between(motion.time_ns, next_ns);
        const ImuStep reading = reading_between(log, motion.time_ns, next_ns, motion.gyro_bias_rad_s);
        const Mat3d half_turn =
            mat3d_rotation(vec3d_scale(vec3d_sub(reading.gyro, motion.gyro_bias_rad_s), 0.5 * dt));
        Pose *pose = &motion.world_from_imu;
        const Mat3d midway = mat3d_multiply(pose->rotation, half_turn);
        const Vec3d force = mat3d_apply(midway, vec3d_sub(reading.accel, motion.accel_bias_m_s2));
        const Vec3d gain = vec3d_scale(vec3d_sub(force, vec3d(0, 0, GRAVITY_M_S2)), dt);
        const Vec3d mean_velocity = vec3d_add(motion.velocity_m_s, vec3d_scale(gain, 0.5));
        *pose = (Pose){mat3d_multiply(midway, half_turn),
                       vec3d_add(pose->translation, vec3d_scale(mean_velocity, dt))};
        motion.velocity_m_s = vec3d_add(motion.velocity_m_s, gain);
        motion.time_ns = next_ns;
    }
    return motion;
}

/* Any rotation that takes `up` to z. */
static Mat3d levelling(Vec3d up) {
    const Vec3d other = fabs(up.y) < 0.9 ? vec3d(0, 1, 0) : vec3d(1, 0, 0);
    const Vec3d x = vec3d_normalized(vec3d_cross(other, up));
    return mat3d_from_rows(x, vec3d_cross(up, x), up);
}

Motion hand_at_rest(const ImuLog *log, int64_t from_ns, int64_t until_ns) {
    const int64_t steps = MAX((until_ns - from_ns) / STEP_NS, 1);
    Motion motion = {.time_ns = until_ns, .state = TRACKING_GOOD};
    Vec3d force = {0};
    for (int64_t i = 0; i < steps; i++) {
        const ImuStep reading =
            reading_between(log, from_ns + i * STEP_NS, from_ns + (i + 1) * STEP_NS, (Vec3d){0});
        motion.gyro_bias_rad_s =
            vec3d_add(motion.gyro_bias_rad_s, vec3d_scale(reading.gyro, 1.0 / (double)steps));
        force = vec3d_add(force, vec3d_scale(reading.accel, 1.0 / (double)steps));
    }
    const Vec3d up = vec3d_length(force) > 0.0 ? vec3d_normalized(force) : vec3d(0, 0, 1);
    motion.world_from_imu.rotation = levelling(up);
    motion.accel_bias_m_s2 = vec3d_sub(force, vec3d_scale(up, GRAVITY_M_S2));
    const Vec3d strayed = hand_carry(log, motion, from_ns).world_from_imu.translation;
    motion.velocity_m_s = vec3d_scale(strayed, 1.0 / seconds_between(from_ns, until_ns));
    return motion;
}

Sweep hand_sweep(const ImuLog *log, const HandheldRig *rig, Motion known, const int64_t *times_ns,
                 uint32_t count, double depth_mm, Pose *moved_from_still) {
    /* Off the axis, so that a roll counts too. The lens itself counts because, as the scanner circles a part,
     * only what is at the depth of its pivot stays still. */
    const Vec3d places[] = {{0, 0, 0}, {-0.2 * depth_mm, 0, depth_mm}, {0.2 * depth_mm, 0, depth_mm}};
    Sweep sweep = {.middle_ns = times_ns[0] + (times_ns[count - 1] - times_ns[0]) / 2};
    Motion motion = hand_carry(log, known, sweep.middle_ns);
    sweep.world_from_scanner = handheld_scanner_pose(rig, motion.world_from_imu);
    for (uint32_t i = 0; i < count; i++) {
        motion = hand_carry(log, motion, times_ns[i]);
        const Pose moved = pose_multiply(pose_inverse(handheld_scanner_pose(rig, motion.world_from_imu)),
                                         sweep.world_from_scanner);
        for (size_t k = 0; k < COUNT_OF(places); k++) {
            sweep.reach_mm =
                MAX(sweep.reach_mm, vec3d_length(vec3d_sub(pose_apply(moved, places[k]), places[k])));
        }
        if (moved_from_still) {
            moved_from_still[i] = moved;
        }
    }
    return sweep;
}
