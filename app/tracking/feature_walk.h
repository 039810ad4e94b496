/* A simulated walk as the estimator takes it: IMU samples and features, without frames. */
#pragma once

#include "app/tracking/walk.h"
#include "vio/estimator/estimator.h"

typedef struct {
    WalkSettings settings;
    Landmarks landmarks;
    double imu_gap_s[2]; /* No samples between these times. */
    uint64_t frames_taken, samples_taken;
    FeatureFrame frame;
} FeatureWalk;

void feature_walk_begin(FeatureWalk *walk, const WalkSettings *settings, uint32_t features, double noise_px);

/* Makes the next `frame`, and gives the estimator the samples up to its stamp. False after the last. */
bool feature_walk_advance(FeatureWalk *walk, Estimator *estimator);
