/* Finding the points within a radius or a box, for kernels. They come as runs of slots, in ascending order:
 *
 *     Walk walk = walk_start();
 *     for (SlotRun run; walk_ball(&tree, query, radius, &walk, &run);) {
 *         for (uint32_t slot = run.begin; slot < run.end; slot++) {
 *             ... tree.points[slot] ...
 *
 * A node that lies wholly inside is one run, so counting need not visit its points. */
#pragma once

#include "pointcloud/octree/tree.h"

typedef struct {
    double exact2;
    float inner2, outer2; /* Between these, a rough square does not decide. */
} Radius;
ASSERT_SIZE(Radius, 16);

typedef struct {
    uint32_t begin, end;
} SlotRun;

typedef struct {
    uint32_t node;       /* The next to look at, */
    bool has_node;       /* if any is left. */
    uint32_t leaf_begin; /* Of the leaf in hand, */
    uint32_t leaf_mask;  /* whose points that are inside and still to be given have a bit each. */
} Walk;

PORTABLE Radius radius_of(double length) {
    const float rough2 = (float)(length * length);
    const float outer2 = surely_beyond(rough2);
    const Radius radius = {length * length, rough2 - (outer2 - rough2), outer2};
    return radius;
}

/* A point at the radius itself is within it. */
PORTABLE bool is_within(Query query, Radius radius, Vec3 point) {
    const float rough2 = rough_distance2(query, point);
    if ((rough2 > radius.inner2) & (rough2 <= radius.outer2)) {
        return exact_distance2(query, point) <= radius.exact2;
    }
    return rough2 <= radius.inner2;
}

/* A bit for each of up to LEAF_CAPACITY slots. */
PORTABLE uint32_t mask_within(const Octree *tree, Query query, Radius radius, uint32_t begin, uint32_t end) {
    float rough2[LEAF_CAPACITY];
    measure_slots(tree, query, begin, rough2);
    uint32_t mask = mask_up_to(rough2, end - begin, radius.inner2);
    for (uint32_t ties = mask_up_to(rough2, end - begin, radius.outer2) ^ mask; ties; ties &= ties - 1) {
        const uint32_t bit = trailing_zeros(ties);
        mask |= (uint32_t)(exact_distance2(query, tree->points[begin + bit].position) <= radius.exact2)
                << bit;
    }
    return mask;
}

PORTABLE bool box_meets(Box box, Vec3 low, Vec3 high) {
    return (low.x <= box.high.x) & (low.y <= box.high.y) & (low.z <= box.high.z) & (high.x >= box.low.x) &
           (high.y >= box.low.y) & (high.z >= box.low.z);
}

PORTABLE Walk walk_start(void) {
    const Walk walk = {ROOT_NODE, true, 0, 0};
    return walk;
}

/* Moves past a node, or into it. True if it is a leaf whose points must be tested. */
PORTABLE bool walk_step(Walk *walk, const OctreeNode *node, bool partly_inside) {
    mind_watchdog();
    walk->node = partly_inside && node->children ? node->children : node->next;
    walk->has_node = walk->node != ROOT_NODE;
    walk->leaf_begin = node->begin;
    return partly_inside && !node->children;
}

PORTABLE SlotRun walk_take_from_leaf(Walk *walk) {
    const uint32_t begin = trailing_zeros(walk->leaf_mask);
    const uint32_t end = begin + trailing_zeros(~(walk->leaf_mask >> begin));
    walk->leaf_mask = walk->leaf_mask >> end << end;
    const SlotRun run = {walk->leaf_begin + begin, walk->leaf_begin + end};
    return run;
}

PORTABLE bool ball_holds_node(Query query, Radius radius, const OctreeNode *node) {
    return node_is_pile(node) ? is_within(query, radius, node->low)
                              : node_farthest2(node, query) <= radius.inner2;
}

/* Gives the next run of points within `radius` of the query; false when none is left. */
PORTABLE bool walk_ball(const Octree *tree, Query query, Radius radius, Walk *walk, SlotRun *run) {
    while (!walk->leaf_mask) {
        if (!walk->has_node) {
            return false;
        }
        const OctreeNode node = tree->nodes[walk->node];
        const bool meets = node_nearest2(&node, query) <= radius.outer2;
        const bool whole = meets && ball_holds_node(query, radius, &node);
        if (walk_step(walk, &node, meets && !whole && !node_is_pile(&node))) {
            walk->leaf_mask = mask_within(tree, query, radius, node.begin, node.end);
        } else if (whole) {
            run->begin = node.begin;
            run->end = node.end;
            return true;
        }
    }
    *run = walk_take_from_leaf(walk);
    return true;
}

/* Likewise for a box. */
PORTABLE bool walk_box(const Octree *tree, Box box, Walk *walk, SlotRun *run) {
    while (!walk->leaf_mask) {
        if (!walk->has_node) {
            return false;
        }
        const OctreeNode node = tree->nodes[walk->node];
        const bool whole = box_meets(box, node.high, node.low);
        if (walk_step(walk, &node, !whole && box_meets(box, node.low, node.high))) {
            for (uint32_t slot = node.begin; slot < node.end; slot++) {
                const Vec3 position = tree->points[slot].position;
                walk->leaf_mask |= (uint32_t)box_meets(box, position, position) << (slot - node.begin);
            }
        } else if (whole) {
            run->begin = node.begin;
            run->end = node.end;
            return true;
        }
    }
    *run = walk_take_from_leaf(walk);
    return true;
}
