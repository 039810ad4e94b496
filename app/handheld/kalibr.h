/* A handheld rig from the files that Kalibr's kalibr_calibrate_imu_camera writes. */
#pragma once

#include "app/handheld/rig.h"
#include "base/file.h"

typedef struct {
    const char *chain;        /* camchain-imucam.yaml */
    const char *imu;          /* The imu.yaml that Kalibr was given, or the one that it wrote. */
    uint32_t tracking_camera; /* N of the chain's camN. */
    /* Likewise the scanner's first camera; unless it is not in the chain, and `pair` is given: */
    uint32_t scanner_camera;
    const char *pair; /* A stereo calibration of that camera with the tracking camera. */
} KalibrFiles;

bool kalibr_import(const KalibrFiles *files, HandheldRig *rig, Warnings *warnings, Error *error);

/* All but the IMU's noise, from the chain's text, which is overwritten. Messages do not name the file. */
bool kalibr_parse_chain(Bytes text, uint32_t tracking_camera, uint32_t scanner_camera, HandheldRig *rig,
                        Error *error);

/* Reads Kalibr's imu.yaml, or EuRoC's sensor.yaml of an IMU. */
bool imu_noise_read(const char *path, ImuNoise *noise, Warnings *warnings, Error *error);
