/* How the commands that make a handheld rig end. */
#pragma once

#include "app/handheld/rig.h"
#include "app/report.h"

#define RIG_REPORT_FIELDS                                                                              \
    "imu_from_camera and scanner_from_imu, each with rotation_degrees (its axis times its angle) and " \
    "translation_mm; time_offset_ms; shot_offset_ms; shares_camera"

/* Writes its file, and reports it. */
bool handheld_rig_deliver(const char *path, const HandheldRig *rig, Report *report, Error *error);
