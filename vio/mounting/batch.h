/* The least-squares problem of a mounting: the IMU's state at each view, and a few unknowns that all share.
 */
#pragma once

#include "vio/estimator/preintegration.h"
#include "vio/mounting/mounting.h"

/* Where each part lies in a change of the shared unknowns. */
enum {
    MOUNT_TURN = 0,
    MOUNT_SHIFT = 3,
    TIME_OFFSET = 6,
    BOARD_SCALE = 7,
    BOARD_TILT = 8, /* About the world's x and y. Nothing shows its yaw. */
    SHARED_SIZE = 10,

    /* The columns of the equations at one view: its state, the next one's, the shared, and the right side. */
    COLUMN_SHARED = 2 * STATE_SIZE,
    COLUMN_RIGHT = COLUMN_SHARED + SHARED_SIZE,
    FRONT_STRIDE = 48,
};

typedef struct {
    Pose imu_from_camera;
    double time_offset_s, board_scale;
    Mat3d world_from_board;
} Shared;

typedef struct {
    const BoardView *view;
    int64_t time_ns; /* Of the state: the view's, by the time offset as it was when the sums were made. */
    State state;
    Vec3d gyro;
    Preintegration sum; /* Up to the next. */
    double weight;      /* Of the view; below 1 for an outlier. */
    double factor[STATE_SIZE][FRONT_STRIDE];
} Station;

typedef struct {
    Station *stations;
    size_t count;
    Shared shared;
    double squares;               /* Of the weighted residuals, before the last step. */
    double variance[SHARED_SIZE]; /* By the stated noise. */
} Batch;

/* Of a station's view, in its standard deviations. */
void batch_view_residual(const Station *station, const State *state, const Shared *shared,
                         double residual[POSE_SIZE]);

/* One step of Gauss and Newton, in time that is linear in the views. False if the equations are singular. */
bool batch_step(Batch *batch);
