#include "vio/estimator/state.h"

Mat3d rotation_right_jacobian(Vec3d v) {
    const double angle2 = vec3d_dot(v, v);
    const double angle = sqrt(angle2);
    const bool is_small = angle < 1e-2; /* The closed forms cancel. */
    const double first = is_small ? 0.5 - angle2 / 24.0 : (1.0 - cos(angle)) / angle2;
    const double second = is_small ? 1.0 / 6.0 - angle2 / 120.0 : (angle - sin(angle)) / (angle2 * angle);
    const Mat3d cross = cross_matrix(v);
    const Mat3d squared = mat3d_multiply(cross, cross);
    Mat3d jacobian = mat3d_identity();
    for (int i = 0; i < 3; i++) {
        jacobian.rows[i] = vec3d_add_scaled(jacobian.rows[i], cross.rows[i], -first);
        jacobian.rows[i] = vec3d_add_scaled(jacobian.rows[i], squared.rows[i], second);
    }
    return jacobian;
}

static Mat3d left_jacobian(const double *turn) {
    return rotation_right_jacobian(vec3d_scale(vec3d_load(turn), -1.0));
}

Pose pose_plus(Pose pose, const double change[POSE_SIZE]) {
    const Pose motion = {mat3d_rotation(vec3d_load(change + TURN)),
                         mat3d_apply(left_jacobian(change + TURN), vec3d_load(change + SHIFT))};
    Pose moved = pose_multiply(motion, pose);
    /* Or rounding would skew the rotation a little more with every frame. */
    Vec3d *r = moved.rotation.rows;
    r[2] = vec3d_normalized(vec3d_cross(r[0], r[1]));
    r[0] = vec3d_normalized(r[0]);
    r[1] = vec3d_cross(r[2], r[0]);
    return moved;
}

void pose_minus(Pose pose, Pose from, double change[POSE_SIZE]) {
    const Pose motion = pose_multiply(pose, pose_inverse(from));
    vec3d_store(change + TURN, mat3d_axis_angle(motion.rotation));
    vec3d_store(change + SHIFT, mat3d_apply(mat3d_inverse(left_jacobian(change + TURN)), motion.translation));
}

State state_plus(const State *state, const double change[STATE_SIZE]) {
    const Vec3d turned = mat3d_apply(mat3d_rotation(vec3d_load(change + TURN)), state->velocity);
    return (State){
        .pose = pose_plus(state->pose, change),
        .velocity =
            vec3d_add(turned, mat3d_apply(left_jacobian(change + TURN), vec3d_load(change + VELOCITY))),
        .gyro_bias = vec3d_add(state->gyro_bias, vec3d_load(change + GYRO_BIAS)),
        .accel_bias = vec3d_add(state->accel_bias, vec3d_load(change + ACCEL_BIAS)),
    };
}

void state_minus(const State *state, const State *from, double change[STATE_SIZE]) {
    pose_minus(state->pose, from->pose, change);
    const Vec3d turned = mat3d_apply(mat3d_rotation(vec3d_load(change + TURN)), from->velocity);
    vec3d_store(change + VELOCITY,
                mat3d_apply(mat3d_inverse(left_jacobian(change + TURN)), vec3d_sub(state->velocity, turned)));
    vec3d_store(change + GYRO_BIAS, vec3d_sub(state->gyro_bias, from->gyro_bias));
    vec3d_store(change + ACCEL_BIAS, vec3d_sub(state->accel_bias, from->accel_bias));
}

bool state_is_plausible(const State *state) {
    return isfinite(vec3d_length(state->pose.translation)) && vec3d_length(state->velocity) < 100.0 &&
           vec3d_length(state->gyro_bias) < 0.5 && vec3d_length(state->accel_bias) < 2.5;
}
