/* A simulated rig that is waved before a chessboard, which stands upright at the world's origin. */
#pragma once

#include "base/image.h"
#include "scanner/calibration/board.h"
#include "scanner/simulator/motion/imu.h"
#include "scanner/simulator/motion/wide_lens.h"
#include "vio/sensors.h"

typedef struct {
    Board board;
    WideLens lens;
    Pose imu_from_camera;
    Vec3d turning; /* The amplitudes of yaw, pitch and roll, in radians. */
    SimulatedImu imu;
} WavedRig;

/* The seed chooses the mounting: any rotation, and up to 6 cm along each axis. */
WavedRig waved_rig(uint32_t seed, const char *board, uint32_t width, uint32_t height);
TrackingLens waved_rig_lens(const WavedRig *rig);

/* Once for each period of the IMU. The time is left 0. */
ImuSample waved_rig_sample(WavedRig *rig, double time_s);
/* In metres from the board's middle. */
Pose waved_rig_camera_from_board(const WavedRig *rig, double time_s);
/* With noise of 1.5 grey levels. The caller frees it. */
Image waved_rig_picture(const WavedRig *rig, double time_s);

/* Fails the test unless the two lie this close. */
void assert_poses_near(Pose found, Pose truth, double degrees, double millimetres);
