/* The gyro's recent readings, from which the front end predicts how the camera turned. */
#pragma once

#include "vio/sensors.h"

enum {
    GYRO_LOG_CAPACITY = 4096 /* Half a second at 8 kHz. */
};

/* Start from {0}. */
typedef struct {
    uint64_t count; /* Of all that were ever added. */
    struct {
        int64_t time_ns;
        Vec3d rad_s;
    } readings[GYRO_LOG_CAPACITY];
} GyroLog;

/* False, and ignored, if it is not later than the one before. */
bool gyro_log_add(GyroLog *log, const ImuSample *sample);

/* The IMU's later_from_earlier. Beyond the newest reading its rate is kept up for a moment, and then taken as
 * 0. */
Mat3d gyro_log_turn(const GyroLog *log, int64_t earlier_ns, int64_t later_ns, Vec3d bias_rad_s);
