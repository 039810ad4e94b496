/* Choosing a region's points, and the range of their distances. */
#pragma once

#include "gpu/atomics.h"
#include "gpu/stripes.h"
#include "pointcloud/measure/mesh_view.h"
#include "pointcloud/octree/nearest.h"
#include "pointcloud/segment/shape.h"

typedef struct {
    MeshView surface;
    Octree sample;
    const uint8_t *is_core;  /* By sample point. */
    const uint32_t *sources; /* Likewise. */
    uint8_t *is_chosen;      /* By point or vertex. */
    Shape shape;
    double threshold;
    float reach;
} ChoiceArgs;
ASSERT_SIZE(ChoiceArgs, 160);

typedef struct {
    const Vec3 *positions;
    uint32_t *farthest; /* The bits of two floats: the largest distance outside, and inside. */
    Shape shape;
    double threshold;
    uint32_t count;
} FormArgs;
ASSERT_SIZE(FormArgs, 96);

/* A point belongs where the sample point nearest to it does. */
PORTABLE void choose_point(const ChoiceArgs *args, uint32_t point) {
    const Vec3 place = args->surface.positions[point];
    Neighbor nearest;
    args->is_chosen[point] = fabs(shape_distance(&args->shape, place)) <= args->threshold &&
                             !(args->surface.filled && args->surface.filled[point]) &&
                             find_nearest(&args->sample, query_at(place), square(args->reach), 1, &nearest) &&
                             args->is_core[args->sample.points[nearest.slot].index];
}

/* A CAD model has all of a face's vertices on its rim. */
PORTABLE void choose_corners(const ChoiceArgs *args, uint32_t sample_point) {
    for (int k = 0; args->is_core[sample_point] && k < 3; k++) {
        args->is_chosen[args->surface.triangles[args->sources[sample_point]].corners[k]] = 1;
    }
}

PORTABLE void find_farthest(const FormArgs *args, uint32_t stripe) {
    float outside = 0.0f;
    float inside = 0.0f;
    for (uint32_t i = stripe_first(stripe); i < stripe_end(stripe, args->count); i += STRIPE_STEP) {
        const double distance = shape_distance(&args->shape, args->positions[i]);
        if (fabs(distance) <= args->threshold) {
            outside = MAX((float)distance, outside);
            inside = MAX((float)-distance, inside);
        }
    }
    atomic_max(&args->farthest[0], float_bits(outside));
    atomic_max(&args->farthest[1], float_bits(inside));
}
