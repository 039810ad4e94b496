/* A part's flanks are its steep faces: all that the scanner sees both before and after it is turned over. Two
 * single views share little of them, but two whole rounds share nearly all. */
#pragma once

#include "pointcloud/align/align.h"

/* Some of one view's, on the host. */
typedef struct {
    Vec3d up;
    uint32_t count;
    Vec3 *points, *normals;
} Flank;

/* The caller calls flank_free, whatever the outcome. */
bool flank_take(const Cloud *cloud, Vec3d up, Flank *flank, Error *error);
void flank_free(Flank *flank);

/* Fits the flanks from `upright_count` on to those before, each side in the frame of its poses. The grade is
 * GRADE_REFUSED also if they fit only with the part the same way up. */
bool flanks_join(Device *device, const Flank *flanks, const Pose *poses, int upright_count, int count,
                 AlignedPair *pair, Error *error);
