/* Samples of a surface, as the kernels of alignment see them. */
#pragma once

#include "pointcloud/octree/tree.h"

#define NO_SLOT UINT32_MAX

enum {
    SURFEL_STRAY = 1,    /* Off the surface, or without a normal. */
    SURFEL_BORDER = 2,   /* At the rim of what was seen. */
    SURFEL_BACKDROP = 4, /* On the table under the part. */
    SIGHT_CELLS = 128,
};

typedef struct __attribute__((aligned(16))) {
    Vec3 normal;
    float variance; /* Along it. */
    float radius;   /* Of the neighbourhood that it was fitted to. */
    float roughness;
    float imbalance; /* How far the middle of that lies to one side, in radii. */
    uint32_t flags;
} Surfel;
ASSERT_SIZE(Surfel, 32);

/* What the sensor saw, as a square picture of the least depth in each cell. Space before that is empty. */
typedef struct {
    uint32_t *depths; /* The bits of floats; all ones where it saw nothing. NULL if the sensor's place is
                         unknown. */
    Mat3 axes;        /* The first two are scaled to cells. */
    Vec3 eye;
} Sight;
ASSERT_SIZE(Sight, 56);

typedef struct {
    Octree tree;
    const Surfel *surfels; /* By slot. */
    const uint32_t *used;  /* The slots that are matched when this side moves, ascending; NULL for all. */
    uint32_t used_count;
    Vec3 middle;   /* Of the part, which motions turn about. */
    float radius;  /* The RMS distance from there. */
    float spacing; /* Between samples. */
    float noise;   /* The root of the typical variance. */
    float area;    /* Of the part. */
    Sight sight;
} Surface;
ASSERT_SIZE(Surface, 128);

/* The `i`th of `wanted` places spread evenly over `count`. */
PORTABLE uint32_t spread_index(uint32_t i, uint32_t wanted, uint32_t count) {
    return wanted == count ? i : (uint32_t)((uint64_t)i * count / wanted);
}

/* False unless the point's cell and its eight neighbours are in the picture. */
PORTABLE bool sight_locate(const Sight *sight, Vec3 point, int32_t *cell, float *depth) {
    const Vec3 seen = mat3_apply(sight->axes, vec3_sub(point, sight->eye));
    const float x = seen.x / seen.z + 0.5f * SIGHT_CELLS;
    const float y = seen.y / seen.z + 0.5f * SIGHT_CELLS;
    if (!(seen.z > 0.0f && x >= 1.0f && y >= 1.0f && x < SIGHT_CELLS - 1 && y < SIGHT_CELLS - 1)) {
        return false;
    }
    *cell = (int32_t)y * SIGHT_CELLS + (int32_t)x;
    *depth = seen.z;
    return true;
}

/* How far the point lies before (for a `side` of 1) or behind (-1) all that was seen about it. Not positive
 * if it does not, or if nothing was seen in one of those cells. */
PORTABLE float sight_clearance(const Sight *sight, Vec3 point, float side) {
    int32_t cell;
    float depth;
    if (!sight->depths || !sight_locate(sight, point, &cell, &depth)) {
        return 0.0f;
    }
    float least = INFINITY;
    for (int i = 0; i < 9; i++) {
        const float seen = float_from_bits(sight->depths[cell + (i / 3 - 1) * SIGHT_CELLS + i % 3 - 1]);
        least = MIN(least, is_number(seen) ? side * (seen - depth) : 0.0f);
    }
    return least;
}

typedef struct {
    uint32_t slot;
    float distance2;
} Closest;

PORTABLE void closest_in_leaf(const Octree *tree, Query query, const OctreeNode *leaf, Closest *closest) {
    float rough2[LEAF_CAPACITY];
    measure_slots(tree, query, leaf->begin, rough2);
    /* Squares are in the order of their bits, the last of which give way to the place in the leaf. */
    const int32_t count = (int32_t)(leaf->end - leaf->begin);
    uint32_t least = UINT32_MAX;
    FOR_FEW_LANES (i, LEAF_CAPACITY) {
        const uint32_t key = (float_bits(rough2[i]) & -(uint32_t)LEAF_CAPACITY) | (uint32_t)i;
        least = MIN(least, key | -(uint32_t)(i >= count));
    }
    const float distance2 = float_from_bits(least & -(uint32_t)LEAF_CAPACITY);
    if (distance2 < closest->distance2) {
        closest->slot = leaf->begin + least % LEAF_CAPACITY;
        closest->distance2 = distance2;
    }
}

/* The nearest sample within `reach`, or NO_SLOT. Unlike find_nearest it leaves near ties to float32, needs no
 * stack, and is quicker for a `hint`: a slot that is likely to be close, or NO_SLOT. */
PORTABLE uint32_t surface_closest(const Surface *surface, Vec3 place, float reach, uint32_t hint) {
    const Octree tree = surface->tree;
    const Query query = query_at(place);
    Closest closest = {NO_SLOT, square(reach)};
    const float hinted2 = hint == NO_SLOT ? INFINITY : rough_distance2(query, tree.points[hint].position);
    if (hinted2 < closest.distance2) {
        closest.slot = hint;
        closest.distance2 = hinted2;
    }
    uint32_t at = ROOT_NODE;
    if (closest.distance2 > square(4.0f * surface->spacing)) {
        for (uint32_t first; (first = tree.nodes[at].children);) {
            at = first +
                 (node_nearest2(&tree.nodes[first + 1], query) < node_nearest2(&tree.nodes[first], query));
        }
        closest_in_leaf(&tree, query, &tree.nodes[at], &closest);
        at = ROOT_NODE;
    }
    /* Leaves are searched outside the inner loop, so that a warp's threads do that together. */
    for (bool has_node = true; has_node;) {
        const OctreeNode *leaf = NULL;
        while (has_node && !leaf) {
            const OctreeNode node = tree.nodes[at];
            const bool is_near = node_nearest2(&node, query) < closest.distance2;
            leaf = is_near && !node.children ? &tree.nodes[at] : NULL;
            at = is_near && node.children ? node.children : node.next;
            has_node = at != ROOT_NODE;
        }
        if (leaf) {
            closest_in_leaf(&tree, query, leaf, &closest);
        }
    }
    return closest.slot;
}

/* A unit vector at right angles to another. */
PORTABLE Vec3 any_perpendicular(Vec3 unit) {
    return vec3_normalized(vec3_cross(unit, fabsf(unit.x) < 0.5f ? vec3(1, 0, 0) : vec3(0, 1, 0)));
}
