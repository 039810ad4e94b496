/* A simulated scanner that is waved in a closed loop, so that a few rendered frames serve for any length of
 * time, while its IMU runs on. */
#pragma once

#include "app/tracking/walk.h"
#include "vio/odometry.h"

enum {
    LOOP_FRAMES = 100 /* At 20 a second. */
};

typedef struct {
    WalkSettings settings;
    Feed feed;
    Image frames[LOOP_FRAMES];
    int64_t imu_ns; /* Of the last sample that was played. */
} Loop;

/* Its route and frame rate must stay as they are. */
WalkSettings loop_settings(uint32_t width, uint32_t height);

/* Renders the first `frames`. After a failure it must still be freed. */
bool loop_create(Loop *loop, const WalkSettings *settings, uint32_t frames, Error *error);
void loop_free(Loop *loop);
/* Starts the IMU again, with the same noise. */
bool loop_rewind(Loop *loop, Error *error);

int64_t loop_time_ns(const Loop *loop, uint64_t frame);
/* Gives the odometry the samples up to the next frame, and then this one. Ask for rising frames. */
bool loop_play(Loop *loop, Odometry *odometry, uint64_t frame, Error *error);

/* The truth: the camera's later_from_earlier, the point that a pixel sees, and where it is seen (or NaN). */
Mat3d loop_turn(const Loop *loop, uint64_t earlier, uint64_t later);
Vec3d loop_point(const Loop *loop, uint64_t frame, Vec2 pixel);
Vec2 loop_pixel(const Loop *loop, uint64_t frame, Vec3d point);
