/* Sums over a mesh's triangles and edges. */
#pragma once

#include "gpu/stripes.h"
#include "pointcloud/measure/shared_edges.h"

/* All doubles, so that they add up as a row. */
typedef struct {
    double area, filled_area, volume;
    double open, flipped, branching, unbalanced;
} SizeSums;

typedef struct {
    MeshView mesh;
    MeshEdges edges;
    SizeSums *sums;
    Vec3d apex; /* Of every tetrahedron. Near the mesh, so that their volumes do not cancel. */
} SizeArgs;
ASSERT_SIZE(SizeArgs, 96);

PORTABLE void add_triangle_size(const SizeArgs *args, uint32_t triangle, SizeSums *sums) {
    const Corners corners = corners_of(&args->mesh, triangle);
    if (corners_are_finite(corners)) {
        const Vec3d normal = area_normal(corners);
        const double area = 0.5 * vec3d_length(normal);
        sums->area += area;
        sums->filled_area += triangle_is_filled(&args->mesh, triangle) ? area : 0.0;
        sums->volume += vec3d_dot(normal, vec3d_sub(vec3_widen(corners.a), args->apex)) / 6.0;
    }
}

PORTABLE void count_edge(const SizeArgs *args, uint32_t place, SizeSums *sums) {
    const uint32_t sides = sides_of_edge_at(&args->edges, place);
    uint32_t rising = 0;
    for (uint32_t k = 0; k < sides; k++) {
        const uint32_t side = args->edges.sides[place + k];
        rising += side_vertex(&args->mesh, args->edges.merged, side, 0) <
                  side_vertex(&args->mesh, args->edges.merged, side, 1);
    }
    sums->open += sides == 1;
    sums->flipped += sides == 2 && rising != 1;
    sums->branching += sides > 2;
    sums->unbalanced += 2 * rising != sides;
}

PORTABLE void sum_mesh_size(const SizeArgs *args, uint32_t stripe) {
    SizeSums sums = {0, 0, 0, 0, 0, 0, 0};
    const uint32_t end = stripe_end(stripe, args->mesh.triangle_count);
    for (uint32_t i = stripe_first(stripe); i < end; i += STRIPE_STEP) {
        add_triangle_size(args, i, &sums);
        for (uint32_t k = 0; k < 3; k++) {
            count_edge(args, 3 * i + k, &sums);
        }
    }
    args->sums[stripe] = sums;
}
