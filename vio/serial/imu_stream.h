/* Turns a serial IMU's lines into samples on the host's clock. It does no input of its own. The first half
 * second only serves to check the units and to set the clock. */
#pragma once

#include "base/clock_map.h"
#include "base/error.h"
#include "vio/sensors.h"
#include "vio/serial/imu_line.h"

enum {
    TRIAL_LINES = 256
};

typedef struct {
    uint64_t samples;
    uint64_t remarks;  /* Lines of words. */
    uint64_t damaged;  /* Other lines that were passed over, */
    uint64_t missing;  /* and samples that the stamps skip, for that or any other reason. */
    uint64_t restarts; /* Of the device's clock. */
    double rate_hz;    /* 0 during the trial. */
} ImuTally;

/* Start from {0}. */
typedef struct {
    ImuTally tally;
    uint64_t garbled;  /* Among the damaged. */
    char stranger[81]; /* The newest line of text that was no sample. */
    bool has_checksums;

    uint32_t trial_count;
    int64_t trial_start_ns;
    double steps_us[TRIAL_LINES], rates[TRIAL_LINES], forces[TRIAL_LINES];

    ClockMap clock;
    int64_t device_ns; /* Of `last`, without wrapping. */
    int64_t last_us, last_arrival_ns;
    int64_t stray_us; /* Of the line before, if that was out of step; else -1. */
    uint32_t wild_lines;
} ImuStream;

typedef enum {
    IMU_SAMPLE,
    IMU_NOTHING,
    IMU_FAILED,
} ImuOutcome;

/* Samples come in rising time. Fails if the units are wrong. */
ImuOutcome imu_stream_put(ImuStream *stream, const char *text, int64_t arrival_ns, ImuSample *sample,
                          Error *error);

/* Fills the error with the likely reason why no sample has come for so long. */
void imu_stream_explain_silence(const ImuStream *stream, double seconds, uint32_t baud, Error *error);
