/* What the Part panel remembers between frames. */
#pragma once

#include "app/studio/part.h"

typedef enum {
    FUSE_WATERTIGHT,
    FUSE_OPEN,
    FUSE_CLOUD,
} FuseResult;

/* Two scans are drawn side by side, wherever they lie. Each array has the one that stays first. */
typedef struct {
    bool is_on;
    PickedPoints picked;
    int counts[2];
    int last_side;
    Vec3d middles[2]; /* In the scans' own frames. */
    double radius;    /* Of the larger. */
    Pose shown_from_scan[2];
} Picking;

/* Start from {0}. */
typedef struct {
    uint64_t known_alignments;
    Picking picking;
    int result; /* A FuseResult. */
    char voxel[32], triangles[32];
} PartPanel;
