/* Finds how a camera sits on an IMU, and how late its stamps are, from a recording of both waved before a
 * fixed board. It needs no starting guess. docs/handheld-rig.md describes the method. */
#pragma once

#include "base/error.h"
#include "vio/estimator/state.h"
#include "vio/sensors.h"

enum {
    MIN_BOARD_VIEWS = 30
};

/* Either way. */
#define MAX_SOUGHT_OFFSET_S 0.5

typedef struct {
    int64_t time_ns;
    Pose camera_from_board;
    /* Takes an error of that, as pose_minus gives it, to six of unit variance. */
    double whitening[POSE_SIZE][POSE_SIZE];
} BoardView;

/* Both in rising time. */
typedef struct {
    const BoardView *views;
    size_t view_count;
    const ImuSample *samples;
    size_t sample_count;
    ImuNoise noise;
} Waving;

typedef struct {
    Pose imu_from_camera;
    double time_offset_s;
    double board_scale; /* Its true size over its stated one, as the accelerometer has it. */
    Vec3d gyro_bias, accel_bias;

    /* Standard deviations, about and along the IMU's axes. A misfit above 1 widens them. */
    Vec3d rotation_sigma_rad, translation_sigma_m;
    double time_sigma_s, scale_sigma;
    double misfit; /* The RMS residual over that which the stated noise explains. */
    size_t views_used;
    bool is_determined; /* Otherwise a warning says what motion was lacking. */
} Mounting;

bool mounting_calibrate(const Waving *waving, Mounting *mounting, Warnings *warnings, Error *error);
