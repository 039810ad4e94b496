/* Visual-inertial odometry from one camera and an IMU, fed one frame or sample at a time. The same input
 * always gives the same motion. One thread uses it at a time. */
#pragma once

#include "base/image.h"
#include "vio/estimator/estimator.h"

typedef struct Odometry Odometry;

typedef struct {
    uint32_t features; /* Tracked at once; at most MAX_FEATURES. */
    EstimatorSettings estimator;
    /* Tracks each frame while the one before is solved. It is faster, but results come one frame late. They
     * are the same results, as long as the samples reach past each frame's instant on the IMU's clock. */
    bool overlaps;
    /* Called for each frame in turn, from within the calls below. May be NULL. */
    void (*on_frame)(void *context, const FeatureFrame *frame, const Motion *motion);
    void *context;
} OdometrySettings;

extern const OdometrySettings DEFAULT_ODOMETRY;

/* What was passed over. */
typedef struct {
    uint64_t late_samples, late_frames; /* Not later than the one before. */
    uint64_t blank_frames;              /* Black, or without texture. */
    uint64_t repeated_frames;           /* The same picture again. */
    uint64_t pattern_frames;            /* Lit by the projector's fringes. */
    uint64_t unmatched_frames;          /* Unlike the one before, as after a flash. */
    uint64_t invalid_samples;           /* Not finite. */
} OdometryCounts;

Odometry *odometry_create(Device *device, const SensorRig *rig, const OdometrySettings *settings,
                          Error *error);
/* Accepts NULL. */
void odometry_destroy(Odometry *odometry);

void odometry_add_imu(Odometry *odometry, const ImuSample *sample);
/* A grey or colour image of the lens's size, which is free again on return. Add the samples up to its instant
 * first. */
bool odometry_add_frame(Odometry *odometry, int64_t time_ns, const Image *image, Error *error);
/* Solves the frame that `overlaps` still holds back. */
bool odometry_flush(Odometry *odometry, Error *error);

/* Poses at the IMU's rate: the last solved frame's motion, carried to `time_ns` or the newest sample. */
Motion odometry_predict(const Odometry *odometry, int64_t time_ns);
/* With the time offset and the extrinsics as now estimated. */
SensorRig odometry_rig(const Odometry *odometry);
OdometryCounts odometry_counts(const Odometry *odometry);
