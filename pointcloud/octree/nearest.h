/* Finding the nearest points, for kernels. Of two at the same distance, the one of lower index is nearer. */
#pragma once

#include "pointcloud/octree/shortlist.h"

enum {
    MAX_DEFERRED_NODES = 32
};

typedef struct {
    float rough2;
    uint32_t node;
} DeferredNode;

PORTABLE float least_of(const float rough2[LEAF_CAPACITY], uint32_t count) {
    uint32_t least = float_bits(INFINITY); /* Squares are in the order of their bits, which vectorises. */
    FOR_LANES (i, LEAF_CAPACITY) {
        const uint32_t bits = float_bits(rough2[i]) | -(uint32_t)(i >= (int32_t)count);
        least = MIN(least, bits);
    }
    return float_from_bits(least);
}

/* Of a pile, only the first points can be wanted. */
PORTABLE void search_leaf(Shortlist *list, const OctreeNode *leaf) {
    const uint32_t end = MIN(leaf->end, leaf->begin + MAX(list->wanted, (uint32_t)LEAF_CAPACITY));
    for (uint32_t begin = leaf->begin; begin < end; begin += LEAF_CAPACITY) {
        const uint32_t count = MIN(end - begin, (uint32_t)LEAF_CAPACITY);
        float rough2[LEAF_CAPACITY];
        measure_slots(list->tree, list->query, begin, rough2);
        const float bound2 = list->wanted == 1
                                 ? float_min(list->bound2, surely_beyond(least_of(rough2, count)))
                                 : list->bound2;
        for (uint32_t mask = mask_up_to(rough2, count, bound2); mask; mask &= mask - 1) {
            const uint32_t slot = begin + trailing_zeros(mask);
            const Neighbor neighbor = {rough_distance2(list->query, list->tree->points[slot].position), slot};
            shortlist_offer(list, neighbor);
        }
    }
}

/* No point of the node is nearer than this imagined one. Seen from far away all distances tie in float32, and
 * even in float64, so this is what keeps such a search short. */
PORTABLE OctreePoint best_case(const OctreeNode *node, Query query) {
    const OctreePoint point = {node_nearest_place(node, query), node->lowest_index};
    return point;
}

PORTABLE bool is_promising(const Shortlist *list, DeferredNode node) {
    if (node.rough2 > list->bound2) {
        return false;
    }
    if (list->found < list->wanted || surely_beyond(node.rough2) < list->farthest.rough2) {
        return true;
    }
    const Octree *tree = list->tree;
    return exactly_nearer(list->query, best_case(&tree->nodes[node.node], list->query),
                          tree->points[list->farthest.slot]);
}

typedef struct {
    DeferredNode nearer, farther;
} Siblings;

PORTABLE Siblings rank_siblings(const Shortlist *list, uint32_t first) {
    const OctreeNode *pair = list->tree->nodes + first;
    const Query query = list->query;
    const float first2 = node_nearest2(&pair[0], query);
    const float second2 = node_nearest2(&pair[1], query);
    const Siblings in_order = {{first2, first}, {second2, first + 1}};
    const Siblings swapped = {in_order.farther, in_order.nearer};
    if (second2 > surely_beyond(first2)) {
        return in_order;
    }
    if (first2 > surely_beyond(second2)) {
        return swapped;
    }
    return exactly_nearer(query, best_case(&pair[1], query), best_case(&pair[0], query)) ? swapped : in_order;
}

/* The farther siblings that a search has passed on its way down. In a very deep tree they are forgotten, and
 * found again by climbing. */
typedef struct {
    DeferredNode *nodes;
    uint32_t count;
    bool forgot;
} Deferred;

/* Goes down by the nearer child while that is promising, and searches the leaf that it comes to. Returns the
 * node where it ended. */
PORTABLE uint32_t descend(Shortlist *list, uint32_t at, Deferred *deferred) {
    mind_watchdog();
    const OctreeNode *nodes = list->tree->nodes;
    while (nodes[at].children) {
        const Siblings children = rank_siblings(list, nodes[at].children);
        if (deferred->count == MAX_DEFERRED_NODES) {
            deferred->count = 0;
            deferred->forgot = true;
        }
        deferred->nodes[deferred->count] = children.farther;
        deferred->count += children.farther.rough2 <= list->bound2;
        at = children.nearer.node;
        if (!is_promising(list, children.nearer)) {
            return at;
        }
    }
    search_leaf(list, &nodes[at]);
    return at;
}

/* The next promising node after `done`, or ROOT_NODE if there is none. */
PORTABLE uint32_t next_promising(const Shortlist *list, uint32_t done, Deferred *deferred) {
    while (deferred->count > 0) {
        const DeferredNode node = deferred->nodes[--deferred->count];
        if (is_promising(list, node)) {
            return node.node;
        }
    }
    for (; deferred->forgot && done != ROOT_NODE; done = list->tree->nodes[done].parent) {
        const DeferredNode farther = rank_siblings(list, MIN(done, node_sibling(done))).farther;
        if (farther.node != done && is_promising(list, farther)) {
            return farther.node;
        }
    }
    return ROOT_NODE;
}

/* Fills `neighbors` with the `wanted` nearest points, at least 1, nearest first, and returns how many there
 * are. Points whose squared distance is roughly beyond `limit2`, which may be INFINITY, are not looked for.
 */
PORTABLE uint32_t find_nearest(const Octree *tree, Query query, float limit2, uint32_t wanted,
                               Neighbor *neighbors) {
    Shortlist list = {tree, query, neighbors, wanted, 0, {0.0f, 0}, limit2};
    DeferredNode stack[MAX_DEFERRED_NODES];
    Deferred deferred = {stack, 0, false};
    uint32_t at = ROOT_NODE;
    do {
        at = next_promising(&list, descend(&list, at, &deferred), &deferred);
    } while (at != ROOT_NODE);
    shortlist_finish(&list);
    return list.found;
}
