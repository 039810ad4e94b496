/* The files that describe a tracking camera and an IMU: EuRoC's sensor.yaml, or Kalibr's camchain-imucam.yaml
 * and imu.yaml. What cannot be true of a sensor is refused, with its likely cause. */
#pragma once

#include "base/file.h"
#include "vio/sensors.h"

/* `body_from_imu` relates the IMU to the frame of a recording's ground truth. It may be NULL. */
bool sensor_files_read(const char *camera_path, const char *imu_path, SensorRig *rig, Pose *body_from_imu,
                       Error *error);

/* The two halves of that, IMU first. `text` is overwritten. Messages name the line, but not the file. */
bool sensor_parse_imu(Bytes text, ImuNoise *noise, Pose *body_from_imu, Error *error);
bool sensor_parse_camera(Bytes text, Pose body_from_imu, SensorRig *rig, Error *error);

/* In EuRoC's form, with the IMU as the body. */
bool sensor_files_write(const char *camera_path, const char *imu_path, const SensorRig *rig,
                        double frame_rate_hz, double imu_rate_hz, Error *error);
