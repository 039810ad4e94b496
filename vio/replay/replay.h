/* Odometry over a whole feed, a frame at a time.
 *
 *     bool done = true;
 *     while (done && !replay_has_ended(replay)) {
 *         done = replay_step(replay, error);
 *     }
 */
#pragma once

#include "vio/odometry.h"
#include "vio/recording/feed.h"
#include "vio/replay/path_error.h"

typedef struct Replay Replay;

typedef struct {
    OdometrySettings odometry;
    bool at_imu_rate; /* A pose for each sample, rather than for each frame. It turns `overlaps` off. */
    bool trusts_rig;  /* Leaves out the check of the sensor file against the frames. */
    /* Is given the trajectory, in rising time, with the odometry's `context`. May be NULL. */
    void (*on_pose)(void *context, const Motion *motion);
} ReplaySettings;

/* So far. */
typedef struct {
    uint64_t frames;
    uint64_t states[TRACKING_LOST + 1]; /* Frames in each. */
    uint64_t unreadable_frames;
    OdometryCounts passed_over;
    double mean_features;

    uint64_t poses;
    double first_pose_s; /* After the first frame; NaN until there is one. */
    double distance_m;
    Motion last_pose;
    SensorRig rig; /* As now estimated. */

    uint64_t compared_poses; /* With the ground truth. */
    PathError error;
    double waited_ms; /* For frames to be read. */
} ReplaySummary;

/* Keeps the pointers to `feed` and `warnings`. */
Replay *replay_open(Device *device, const Feed *feed, const ReplaySettings *settings, Warnings *warnings,
                    Error *error);
/* Accepts NULL. */
void replay_close(Replay *replay);

/* Tracks a frame. At the end it warns of what was passed over, and fails if no frame had a pose. */
bool replay_step(Replay *replay, Error *error);
bool replay_has_ended(const Replay *replay);

/* The frame that was solved last, until the next step. It has no pixels before the first. */
const Image *replay_image(const Replay *replay);
ReplaySummary replay_summary(const Replay *replay);
