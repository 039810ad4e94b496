#pragma once

#include "gpu/stripes.h"
#include "pointcloud/octree/nearest_lists_kernel.h"
#include "pointcloud/octree/within.h"

#include <float.h>

typedef struct {
    Octree tree;
    uint8_t *keep;
    Radius radius;
    uint32_t min_neighbors;
} CrowdArgs;
ASSERT_SIZE(CrowdArgs, 56);

PORTABLE void mark_crowded(const CrowdArgs *args, uint32_t item) {
    const OctreePoint point = args->tree.points[item];
    uint32_t count = 0; /* With the point itself. */
    Walk walk = walk_start();
    for (SlotRun run; count <= args->min_neighbors &&
                      walk_ball(&args->tree, query_at(point.position), args->radius, &walk, &run);) {
        count += run.end - run.begin;
    }
    args->keep[point.index] = count > args->min_neighbors;
}

typedef struct {
    NearestLists nearest;
    float *spacings; /* By slot: the mean distance to the neighbours. */
    double *sums;    /* By stripe: of the spacings less `center`, and of the squares of those. */
    uint8_t *keep;
    double center;
    double limit;
} SpacingArgs;
ASSERT_SIZE(SpacingArgs, 128);

/* Float32 cannot hold the square of a very long or very short distance. */
PORTABLE double distance_to(const Octree *tree, Query query, Neighbor neighbor) {
    return neighbor.rough2 >= FLT_MIN && neighbor.rough2 <= FLT_MAX
               ? sqrtf(neighbor.rough2)
               : sqrt(exact_distance2(query, tree->points[neighbor.slot].position));
}

/* The point finds itself too, which adds nothing. */
PORTABLE void measure_spacing(const SpacingArgs *args, uint32_t item) {
    const uint32_t slot = args->nearest.first + item;
    const Neighbor *nearest = nearest_list(&args->nearest, item);
    const Query query = nearest_query(&args->nearest, item);
    double sum = 0.0;
    for (uint32_t i = 0; i < args->nearest.wanted; i++) {
        sum += distance_to(&args->nearest.tree, query, nearest[i]);
    }
    args->spacings[slot] = (float)MIN(sum / (args->nearest.wanted - 1), FLT_MAX);
}

PORTABLE void sum_spacings(const SpacingArgs *args, uint32_t stripe) {
    double sum = 0.0;
    double squares = 0.0;
    for (uint32_t slot = stripe_first(stripe); slot < stripe_end(stripe, args->nearest.tree.count);
         slot += STRIPE_STEP) {
        const double deviation = args->spacings[slot] - args->center;
        sum += deviation;
        squares += deviation * deviation;
    }
    args->sums[2 * (size_t)stripe] = sum;
    args->sums[2 * (size_t)stripe + 1] = squares;
}

PORTABLE void mark_close(const SpacingArgs *args, uint32_t slot) {
    args->keep[args->nearest.tree.points[slot].index] = args->spacings[slot] <= args->limit;
}
