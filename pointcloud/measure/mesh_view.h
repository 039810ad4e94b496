/* A mesh as kernels see it. */
#pragma once

#include "pointcloud/cloud.h"

typedef struct {
    const Vec3 *positions;
    const Triangle *triangles;
    const uint8_t *filled; /* By vertex; may be NULL. */
    uint32_t vertex_count;
    uint32_t triangle_count;
} MeshView;
ASSERT_SIZE(MeshView, 32);

typedef struct {
    Vec3 a, b, c;
} Corners;

MeshView mesh_view(const Cloud *mesh);

PORTABLE Corners corners_of(const MeshView *mesh, uint32_t triangle) {
    const Triangle t = mesh->triangles[triangle];
    const Corners corners = {mesh->positions[t.corners[0]], mesh->positions[t.corners[1]],
                             mesh->positions[t.corners[2]]};
    return corners;
}

PORTABLE bool corners_are_finite(Corners corners) {
    return vec3_is_finite(corners.a) && vec3_is_finite(corners.b) && vec3_is_finite(corners.c);
}

PORTABLE bool triangle_is_filled(const MeshView *mesh, uint32_t triangle) {
    const Triangle t = mesh->triangles[triangle];
    return mesh->filled &&
           (mesh->filled[t.corners[0]] | mesh->filled[t.corners[1]] | mesh->filled[t.corners[2]]) != 0;
}

/* Along the outward normal, and twice as long as the area. In doubles, as CAD's slivers need. */
PORTABLE Vec3d area_normal(Corners corners) {
    const Vec3d a = vec3_widen(corners.a);
    return vec3d_cross(vec3d_sub(vec3_widen(corners.b), a), vec3d_sub(vec3_widen(corners.c), a));
}
