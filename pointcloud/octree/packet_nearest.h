/* The quick way to a few nearest points: one walk for a packet of queries, and no branch in the sorting. It
 * works in float32 alone, and leaves a near tie for the last place, or a long walk, to find_nearest. */
#pragma once

#include "pointcloud/octree/packet.h"
#include "pointcloud/octree/shortlist.h"

enum {
    MAX_PACKET_NEIGHBORS = 64,
    MAX_PACKET_DEPTH = 48,
    MAX_PACKET_LEAVES = 400, /* Well above what a packet needs, unless all distances tie. */
    MAX_PACKET_STEPS = 8000, /* The same for nodes: seen from a sphere's centre, few lead to a leaf. */
    OUT_OF_REACH = INT32_MAX,
};

/* Squares are kept as their bits, which are in the same order and quicker to compare. */
typedef struct {
    int32_t rough2[PACKET];
    uint32_t slots[PACKET];
} PacketNeighbor;

/* The lists end at a fixed place: with `length` a constant, the GPU keeps them in registers. */
typedef struct {
    PacketQueries queries;
    float bounds2[PACKET];
    PacketNeighbor *ranks; /* One more than `length`, which shows a tie for the last place. */
    uint32_t length;
    uint32_t unused; /* Ranks before the nearest. They hold -1, so nothing displaces them. */
} NearestPacket;

typedef struct {
    int32_t rough2; /* From the nearest query that reached it. */
    uint32_t node;
} PendingNode;

typedef struct {
    PendingNode *nodes;
    uint32_t count;
    uint32_t steps; /* Taken so far. */
} Pending;

#ifdef __CUDACC__
#define UNROLL_ON_GPU UNROLL
#else
#define UNROLL_ON_GPU
#endif

PORTABLE void packet_start(NearestPacket *packet, PacketNeighbor *ranks, uint32_t length, uint32_t wanted) {
    packet->ranks = ranks;
    packet->length = length;
    packet->unused = length - wanted;
    FOR_PACKET (lane) {
        packet->bounds2[lane] = INFINITY;
    }
    UNROLL_ON_GPU
    for (uint32_t rank = 0; rank <= length; rank++) {
        FOR_PACKET (lane) {
            packet->ranks[rank].rough2[lane] = rank < packet->unused ? -1 : (int32_t)float_bits(INFINITY);
            packet->ranks[rank].slots[lane] = 0;
        }
    }
}

PORTABLE float lane_rough2(const NearestPacket *packet, uint32_t rank, int lane) {
    return float_from_bits((uint32_t)packet->ranks[rank].rough2[lane]);
}

/* From the far end, each rank takes the point, or its predecessor, or stays. None waits for another. */
PORTABLE void packet_insert(NearestPacket *packet, Vec3 point, uint32_t slot) {
    int32_t offered[PACKET];
    FOR_PACKET (lane) {
        offered[lane] = (int32_t)float_bits(rough_distance2(lane_query(&packet->queries, lane), point));
    }
    UNROLL_ON_GPU
    for (uint32_t rank = packet->length; rank > 0; rank--) {
        PacketNeighbor *own = &packet->ranks[rank];
        const PacketNeighbor *before = own - 1;
        FOR_PACKET (lane) {
            const uint32_t before_slot = before->slots[lane];
            const uint32_t own_slot = own->slots[lane];
            const uint32_t unshifted = offered[lane] < own->rough2[lane] ? slot : own_slot;
            own->slots[lane] = offered[lane] < before->rough2[lane] ? before_slot : unshifted;
            const int32_t lesser = MIN(offered[lane], own->rough2[lane]);
            own->rough2[lane] = MAX(lesser, before->rough2[lane]);
        }
    }
    PacketNeighbor *first = packet->ranks;
    FOR_PACKET (lane) {
        const uint32_t moves = -(uint32_t)(offered[lane] < first->rough2[lane]);
        first->slots[lane] ^= (first->slots[lane] ^ slot) & moves;
        first->rough2[lane] = MIN(offered[lane], first->rough2[lane]);
    }
}

/* A bit for each point of the leaf that some query may want. */
PORTABLE uint32_t packet_mask_leaf(const NearestPacket *packet, const Octree *tree, const OctreeNode *leaf) {
    const uint32_t count = leaf->end - leaf->begin;
    if (PACKET == 1) {
        float rough2[LEAF_CAPACITY];
        measure_slots(tree, lane_query(&packet->queries, 0), leaf->begin, rough2);
        return mask_up_to(rough2, count, packet->bounds2[0]);
    }
    uint32_t masks[PACKET] = {0};
    for (uint32_t i = 0; i < count; i++) {
        const Vec3 point = tree->points[leaf->begin + i].position;
        const uint32_t bit = 1U << i;
        FOR_PACKET (lane) {
            const float rough2 = rough_distance2(lane_query(&packet->queries, lane), point);
            masks[lane] |= bit & -(uint32_t)(rough2 <= packet->bounds2[lane]);
        }
    }
    uint32_t mask = 0;
    FOR_PACKET (lane) {
        mask |= masks[lane];
    }
    return mask;
}

PORTABLE void packet_search_leaf(NearestPacket *packet, const Octree *tree, const OctreeNode *leaf) {
    for (uint32_t mask = packet_mask_leaf(packet, tree, leaf); mask; mask &= mask - 1) {
        const uint32_t slot = leaf->begin + trailing_zeros(mask);
        packet_insert(packet, tree->points[slot].position, slot);
    }
    FOR_PACKET (lane) {
        packet->bounds2[lane] = surely_beyond(lane_rough2(packet, packet->length - 1, lane));
    }
}

PORTABLE PendingNode packet_measure_node(const NearestPacket *packet, const Octree *tree, uint32_t at) {
    const OctreeNode node = tree->nodes[at];
    int32_t least = OUT_OF_REACH;
    FOR_PACKET (lane) {
        const float rough2 = node_nearest2(&node, lane_query(&packet->queries, lane));
        const int32_t bits =
            (int32_t)float_bits(rough2) | (rough2 <= packet->bounds2[lane] ? 0 : OUT_OF_REACH);
        least = MIN(least, bits);
    }
    const PendingNode measured = {least, at};
    return measured;
}

/* Bounds have shrunk since the node was put off. */
PORTABLE bool packet_still_reaches(const NearestPacket *packet, const Octree *tree, PendingNode pending) {
    return PACKET == 1 ? float_from_bits((uint32_t)pending.rough2) <= packet->bounds2[0]
                       : packet_measure_node(packet, tree, pending.node).rough2 != OUT_OF_REACH;
}

/* The next leaf within reach, nearer children first; NULL if none is left, or if `pending` is full or
 * out of steps. */
PORTABLE const OctreeNode *packet_next_leaf(const NearestPacket *packet, const Octree *tree,
                                            Pending *pending) {
    PendingNode at = {OUT_OF_REACH, ROOT_NODE};
    for (;;) {
        while (at.rough2 == OUT_OF_REACH && pending->count > 0) {
            at = pending->nodes[--pending->count];
            at.rough2 = packet_still_reaches(packet, tree, at) ? at.rough2 : OUT_OF_REACH;
        }
        if (at.rough2 == OUT_OF_REACH || pending->count == MAX_PACKET_DEPTH ||
            ++pending->steps > MAX_PACKET_STEPS) {
            return NULL;
        }
        const uint32_t children = tree->nodes[at.node].children;
        if (!children) {
            return &tree->nodes[at.node];
        }
        const PendingNode first = packet_measure_node(packet, tree, children);
        const PendingNode second = packet_measure_node(packet, tree, children + 1);
        const PendingNode farther = second.rough2 < first.rough2 ? first : second;
        at = second.rough2 < first.rough2 ? second : first;
        pending->nodes[pending->count] = farther;
        pending->count += farther.rough2 != OUT_OF_REACH;
    }
}

/* The queries are all finite. False if it gives up. */
PORTABLE bool packet_find_nearest(NearestPacket *packet, const Octree *tree) {
    PendingNode stack[MAX_PACKET_DEPTH];
    Pending pending = {stack, 1, 0};
    stack[0].rough2 = 0;
    stack[0].node = ROOT_NODE;
    for (uint32_t leaves = 0; leaves < MAX_PACKET_LEAVES; leaves++) {
        const OctreeNode *leaf = packet_next_leaf(packet, tree, &pending);
        if (!leaf || node_is_pile(leaf)) {
            return !leaf && pending.count == 0 && pending.steps <= MAX_PACKET_STEPS;
        }
        packet_search_leaf(packet, tree, leaf);
    }
    return false;
}

/* Copies out a lane's list, and settles near ties within it. False if the last place is in doubt. */
PORTABLE bool packet_take_nearest(const NearestPacket *packet, const Octree *tree, int lane,
                                  Neighbor *neighbors) {
    bool is_in_order = true;
    bool is_clear_of_next = true;
    UNROLL_ON_GPU
    for (uint32_t rank = 0; rank < packet->length; rank++) {
        if (rank >= packet->unused) {
            const Neighbor neighbor = {lane_rough2(packet, rank, lane), packet->ranks[rank].slots[lane]};
            neighbors[rank - packet->unused] = neighbor;
            is_clear_of_next = lane_rough2(packet, rank + 1, lane) > surely_beyond(neighbor.rough2);
            is_in_order &= is_clear_of_next;
        }
    }
    const uint32_t wanted = packet->length - packet->unused;
    Shortlist list = {tree, lane_query(&packet->queries, lane), neighbors, wanted, wanted, {0.0f, 0}, 0.0f};
    for (uint32_t sorted = 1; is_clear_of_next && !is_in_order && sorted < wanted; sorted++) {
        insert_sorted(&list, sorted, neighbors[sorted]);
    }
    return is_clear_of_next;
}
