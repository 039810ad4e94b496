/* A point of the scene and the window's sightings of it, for both devices. */
#pragma once

#include "base/vector.h"

enum {
    MAX_WINDOW = 20,                    /* Keyframes, */
    MAX_WINDOW_FRAMES = MAX_WINDOW + 1, /* and the newest frame. */
    MAX_WINDOW_LANDMARKS = 2048,
};

typedef struct {
    Vec2 ray;
    float xx, xy, yy; /* The symmetric matrix that turns an error of the ray into pixels. */
    float share;      /* Of its weight, what the prior has not taken yet. 0 if it was not seen. */
} Sighting;

/* In the camera of the first frame that saw it, its anchor: (x, y, 1) / inverse_depth. */
typedef struct {
    double x, y, inverse_depth;
} AnchoredPoint;

typedef struct {
    AnchoredPoint point;
    /* A weak belief about the inverse depth, which holds it while the window has no parallax. */
    double expected, expected_sigma;
    int32_t first, last; /* Frames. */
    uint32_t id;
    uint32_t is_ended; /* Its track went astray, so it takes no more sightings. */
    Sighting sightings[MAX_WINDOW_FRAMES];
} WindowLandmark;
ASSERT_SIZE(WindowLandmark, 560);

/* How well a landmark fits its sightings. */
typedef struct {
    AnchoredPoint point;
    double cost;
    double gain; /* By how much moving it alone would lower the cost. */
    float
        depth_precision; /* 1 / variance of the inverse depth, from the sightings, if the poses are right. */
    float mean_square_px2; /* Per degree of freedom; 0 for fewer than two sightings. */
    float worst_square_px2;
    int32_t worst_frame;
} LandmarkFit;
ASSERT_SIZE(LandmarkFit, 56);

/* A frame's camera in the world. */
typedef struct {
    Vec3d axes[3];
    Vec3d centre;
} Viewpoint;
