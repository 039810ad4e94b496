/* An octree as kernels see it, and the distances that its searches decide by.
 *
 * The finite points lie in Morton order; a place in that order is a slot. A cell's split into eight is stored
 * as three halvings, along x, y and z, less those that would leave a half empty. So each node is a run of
 * slots with a tight box, and has two children or none.
 *
 * Decisions are those of float64 arithmetic on the stored points. Float32 settles all but near ties. */
#pragma once

#include "base/vector.h"
#include "gpu/block.h"
#include "gpu/pace.h"

#if defined(__SSE__) && !defined(__CUDACC__)
#define HOST_HAS_SSE
#include <xmmintrin.h>
#endif

enum {
    LEAF_CAPACITY = 16,
    ROOT_NODE = 0, /* No node's child or successor, so it also stands for "none". */
};

typedef struct __attribute__((aligned(16))) {
    Vec3 position;
    uint32_t index; /* In the cloud. */
} OctreePoint;
ASSERT_SIZE(OctreePoint, 16);

typedef struct __attribute__((aligned(16))) {
    Vec3 low;
    uint32_t children; /* The first, which the second follows; 0 for a leaf. */
    Vec3 high;
    uint32_t next; /* The node that begins at `end`, where a walk goes on when it is done with this one. */
    uint32_t begin, end; /* Slots. */
    uint32_t parent;
    uint32_t lowest_index;
} OctreeNode;
ASSERT_SIZE(OctreeNode, 48);

/* Without points it has one empty leaf, so walks need no special case. */
typedef struct {
    const OctreePoint *points; /* By slot. LEAF_CAPACITY more follow, so a leaf is read in one sweep. */
    const OctreeNode *nodes;
    uint32_t count;
    uint32_t node_count;
} Octree;
ASSERT_SIZE(Octree, 24);

typedef struct {
    Vec3 low, high; /* Both are inside. */
} Box;

/* A finite place, from the origin of the tree's cloud. */
typedef struct {
    Vec3 position;
    Vec3 residue; /* What float32 rounded off. Where it is a constant zero, it costs nothing. */
} Query;

/* A batch of them. */
typedef struct {
    const Vec3 *positions; /* On the tree's device. */
    Vec3d shift;           /* Takes them to the origin of the tree's cloud. */
    uint32_t count;
} Queries;
ASSERT_SIZE(Queries, 40);

/* A pile is a leaf past its capacity. Its points are all at one place, in ascending order of index. */
PORTABLE bool node_is_pile(const OctreeNode *node) {
    return !node->children && node->end - node->begin > LEAF_CAPACITY;
}

/* The other child of the same parent. First children have odd numbers. */
PORTABLE uint32_t node_sibling(uint32_t node) {
    return node % 2 ? node + 1 : node - 1;
}

PORTABLE Query query_at(Vec3 position) {
    const Query query = {position, {0.0f, 0.0f, 0.0f}};
    return query;
}

PORTABLE Query query_at_double(Vec3d position) {
    const Vec3 rounded = vec3d_narrow(position);
    const Query query = {rounded, vec3d_narrow(vec3d_sub(position, vec3_widen(rounded)))};
    return query;
}

PORTABLE Vec3d query_place(const Queries *queries, uint32_t i) {
    return vec3d_add(vec3_widen(queries->positions[i]), queries->shift);
}

PORTABLE Vec3 query_offset(Query query, Vec3 point) {
    return vec3_sub(vec3_sub(point, query.position), query.residue);
}

PORTABLE float rough_distance2(Query query, Vec3 point) {
    const Vec3 offset = query_offset(query, point);
    return vec3_dot(offset, offset);
}

PORTABLE double exact_distance2(Query query, Vec3 point) {
    const Vec3d place = vec3d_add(vec3_widen(query.position), vec3_widen(query.residue));
    const Vec3d offset = vec3d_sub(vec3_widen(point), place);
    return vec3d_dot(offset, offset);
}

/* A rough square is within 6e-7 of the exact one, unless it underflows. Whatever is roughly beyond this is
 * exactly beyond `rough2`, be that rough or exact. */
PORTABLE float surely_beyond(float rough2) {
    return rough2 * (1.0f + 2e-6f) + 1e-36f;
}

/* One instruction on either device. Not for NaN. */
PORTABLE float float_min(float a, float b) {
#ifdef __CUDACC__
    return fminf(a, b);
#else
    return MIN(a, b);
#endif
}

PORTABLE float float_max(float a, float b) {
#ifdef __CUDACC__
    return fmaxf(a, b);
#else
    return MAX(a, b);
#endif
}

PORTABLE Vec3 lower_corner(Vec3 a, Vec3 b) {
    return vec3(float_min(a.x, b.x), float_min(a.y, b.y), float_min(a.z, b.z));
}

PORTABLE Vec3 upper_corner(Vec3 a, Vec3 b) {
    return vec3(float_max(a.x, b.x), float_max(a.y, b.y), float_max(a.z, b.z));
}

/* The place in a node's box that is nearest to the query. */
PORTABLE Vec3 node_nearest_place(const OctreeNode *node, Query query) {
    return lower_corner(upper_corner(query.position, node->low), node->high);
}

PORTABLE float node_nearest2(const OctreeNode *node, Query query) {
    return rough_distance2(query, node_nearest_place(node, query));
}

PORTABLE float node_farthest2(const OctreeNode *node, Query query) {
    const Vec3 reach =
        upper_corner(query_offset(query, node->high), vec3_scale(query_offset(query, node->low), -1.0f));
    return vec3_dot(reach, reach);
}

/* Of LEAF_CAPACITY slots from `begin`. A fixed number lets the CPU vectorise, and the GPU overlap its loads.
 */
PORTABLE void measure_slots(const Octree *tree, Query query, uint32_t begin, float rough2[LEAF_CAPACITY]) {
    const OctreePoint *points = tree->points + begin;
    FOR_LANES (i, LEAF_CAPACITY) {
#ifdef __CUDACC__
        const float4 point = *(const float4 *)&points[i];
        rough2[i] = rough_distance2(query, vec3(point.x, point.y, point.z));
#else
        rough2[i] =
            rough_distance2(query, vec3(points[i].position.x, points[i].position.y, points[i].position.z));
#endif
    }
}

/* A bit for each of the first `count` that is no more than `bound2`. */
PORTABLE uint32_t mask_up_to(const float rough2[LEAF_CAPACITY], uint32_t count, float bound2) {
    uint32_t mask = 0;
#ifdef HOST_HAS_SSE
    for (int i = 0; i < LEAF_CAPACITY; i += 4) {
        mask |= (uint32_t)_mm_movemask_ps(_mm_cmple_ps(_mm_loadu_ps(rough2 + i), _mm_set1_ps(bound2))) << i;
    }
#else
    UNROLL
    for (int i = 0; i < LEAF_CAPACITY; i++) {
        mask |= (uint32_t)(rough2[i] <= bound2) << i;
    }
#endif
    return mask & ((1U << count) - 1);
}

PORTABLE uint32_t trailing_zeros(uint32_t bits) {
#ifdef __CUDACC__
    return __ffs((int)bits) - 1;
#else
    return (uint32_t)__builtin_ctz(bits);
#endif
}
