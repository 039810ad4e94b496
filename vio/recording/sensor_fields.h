/* The parts of a sensor file, for other files that hold them too. Messages name the line. */
#pragma once

#include "base/document.h"
#include "vio/sensors.h"

/* Between a camera's and the IMU's clocks. */
#define MAX_TIME_OFFSET_S 1.0

/* These take the map that has the keys, and pass over others in it. */
bool sensor_read_lens(const Node *map, TrackingLens *lens, Error *error);
bool sensor_read_noise(const Node *map, ImuNoise *noise, Error *error);
/* The lens, the mounting and the time offset. */
bool sensor_read_camera(const Node *map, Pose body_from_imu, SensorRig *rig, Error *error);
/* A 4x4 matrix in metres: EuRoC's and OpenCV's map with `data`, Kalibr's list of rows, or a plain list. */
bool sensor_read_mounting(const Node *node, Pose *pose, Error *error);

/* Each line starts with `indent`. */
void sensor_put_lens(FILE *stream, const char *indent, const TrackingLens *lens);
void sensor_put_noise(FILE *stream, const char *indent, const ImuNoise *noise);
void sensor_put_field(FILE *stream, const char *indent, const char *key, double value);
/* As a list of rows. */
void sensor_put_mounting(FILE *stream, const char *key, Pose pose);
