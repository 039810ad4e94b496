/* An IMU's samples in a table: the stamp, then the gyro's three axes, then the accelerometer's. */
#pragma once

#include "vio/recording/rows.h"
#include "vio/sensors.h"

typedef struct {
    Rows *rows;
    RowTally tally;                 /* Of the whole file. */
    double gyro_scale, accel_scale; /* To SI, from the units that the header states. */
} ImuFile;

/* Reads the file through once, and refuses samples that cannot be in their units. Close it in any case. */
bool imu_file_open(ImuFile *file, const char *path, Warnings *warnings, Error *error);
void imu_file_close(ImuFile *file);

/* False at the end; rows_check then tells of a failure. */
bool imu_file_next(ImuFile *file, ImuSample *sample);
