/* Finding the triangles that a plane cuts, and the points that are near it. */
#pragma once

#include "pointcloud/measure/mesh_view.h"
#include "pointcloud/measure/section.h"

/* Seen from where the normal points, the inside of the part is on its left. */
typedef struct {
    Vec3 from, to;
    uint32_t is_filled;
} Cut;

typedef struct {
    MeshView surface;
    CuttingPlane plane;
    uint8_t *marks;
    const uint32_t *triangles; /* Those that are marked. */
    Cut *cuts;
    double half_thickness;
} SectionArgs;
ASSERT_SIZE(SectionArgs, 112);

PORTABLE double height_above(const CuttingPlane *plane, Vec3 point) {
    return vec3d_dot(vec3d_sub(vec3_widen(point), plane->point), plane->normal);
}

PORTABLE void mark_cut_triangle(const SectionArgs *args, uint32_t triangle) {
    const Corners t = corners_of(&args->surface, triangle);
    const int below = (height_above(&args->plane, t.a) < 0.0) + (height_above(&args->plane, t.b) < 0.0) +
                      (height_above(&args->plane, t.c) < 0.0);
    args->marks[triangle] = below % 3 != 0 && corners_are_finite(t);
}

/* Always from the same end, so that both triangles of an edge get the same bits. */
PORTABLE Vec3 crossing(const CuttingPlane *plane, Vec3 above, Vec3 below) {
    const double height = height_above(plane, above);
    const Vec3d edge = vec3d_sub(vec3_widen(below), vec3_widen(above));
    return vec3d_narrow(
        vec3d_add(vec3_widen(above), vec3d_scale(edge, height / (height - height_above(plane, below)))));
}

PORTABLE void cut_triangle(const SectionArgs *args, uint32_t i) {
    const Corners t = corners_of(&args->surface, args->triangles[i]);
    const Vec3 corners[3] = {t.a, t.b, t.c};
    Cut cut = {t.a, t.a, triangle_is_filled(&args->surface, args->triangles[i])};
    UNROLL
    for (int k = 0; k < 3; k++) {
        const Vec3 start = corners[k];
        const Vec3 end = corners[(k + 1) % 3];
        const bool starts_below = height_above(&args->plane, start) < 0.0;
        const bool ends_below = height_above(&args->plane, end) < 0.0;
        if (ends_below && !starts_below) {
            cut.from = crossing(&args->plane, start, end);
        } else if (starts_below && !ends_below) {
            cut.to = crossing(&args->plane, end, start);
        }
    }
    args->cuts[i] = cut;
}

PORTABLE void mark_slab_point(const SectionArgs *args, uint32_t point) {
    args->marks[point] =
        fabs(height_above(&args->plane, args->surface.positions[point])) <= args->half_thickness &&
        !(args->surface.filled && args->surface.filled[point]);
}
