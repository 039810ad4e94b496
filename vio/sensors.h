/* The camera and the IMU that odometry works from. All of vio/ is in SI units. */
#pragma once

#include "base/vector.h"

typedef enum {
    DISTORTION_RADIAL_TANGENTIAL, /* k1, k2, p1, p2, k3, as in OpenCV. */
    DISTORTION_EQUIDISTANT,       /* k1 to k4, as in Kalibr and OpenCV's fisheye model. */
} Distortion;

/* The first pixel's centre is (0, 0). */
typedef struct {
    uint32_t width, height;
    double fx, fy, cx, cy;
    Distortion distortion;
    double terms[5];
} TrackingLens;

/* Continuous-time densities, as Kalibr and EuRoC state them. */
typedef struct {
    double gyro_noise;  /* rad/s/sqrt(Hz) */
    double gyro_walk;   /* rad/s^2/sqrt(Hz) */
    double accel_noise; /* m/s^2/sqrt(Hz) */
    double accel_walk;  /* m/s^3/sqrt(Hz) */
} ImuNoise;

typedef struct {
    TrackingLens lens;
    ImuNoise imu_noise;
    Pose imu_from_camera;
    double time_offset_s; /* Added to a frame's stamp, it gives the IMU's time. */
} SensorRig;

typedef struct {
    int64_t time_ns;
    Vec3d gyro_rad_s;
    Vec3d accel_m_s2; /* Specific force: 9.81 upwards at rest. */
} ImuSample;
