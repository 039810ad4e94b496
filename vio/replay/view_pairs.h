/* Pairs of frames a moment apart, with the gyro's turn between them, and how well a rig explains them.
 *
 * Given the turn, each feature's two rays must lie in one plane with the camera's travel. That needs no
 * depths and no pose, so it can be judged when the estimator never starts. */
#pragma once

#include "vio/sensors.h"

enum {
    MAX_VIEW_PAIRS = 20,
    MAX_PAIR_MATCHES = 48,
};

typedef struct {
    Mat3d earlier_from_later; /* Of the IMU, by the gyro as it reads. */
    Vec3d earlier_rate, later_rate;
    double duration_s;
    uint32_t count;
    Vec2 earlier[MAX_PAIR_MATCHES], later[MAX_PAIR_MATCHES]; /* Pixels. */
} ViewPair;

typedef struct {
    Mat3d imu_from_camera;
    Vec3d gyro_bias;
    double time_offset_s; /* Beyond that with which the pairs were taken. */
    double miss_px;       /* The median distance of a feature from its epipolar line. */
} PairFit;

/* Fits the bias and the time offset; and with `finds_rotation` the rotation too, whatever it is given as. */
PairFit view_pairs_fit(const ViewPair *pairs, uint32_t count, const TrackingLens *lens, Mat3d imu_from_camera,
                       bool finds_rotation);
