/* The surface where a field's distances are zero, by marching cubes. */
#pragma once

#include "pointcloud/fusion/field.h"

typedef struct {
    Vec3d anchor;
    double voxel;
    bool with_color;
    bool with_filled;
    bool with_triangles; /* Otherwise with normals. */
} ContourSettings;

/* A new cloud, with a point on each line between two known nodes that the surface crosses. Only cubes whose
 * corners are all known get triangles, so at a border some points have none. */
bool field_contour(const DistanceField *field, Device *device, const ContourSettings *settings, Cloud *cloud,
                   Error *error);
