/* Reading a recording of a camera and an IMU. docs/tracking.md describes the files. */
#pragma once

#include "vio/recording/feed.h"
#include "vio/recording/rows.h"

/* Zero takes all of the recording as it describes itself. */
typedef struct {
    double start_s, end_s; /* From its first frame. */
    uint32_t every;        /* Takes one frame in this many. */
    const char *camera_file, *imu_file, *truth_file;
    const SensorRig
        *rig; /* Unless NULL, it stands for the sensor files, and `camera_file` names its origin. */
    bool replaces_time_offset; /* That of the sensor file, */
    double time_offset_s;      /* by this. */
} RecordingOptions;

/* Of the whole files. */
typedef struct {
    RowTally frames, samples;
} RecordingSurvey;

/* Reads the tables through once, and the first image, so that what cannot be tracked is refused at once and
 * flaws are warned of. `survey` may be NULL. On failure there is nothing to close. */
bool recording_open(const char *path, const RecordingOptions *options, Feed *feed, RecordingSurvey *survey,
                    Warnings *warnings, Error *error);
