/* Checks a sensor file against the first seconds of motion: whether the gyro, turned as the file says, agrees
 * with the features, undistorted as it says. */
#pragma once

#include "base/error.h"
#include "vio/features.h"
#include "vio/replay/view_pairs.h"

enum {
    RIG_CHECK_SAMPLES = 4096 /* More than lie between a pair's frames and the newest sample. */
};

/* Large. Start from {.rig = ...}. */
typedef struct {
    SensorRig rig;
    ImuSample samples[RIG_CHECK_SAMPLES]; /* A ring. */
    uint64_t sample_count;
    FeatureFrame earlier;
    ViewPair pairs[MAX_VIEW_PAIRS];
    uint32_t pair_count;
} RigCheck;

void rig_check_add_sample(RigCheck *check, const ImuSample *sample);
void rig_check_add_frame(RigCheck *check, const FeatureFrame *frame);
bool rig_check_is_full(const RigCheck *check);

/* Fails if another rotation or lens model explains the frames far better. Too little motion is no evidence.
 * If the extrinsics `are_estimated`, a rotation that is only somewhat off is a warning. */
bool rig_check_judge(const RigCheck *check, bool are_estimated, Warnings *warnings, Error *error);
