/* Points on a room's surfaces as a perfect tracker would follow them, with noise: features without frames. */
#pragma once

#include "base/random.h"
#include "scanner/simulator/motion/room.h"
#include "scanner/simulator/motion/wide_lens.h"

enum {
    MAX_LANDMARKS = 512
};

typedef struct {
    uint32_t id, age;
    Vec3d point;
    Pair pixel; /* With noise, */
    Vec3d ray;  /* and the unit ray through that. */
} Landmark;

/* Start from the first four fields. */
typedef struct {
    uint32_t count; /* In view at all times. */
    double noise_px;
    double loss; /* The share that is lost from one frame to the next, though still in view. */
    Random random;

    uint32_t last_id;
    Landmark seen[MAX_LANDMARKS]; /* By rising id. */
} Landmarks;

/* Follows them into the next frame, and replaces those that left it. Furniture hides none. */
void landmarks_observe(Landmarks *landmarks, const Room *room, const WideLens *lens, Pose world_from_camera);
