/* What is known of a tracking camera before it is calibrated against the IMU. */
#pragma once

#include "app/handheld/rig.h"
#include "base/error.h"

typedef struct {
    TrackingLens lens;
    bool is_scanners;         /* It is the scanner's first camera. */
    Pose scanner_from_camera; /* In metres. */
} TrackingCamera;

/* The first camera of a scanner's calibration. */
bool tracking_camera_of_scanner(const char *path, TrackingCamera *camera, Error *error);
/* The second camera of a stereo calibration whose first is the scanner's. */
bool tracking_camera_of_pair(const char *path, TrackingCamera *camera, Error *error);
TrackingCamera tracking_camera_of_rig(const HandheldRig *rig);

/* Takes the scanner's cameras to be as late as the tracking camera. */
HandheldRig tracking_camera_rig(const TrackingCamera *camera, const SensorRig *sensors);
