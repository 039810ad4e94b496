/* Studio's calls that make one part of many scans. They work as those of studio.h do, and each is one step
 * that can be undone. */
#pragma once

#include "app/studio/part_state.h"
#include "app/studio/studio.h"
#include "pointcloud/fusion/tsdf.h"

enum {
    PICKED_PAIRS = 3
};

/* Deletes from each scan the table that the part stands on, and all beneath it. */
void studio_remove_table(Studio *studio, ScanIds scans);

/* These change only poses. The first scan of the largest group that fits together stays where it is, and so
 * does each scan outside that group. */
void studio_align(Studio *studio, ScanIds scans);
/* From the present poses, with no search. */
void studio_refine(Studio *studio, ScanIds scans);

typedef struct {
    uint32_t scans[2];             /* The one that stays, and the one that moves. */
    Vec3d places[2][PICKED_PAIRS]; /* Each in its scan's own frame. */
} PickedPoints;

void studio_align_picked(Studio *studio, const PickedPoints *picked);

/* Start from {0}, for an open mesh. */
typedef struct {
    bool gives_cloud;
    MeshSettings mesh;
    double voxel; /* 0 leaves it to the data. */
} FuseSettings;

/* Adds the surface of the scans in their poses to the list, and hides them. One cloud alone is meshed as
 * `nonius mesh` does it; one mesh alone is simplified. */
void studio_fuse(Studio *studio, ScanIds scans, const FuseSettings *settings);
