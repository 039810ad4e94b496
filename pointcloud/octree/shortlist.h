/* The nearest points that a search has met so far. Of two at one distance, that of lower index is nearer. */
#pragma once

#include "pointcloud/octree/tree.h"

enum {
    MAX_SORTED_NEIGHBORS = 128 /* Up to here, keeping the list sorted is quicker than keeping a heap. */
};

typedef struct __attribute__((aligned(8))) {
    float rough2; /* The square of its distance. */
    uint32_t slot;
} Neighbor;
ASSERT_SIZE(Neighbor, 8);

typedef struct {
    const Octree *tree;
    Query query;
    Neighbor *neighbors; /* Nearest first, or a heap with the farthest first. */
    uint32_t wanted;
    uint32_t found;
    Neighbor farthest; /* Once all that are wanted are found. */
    float bound2;      /* Nothing roughly beyond this is of use. */
} Shortlist;

PORTABLE bool exactly_nearer(Query query, OctreePoint a, OctreePoint b) {
    const double a2 = exact_distance2(query, a.position);
    const double b2 = exact_distance2(query, b.position);
    return a2 < b2 || (a2 == b2 && a.index < b.index);
}

PORTABLE bool is_nearer(const Shortlist *list, Neighbor a, Neighbor b) {
    if (b.rough2 > surely_beyond(a.rough2)) {
        return true;
    }
    return a.rough2 <= surely_beyond(b.rough2) &&
           exactly_nearer(list->query, list->tree->points[a.slot], list->tree->points[b.slot]);
}

/* Into the first `size`, which are sorted, and the place after them. */
PORTABLE void insert_sorted(Shortlist *list, uint32_t size, Neighbor neighbor) {
    Neighbor *hole = list->neighbors + size;
    for (; size > 0 && is_nearer(list, neighbor, hole[-1]); size--, hole--) {
        *hole = hole[-1];
    }
    *hole = neighbor;
}

/* Into a heap of `size`, and the place after it. */
PORTABLE void push_on_heap(Shortlist *list, uint32_t size, Neighbor neighbor) {
    Neighbor *heap = list->neighbors;
    uint32_t hole = size;
    for (; hole > 0 && is_nearer(list, heap[(hole - 1) / 2], neighbor); hole = (hole - 1) / 2) {
        heap[hole] = heap[(hole - 1) / 2];
    }
    heap[hole] = neighbor;
}

/* In place of the farthest of a heap of `size`. */
PORTABLE void replace_in_heap(Shortlist *list, uint32_t size, Neighbor neighbor) {
    mind_watchdog();
    Neighbor *heap = list->neighbors;
    uint32_t hole = 0;
    for (uint32_t child = 1; child < size; child = 2 * hole + 1) {
        child += child + 1 < size && is_nearer(list, heap[child], heap[child + 1]);
        if (!is_nearer(list, neighbor, heap[child])) {
            break;
        }
        heap[hole] = heap[child];
        hole = child;
    }
    heap[hole] = neighbor;
}

PORTABLE void shortlist_offer(Shortlist *list, Neighbor neighbor) {
    const bool is_full = list->found == list->wanted;
    if (is_full && !is_nearer(list, neighbor, list->farthest)) {
        return;
    }
    const bool is_heap = list->wanted > MAX_SORTED_NEIGHBORS;
    if (!is_heap) {
        insert_sorted(list, MIN(list->found, list->wanted - 1), neighbor);
    } else if (is_full) {
        replace_in_heap(list, list->wanted, neighbor);
    } else {
        push_on_heap(list, list->found, neighbor);
    }
    list->found += !is_full;
    if (list->found == list->wanted) {
        list->farthest = list->neighbors[is_heap ? 0 : list->wanted - 1];
        list->bound2 = surely_beyond(list->farthest.rough2);
    }
}

/* Leaves the neighbours nearest first. */
PORTABLE void shortlist_finish(Shortlist *list) {
    for (uint32_t size = list->found; list->wanted > MAX_SORTED_NEIGHBORS && size > 1; size--) {
        const Neighbor farthest = list->neighbors[0];
        replace_in_heap(list, size - 1, list->neighbors[size - 1]);
        list->neighbors[size - 1] = farthest;
    }
}
