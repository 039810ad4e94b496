/* The sliding window: the latest keyframes and the newest frame, the landmarks that they saw, and a prior
 * that stands for all that went before. */
#pragma once

#include "vio/estimator/landmark.h"
#include "vio/estimator/preintegration.h"

typedef struct {
    Pose imu_from_camera;
    double time_offset_s;
} Mounting;

/* A change of the mounting is one of the time offset, then one of the pose. */
enum {
    MOUNTING_POSE = 1,
    MOUNTING_SIZE = 1 + POSE_SIZE,
};

/* All unknowns but the landmarks. */
typedef struct {
    State states[MAX_WINDOW_FRAMES];
    Mounting mounting;
} Estimate;

typedef struct {
    int64_t stamp_ns;               /* The camera's. */
    int64_t time_ns;                /* The state's: the stamp plus the time offset as it was then believed. */
    Vec3d turn_rate, body_velocity; /* In the IMU's frame. They carry the pose over the rest of the offset. */
    Preintegration since_previous;
} WindowFrame;

/* The prior's unknowns: the oldest frame's velocity and biases, the mounting, and the frames' poses. */
enum {
    PRIOR_MOUNTING = RATES_SIZE,
    PRIOR_POSES = PRIOR_MOUNTING + MOUNTING_SIZE,
    MAX_PRIOR_SIZE = PRIOR_POSES + POSE_SIZE * MAX_WINDOW_FRAMES,
};

/* A quadratic in the change from `linearized_at`. Its Hessian is never linearised again. */
typedef struct {
    int frames;
    Estimate linearized_at;
    double hessian[MAX_PRIOR_SIZE][MAX_PRIOR_SIZE];
    double gradient[MAX_PRIOR_SIZE];
} Prior;

typedef struct {
    const ImuLog *log;
    TrackingLens lens;
    ImuNoise imu_noise;
    bool estimates_extrinsics;

    int count;
    WindowFrame frames[MAX_WINDOW_FRAMES];
    Estimate estimate;
    Prior prior;
    Vec3d origin; /* Of the states' positions, in the world. It follows them, to keep the equations well
                     scaled. */

    WindowLandmark *landmarks; /* Oldest first, so that neighbours were seen by much the same frames. */
    int landmark_count;
    double noise_px;
    double typical_inverse_depth;
} Window;

typedef struct {
    Window window;
    WindowLandmark landmarks[MAX_WINDOW_LANDMARKS];
} WindowCopy;

void window_save(const Window *window, WindowCopy *copy);
/* The window keeps its own memory for landmarks. */
void window_restore(Window *window, const WindowCopy *copy);

/* Appends a frame, whose state the IMU predicts. `replaces` first drops the newest frame's state; its
 * sightings must be gone. In an empty window the state is left as it is. */
void window_append(Window *window, int64_t stamp_ns, bool replaces);
/* Drops a frame's state. Its sightings must be gone, and the prior is left as it is. */
void window_remove(Window *window, int frame);
/* Integrates again where samples have since arrived or a bias has moved far, and updates the frames' rates.
 */
void window_refresh(Window *window);
/* Moves each state to its frame's instant by the present time offset. */
void window_retime(Window *window);

int64_t window_instant_ns(const Window *window, int64_t stamp_ns);

/* world_from_camera. `by_mounting`, which may be NULL, gets its change for each change of the mounting; a
 * change of the state's pose is the same change of the camera's. */
Pose window_camera(const Window *window, int frame, double by_mounting[POSE_SIZE][MOUNTING_SIZE]);

Mounting mounting_plus(Mounting mounting, const double change[MOUNTING_SIZE]);
