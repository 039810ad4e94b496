/* Inside the estimator, for its tests and benchmarks as well. */
#pragma once

#include "vio/estimator/estimator.h"
#include "vio/estimator/start.h"

/* A state, and the covariance of a change of it. */
typedef struct {
    int64_t time_ns;
    State state;
    Vec3d origin; /* Of the state's position, in the world. */
    StateMatrix covariance;
} Belief;

struct Estimator {
    SensorRig rig;
    EstimatorSettings settings;
    ImuLog log;
    ImuTrust trust;
    Window window;
    Solver solver;
    Starter starter;

    TrackingState state;
    uint32_t restarts;
    bool keeps_newest; /* As a keyframe; else the next frame takes its place. */
    int64_t last_stamp_ns;
    Belief belief;       /* At the last frame. */
    int64_t held_ns;     /* When landmarks last held the pose, */
    Vec3d held_position; /* and where: a restart goes on from there. */
};
