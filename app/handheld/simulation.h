/* A simulated operator, who carries a simulated scanner around a part on a table in a room, and pauses
 * at about twenty places. Each frame of a shot is rendered at its own pose. It runs as fast as it can. */
#pragma once

#include "app/handheld/source.h"
#include "pointcloud/cloud.h"

typedef struct {
    const Cloud *part; /* A mesh on the CPU, in millimetres with z up; NULL for the casting. */
    RigKind kind;
    uint32_t width, height; /* Of the scanner's cameras. */
    const char *patterns;   /* As sequence_from_text reads them; NULL for ones that suit the size. */
    float noise;            /* In grey levels. */
    double frame_rate_hz;   /* Of a sequence. */
    bool shares_camera;
    uint32_t tracking_width, tracking_height; /* Of a separate tracking camera. */

    double seconds; /* The whole pass takes 30; less ends it early. */
    double drift_mm_s;
    double tremor_mm, tremor_hz;        /* Its amplitude. */
    double blind_from_s, blind_until_s; /* The tracking camera is covered between these. */
    uint32_t seed;
} HandheldSimulation;

#define HANDHELD_SIMULATION_DEFAULTS                                                              \
    {                                                                                             \
        .kind = RIG_STEREO, .width = 1280, .height = 1024, .noise = 1.5f, .frame_rate_hz = 120.0, \
        .tracking_width = 752, .tracking_height = 480, .seconds = 30.0, .drift_mm_s = 10.0,       \
        .tremor_mm = 0.3, .tremor_hz = 8.0, .seed = 1,                                            \
    }

/* Shots are rendered on the device. On failure there is nothing to close. */
bool handheld_simulate(Device *device, const HandheldSimulation *simulation, HandheldSource *source,
                       Error *error);

/* The truth at an instant on the IMU's clock, in millimetres. The table's z points up from its top. */
Pose simulated_table_from_scanner(const HandheldSimulation *simulation, int64_t time_ns);
