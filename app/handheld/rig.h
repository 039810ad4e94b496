/* How a handheld scanner's tracking sensors sit on it. Odometry works in metres and scans in millimetres; the
 * two meet here and nowhere else. */
#pragma once

#include "vio/sensors.h"

#define MM_PER_M 1000.0

/* All in SI units. The scanner's frame is that of its first camera. */
typedef struct {
    SensorRig sensors;
    Pose scanner_from_imu;
    /* The tracking frames are the first camera's own, taken between sequences with no pattern. */
    bool shares_camera;
    /* Added to a shot's stamps, it gives the IMU's time. A shared camera has that of `sensors` instead. */
    double shot_offset_s;
} HandheldRig;

static inline Pose pose_in_millimetres(Pose metres) {
    return (Pose){metres.rotation, vec3d_scale(metres.translation, MM_PER_M)};
}

static inline Pose pose_in_metres(Pose millimetres) {
    return (Pose){millimetres.rotation, vec3d_scale(millimetres.translation, 1.0 / MM_PER_M)};
}

/* world_from_scanner in millimetres, from odometry's pose. */
static inline Pose handheld_scanner_pose(const HandheldRig *rig, Pose world_from_imu) {
    return pose_in_millimetres(pose_multiply(world_from_imu, pose_inverse(rig->scanner_from_imu)));
}
