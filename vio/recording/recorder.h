/* Writing a recording in EuRoC's layout. */
#pragma once

#include "base/file.h"
#include "base/image.h"
#include "vio/motion.h"
#include "vio/sensors.h"

typedef struct {
    Path folder; /* Its mav0. */
    const char *extension;
    Output frames, samples, truth;
} Recorder;

typedef struct {
    SensorRig rig;                     /* Zeroed if it is not known yet; then there are no sensor files. */
    double frame_rate_hz, imu_rate_hz; /* Only stated in the sensor files. */
    const char *extension;             /* Of the images, as image_write takes it; NULL for ".png". */
    bool has_truth;
} RecorderSettings;

/* `folder` exists, and has no mav0. Close the recorder whatever the outcome. */
bool recorder_open(Recorder *recorder, const char *folder, const RecorderSettings *settings, Error *error);
/* Like output_close. The tables appear only now; a caller that wants all or nothing uses an OutputFolder. */
bool recorder_close(Recorder *recorder, bool complete, Error *error);

/* Each of these in rising time. */
bool recorder_add_frame(Recorder *recorder, int64_t time_ns, const Image *image, Error *error);
void recorder_add_sample(Recorder *recorder, const ImuSample *sample);
void recorder_add_truth(Recorder *recorder, const Motion *motion);
