/* Sets are merged inside the walk, so no list of neighbours is ever stored. A dense node, whose diagonal is
 * within the tolerance, is one set from the start (Prokopenko and others, 2023), and so is a leaf whose
 * points hang together. One link to such a node is enough, and once it is made the walk passes the node by.
 */
#pragma once

#include "pointcloud/octree/within.h"
#include "pointcloud/union_find.h"

#define UNSEEDED UINT32_MAX

typedef struct {
    Octree tree;
    Radius tolerance;
    uint32_t *parents;   /* By slot; UNSEEDED at first. */
    uint8_t *is_one_set; /* By node. */
} ClusterArgs;
ASSERT_SIZE(ClusterArgs, 56);

PORTABLE bool is_dense(const OctreeNode *node, Radius tolerance) {
    return rough_distance2(query_at(node->low), node->high) <= tolerance.inner2 || node_is_pile(node);
}

/* The points of a leaf that hang together with the first in `left`, which has a bit for each to consider. */
PORTABLE uint32_t flood_leaf(const ClusterArgs *args, const OctreeNode *leaf, uint32_t left) {
    uint32_t reached = left & -left;
    for (uint32_t spread = 0; reached != spread && reached != left;) {
        const uint32_t bit = trailing_zeros(reached ^ spread);
        const Query query = query_at(args->tree.points[leaf->begin + bit].position);
        reached |= mask_within(&args->tree, query, args->tolerance, leaf->begin, leaf->end);
        spread |= 1U << bit;
    }
    return reached;
}

/* An item is a node. This does most of the merging, without an atomic operation. Of a pile, which may be too
 * long for one thread, it takes only the first LEAF_CAPACITY points. */
PORTABLE void seed_cluster(const ClusterArgs *args, uint32_t at) {
    const OctreeNode *nodes = args->tree.nodes;
    const OctreeNode node = nodes[at];
    const bool dense = is_dense(&node, args->tolerance);
    args->is_one_set[at] = dense;
    if (node.children) {
        return;
    }
    if (dense) {
        while (at != ROOT_NODE && is_dense(&nodes[nodes[at].parent], args->tolerance)) {
            at = nodes[at].parent;
        }
        const uint32_t end = MIN(node.end, node.begin + LEAF_CAPACITY);
        for (uint32_t slot = node.begin, root = nodes[at].begin; slot < end; slot++) {
            args->parents[slot] = root;
        }
        return;
    }
    const uint32_t all = (1U << (node.end - node.begin)) - 1;
    for (uint32_t left = all; left;) {
        const uint32_t set = flood_leaf(args, &node, left);
        for (uint32_t mask = set; mask; mask &= mask - 1) {
            args->parents[node.begin + trailing_zeros(mask)] = node.begin + trailing_zeros(set);
        }
        args->is_one_set[at] = set == all;
        left ^= set;
    }
}

PORTABLE const OctreeNode *leaf_holding(const Octree *tree, uint32_t slot) {
    const OctreeNode *node = &tree->nodes[ROOT_NODE];
    while (node->children) {
        const OctreeNode *pair = &tree->nodes[node->children];
        node = &pair[slot >= pair[0].end];
    }
    return node;
}

/* Each pair is the business of its later slot, unless both are in one leaf. */
PORTABLE void link_cluster(const ClusterArgs *args, uint32_t slot) {
    if (atomic_read(&args->parents[slot]) == UNSEEDED) {
        atomic_write(&args->parents[slot], leaf_holding(&args->tree, slot)->begin);
        return;
    }
    const Radius tolerance = args->tolerance;
    const Query query = query_at(args->tree.points[slot].position);
    uint32_t member = slot; /* Of the point's own set, and as near to its root as is known. */
    for (Walk walk = walk_start(); walk.has_node;) {
        const OctreeNode node = args->tree.nodes[walk.node];
        const bool is_one_set = args->is_one_set[walk.node];
        if (node.end > slot && (is_one_set || !node.children)) {
            return;
        }
        bool enter = node_nearest2(&node, query) <= tolerance.outer2;
        if (enter && is_one_set) {
            const uint32_t root = find_root(args->parents, node.begin);
            member = root == member ? member : find_root(args->parents, member);
            enter = root != member;
        }
        if (walk_step(&walk, &node, enter)) {
            const uint32_t end = MIN(node.end, node.begin + LEAF_CAPACITY);
            uint32_t mask = mask_within(&args->tree, query, tolerance, node.begin, end);
            for (; mask; mask = is_one_set ? 0 : mask & (mask - 1)) {
                member = unite(args->parents, member, node.begin + trailing_zeros(mask));
            }
        }
    }
}
