/* Points spread evenly over the measured part of a cloud or mesh: what is missing or filled is left out. */
#pragma once

#include "pointcloud/cloud.h"

/* uint32_t: the point or triangle that a sample comes from. */
extern const ColumnType SOURCE_COLUMN;

typedef struct {
    uint32_t count; /* A cloud that has fewer points gives them all. */
    Vec3 centre;    /* From the cloud's origin. Only what comes within `radius` of it is drawn from. */
    float radius;   /* May be INFINITY. */
} Sampling;

/* A new cloud on the same device, and the same on both. A mesh is drawn from by area, and gives its
 * triangles' normals; a cloud gives its own, if it has any. The caller frees the sample, whatever the
 * outcome. */
bool sample_surface(Cloud *sample, const Cloud *cloud, const Sampling *sampling, Error *error);
