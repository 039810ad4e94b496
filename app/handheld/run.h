/* The inside of a Handheld. */
#pragma once

#include "app/handheld/developer.h"
#include "app/handheld/fused.h"
#include "app/handheld/guide.h"
#include "app/handheld/hand.h"
#include "app/handheld/handheld.h"
#include "vio/odometry.h"

/* After longer on the IMU alone, a pose may be off by more than ICP can mend. */
#define LONGEST_COAST_S 1.0

/* What ties odometry's world to the model: the last fused shot. */
typedef struct {
    Pose model_from_world;
    uint32_t restarts; /* Odometry's, then. */
    int64_t time_ns;
    Pose model_from_scanner;
    double coasted_s; /* The longest that odometry has gone on the IMU alone since. */
} Anchor;

struct Handheld {
    Device *device;
    HandheldSource *source;
    HandheldSettings settings;
    HandheldStatus status;
    ShotRecord *shots;

    Odometry *odometry; /* NULL if it is not used. */
    Motion motion;      /* At the last frame. */
    int64_t tracked_ns; /* Of the last frame that was tracked. */
    ImuLog imu;
    int64_t first_sample_ns;
    Anchor anchor;

    bool has_moved;       /* Since the last fused shot. */
    int64_t next_shot_ns; /* At the earliest. */

    Developer *developer;
    FusedModel model;
    Guide guide;
    /* A fused shot, until the next step has settled it. */
    Cloud unsettled;
    AlignView *unsettled_view;
};

static inline bool run_has_model(const Handheld *run) {
    return run->status.verdicts[SHOT_FUSED] > 0;
}

/* Whether odometry's pose says where the scanner is on the model. */
static inline bool run_is_anchored(const Handheld *run) {
    return run->odometry && run_has_model(run) && run->anchor.restarts == run->motion.restarts &&
           run->anchor.coasted_s <= LONGEST_COAST_S;
}

/* The motion to integrate from, for a span that has just ended. False if it is not known. */
bool run_motion_for(const Handheld *run, int64_t from_ns, int64_t until_ns, Motion *motion);

/* Judges a shot, places it and fuses it. */
bool run_take_shot(Handheld *run, const SourceEvent *event, Warnings *warnings, Error *error);
bool run_settle(Handheld *run, Warnings *warnings, Error *error);
