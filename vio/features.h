/* What the tracker finds in a frame, and the estimator works from. */
#pragma once

#include "base/vector.h"

enum {
    MAX_FEATURES = 512
};

typedef struct {
    uint32_t id;  /* Never used again once its track ends. */
    uint32_t age; /* Frames since it was found. */
    Vec2 pixel;
    Vec2 ray; /* Undistorted: x/z and y/z in the camera's frame. */
} Feature;

typedef struct {
    int64_t time_ns;                /* The camera's stamp. */
    uint32_t count;                 /* 0 for a frame that could not be tracked. */
    Feature features[MAX_FEATURES]; /* By rising id. */
} FeatureFrame;
