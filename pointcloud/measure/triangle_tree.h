/* A bounding volume hierarchy for finding the triangle nearest to a point.
 *
 * The triangles are put in order by halving them again and again across their longest side; a place in that
 * order is a slot. Each run of eight is a leaf, and each run of eight leaves or nodes has a parent, so the
 * tree needs no links, and is the same on both devices. A CPU tests the eight at once. */
#pragma once

#include "pointcloud/measure/shared_edges.h"

enum {
    TREE_WIDTH = 8,
    MAX_TREE_LEVELS = 10, /* Enough for MAX_MEASURED_TRIANGLES. */
};

typedef struct __attribute__((aligned(32))) {
    float x[TREE_WIDTH], y[TREE_WIDTH], z[TREE_WIDTH];
} Vec3Lanes;

/* Its children's boxes. That of a missing child is empty, and infinitely far from everything. */
typedef struct {
    Vec3Lanes low, high;
} TreeNode;

/* A slot that is spare, or whose triangle has no area, has NaN corners. */
typedef struct {
    Vec3Lanes a, b, c;
    Vec3Lanes normal; /* Of unit length; 0 for a sliver, of which only the edges count. */
} TreeLeaf;

typedef struct {
    const TreeLeaf *leaves;
    const TreeNode *nodes;
    const uint32_t *triangles;                 /* By slot. */
    uint32_t level_first[MAX_TREE_LEVELS + 1]; /* Of `nodes`. Level 1 is above the leaves. */
    uint32_t top_level;                        /* Has one node. */
} TriangleTree;
ASSERT_SIZE(TriangleTree, 72);

/* The mesh has triangles. The tree lives in `scratch`. Does not wait for the device. */
TriangleTree triangle_tree_build(Scratch *scratch, MeshView mesh);

PORTABLE Vec3 lane_of(const Vec3Lanes *lanes, int32_t lane) {
    return vec3(lanes->x[lane], lanes->y[lane], lanes->z[lane]);
}
