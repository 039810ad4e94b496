/* What odometry knows of the IMU's motion at one instant. The world's z points up. */
#pragma once

#include "base/vector.h"

typedef enum {
    TRACKING_STARTING, /* No pose yet. */
    TRACKING_GOOD,
    TRACKING_COASTING, /* On the IMU alone, for a moment. */
    TRACKING_LOST,     /* No pose, until it has started again by itself. */
} TrackingState;

typedef struct {
    int64_t time_ns; /* On the IMU's clock. */
    TrackingState state;
    uint32_t restarts; /* Poses with different counts are not tied to each other by any measurement. */
    Pose world_from_imu;
    Vec3d velocity_m_s; /* In the world's frame. */
    Vec3d gyro_bias_rad_s;
    Vec3d accel_bias_m_s2;
    double covariance[6][6]; /* Of the position and then the rotation, both along the world's axes. */
} Motion;

/* "starting", "tracking", "coasting" or "lost". */
const char *tracking_state_name(TrackingState state);
bool motion_has_pose(const Motion *motion);
