/* The latest IMU samples, read as a signal that is defined at every instant. */
#pragma once

#include "vio/recording/stamp.h"
#include "vio/sensors.h"

enum {
    IMU_LOG_SAMPLES = 16384 /* Eight seconds at 2 kHz: longer than any window. */
};

typedef struct {
    uint64_t count; /* Ever added. */
    ImuSample samples[IMU_LOG_SAMPLES];
} ImuLog;

/* The mean signal over a short step of time. */
typedef struct {
    int64_t end_ns;
    Vec3d gyro, accel;
    /* What interpolating across a gap, or guessing past the last sample, adds to the squared noise density.
     */
    double gyro_doubt, accel_doubt;
} ImuStep;

/* Passes over a sample that is not finite, or not later than the one before. */
void imu_log_add(ImuLog *log, const ImuSample *sample);
/* INT64_MIN if there is none. */
int64_t imu_log_newest_ns(const ImuLog *log);
/* Whether a sample lies close enough to that instant to say anything about it. */
bool imu_log_covers(const ImuLog *log, int64_t time_ns);

/* The step from `start_ns` towards `limit_ns`, which ends at the next sample at the latest. Far from any
 * sample the gyro reads `idle_gyro`. The log must not be empty. */
ImuStep imu_log_step(const ImuLog *log, int64_t start_ns, int64_t limit_ns, Vec3d idle_gyro);

/* The turn between two instants: earlier_from_later. */
Mat3d imu_log_turn(const ImuLog *log, int64_t earlier_ns, int64_t later_ns, Vec3d gyro_bias);
