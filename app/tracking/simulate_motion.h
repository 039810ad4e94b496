/* What `nonius simulate --motion` does. */
#pragma once

#include "app/job.h"
#include "vio/sensors.h"

typedef struct {
    const char *route; /* The name of one, or a file of poses. NULL simulates a scan instead. */
    double seconds;    /* NaN for the usual. */
    double rate_hz;
    Distortion lens;
    float exposure_swing;
    uint32_t fringe_every;
    double stamp_delay_ms;
} MotionSettings;

#define MOTION_DEFAULTS \
    { .seconds = NAN, .rate_hz = 20.0 }

/* In Distortion's order, then NULL. */
extern const char *const TRACKING_LENS_NAMES[];

bool motion_settings_check(const MotionSettings *settings, Error *error);

/* A `size` of 0x0 gives that of EuRoC's frames. */
bool simulate_motion(Job *job, const MotionSettings *settings, Size size, float noise, uint32_t seed,
                     Error *error);
