/* Keeps a source's tracking frames and IMU samples, in EuRoC's layout. */
#pragma once

#include "app/handheld/source.h"

typedef struct {
    uint32_t frames, samples;
    double seconds; /* From the first frame to the last. */
} SensorCount;

typedef struct {
    double seconds;
    /* Sees each frame once it is written, and ends the recording by failing. May be NULL. */
    bool (*watch)(void *context, const Image *frame, const SensorCount *count, Error *error);
    void *context;
} SensorPlan;

/* Into a folder that exists. */
bool record_sensors(HandheldSource *source, const char *folder, const SensorPlan *plan, SensorCount *count,
                    Error *error);
