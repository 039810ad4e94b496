/* One line from a serial IMU, as docs/handheld-rig.md describes it: MICROS,GX,GY,GZ,AX,AY,AZ*HH */
#pragma once

#include "base/vector.h"

typedef struct {
    int64_t time_us; /* On the device's clock. */
    Vec3d gyro_rad_s, accel_m_s2;
    bool has_checksum;
} ImuLine;

typedef enum {
    LINE_SAMPLE,
    LINE_REMARK,  /* Words, such as a banner. */
    LINE_DAMAGED, /* It starts with a number, but is no sample. */
    LINE_GARBLED, /* It is not text. */
} ImuLineKind;

ImuLineKind imu_line_parse(const char *text, ImuLine *line);
