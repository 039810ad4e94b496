/* The IMU's state, and small changes to it.
 *
 * A change turns and shifts position and velocity in the world's frame, about its origin (the right-invariant
 * error). Moving or yawing the whole world, which no sensor can see, is then the same change for every state
 * at every estimate. So terms that were linearised at different estimates still agree on what is unknowable.
 */
#pragma once

#include "base/quaternion.h"

/* Where each part lies in a change. */
enum {
    TURN = 0,
    SHIFT = 3,
    POSE_SIZE = 6,
    VELOCITY = 6,
    GYRO_BIAS = 9,
    ACCEL_BIAS = 12,
    STATE_SIZE = 15,
    RATES_SIZE = STATE_SIZE - POSE_SIZE, /* Velocity and biases. */
};

#define GRAVITY_M_S2 9.81

typedef struct {
    Pose pose; /* world_from_imu */
    Vec3d velocity, gyro_bias, accel_bias;
} State;

Pose pose_plus(Pose pose, const double change[POSE_SIZE]);
void pose_minus(Pose pose, Pose from, double change[POSE_SIZE]);
State state_plus(const State *state, const double change[STATE_SIZE]);
void state_minus(const State *state, const State *from, double change[STATE_SIZE]);

/* Finite, and within what a working IMU and its bearer can do. */
bool state_is_plausible(const State *state);

/* exp(v + d) = exp(v) exp(J d), to first order. That of -v is the left Jacobian. */
Mat3d rotation_right_jacobian(Vec3d v);

static inline Mat3d cross_matrix(Vec3d v) {
    return mat3d_from_rows(vec3d(0, -v.z, v.y), vec3d(v.z, 0, -v.x), vec3d(-v.y, v.x, 0));
}

static inline Mat3d mat3d_times(Mat3d m, double factor) {
    return mat3d_from_rows(vec3d_scale(m.rows[0], factor), vec3d_scale(m.rows[1], factor),
                           vec3d_scale(m.rows[2], factor));
}

static inline Vec3d vec3d_add_scaled(Vec3d a, Vec3d b, double factor) {
    return vec3d_add(a, vec3d_scale(b, factor));
}

static inline Vec3d vec3d_load(const double *from) {
    return vec3d(from[0], from[1], from[2]);
}

static inline void vec3d_store(double *to, Vec3d v) {
    to[0] = v.x;
    to[1] = v.y;
    to[2] = v.z;
}

/* Writes a 3x3 block into a larger matrix. */
static inline void mat3d_store(double *to, size_t stride, Mat3d m) {
    for (size_t i = 0; i < 3; i++) {
        vec3d_store(to + i * stride, m.rows[i]);
    }
}
