/* Searching a TriangleTree, for kernels. Both devices take the same steps, so they break ties alike. */
#pragma once

#include "pointcloud/measure/triangle_tree.h"
#include "pointcloud/octree/tree.h"

#define NO_SLOT UINT32_MAX

enum {
    LEVEL_BITS = 4,
    MAX_WAITING_NODES = (TREE_WIDTH - 1) * MAX_TREE_LEVELS + 1,
};

typedef struct {
    float distance2;
    uint32_t name; /* Its number within its level, then LEVEL_BITS of the level, which is 0 for a leaf. */
} WaitingNode;

PORTABLE float box_distance2(const TreeNode *node, int32_t lane, Vec3 place) {
    const Vec3 outside =
        upper_corner(vec3_sub(lane_of(&node->low, lane), place), vec3_sub(place, lane_of(&node->high, lane)));
    const Vec3 gap = upper_corner(outside, vec3(0, 0, 0));
    return vec3_dot(gap, gap);
}

/* `offset` is from the edge's start. */
PORTABLE float edge_distance2(Vec3 edge, Vec3 offset) {
    const float along = vec3_dot(offset, edge) / (vec3_dot(edge, edge) + TINY);
    const Vec3 gap = vec3_sub(offset, vec3_scale(edge, float_min(float_max(along, 0.0f), 1.0f)));
    return vec3_dot(gap, gap);
}

/* It has no branch, so it vectorises. NaN for a spare slot. */
PORTABLE float triangle_distance2(const TreeLeaf *leaf, int32_t lane, Vec3 place) {
    const Vec3 corners[3] = {lane_of(&leaf->a, lane), lane_of(&leaf->b, lane), lane_of(&leaf->c, lane)};
    const Vec3 normal = lane_of(&leaf->normal, lane);
    float to_edges2[3];
    float inward[3];
    UNROLL
    for (int k = 0; k < 3; k++) {
        const Vec3 edge = vec3_sub(corners[(k + 1) % 3], corners[k]);
        const Vec3 offset = vec3_sub(place, corners[k]);
        to_edges2[k] = edge_distance2(edge, offset);
        inward[k] = vec3_dot(vec3_cross(normal, edge), offset);
    }
    const float to_plane2 = square(vec3_dot(normal, vec3_sub(place, corners[0])));
    const float to_rim2 = float_min(float_min(to_edges2[0], to_edges2[1]), to_edges2[2]);
    return float_min(float_min(inward[0], inward[1]), inward[2]) > 0.0f ? to_plane2 : to_rim2;
}

/* A bit for each lane whose value is under the bound. */
PORTABLE uint32_t lanes_under(const float values[TREE_WIDTH], float bound) {
    uint32_t mask = 0;
#ifdef HOST_HAS_SSE
    for (int i = 0; i < TREE_WIDTH; i += 4) {
        mask |= (uint32_t)_mm_movemask_ps(_mm_cmplt_ps(_mm_loadu_ps(values + i), _mm_set1_ps(bound))) << i;
    }
#else
    UNROLL
    for (int i = 0; i < TREE_WIDTH; i++) {
        mask |= (uint32_t)(values[i] < bound) << i;
    }
#endif
    return mask;
}

/* Puts a node's promising children on the stack, with the nearest on top. Returns the stack's new height. */
PORTABLE uint32_t stack_children(const TriangleTree *tree, uint32_t name, Vec3 place, float bound2,
                                 WaitingNode *stack, uint32_t height) {
    const uint32_t level = name & ((1 << LEVEL_BITS) - 1);
    const uint32_t number = name >> LEVEL_BITS;
    const TreeNode *node = &tree->nodes[tree->level_first[level] + number];
    float distances2[TREE_WIDTH];
    FOR_LANES (lane, TREE_WIDTH) {
        distances2[lane] = box_distance2(node, lane, place);
    }
    const uint32_t floor = height;
    for (uint32_t mask = lanes_under(distances2, bound2); mask; mask &= mask - 1) {
        const uint32_t lane = trailing_zeros(mask);
        const WaitingNode child = {distances2[lane],
                                   (number * TREE_WIDTH + lane) << LEVEL_BITS | (level - 1)};
        const bool is_nearest = height == floor || child.distance2 < stack[height - 1].distance2;
        stack[height] = is_nearest ? child : stack[height - 1];
        stack[height - !is_nearest] = child;
        height++;
    }
    return height;
}

/* The slot of the nearest triangle, or NO_SLOT if no squared distance is under `bound2`. */
PORTABLE uint32_t find_nearest_triangle(const TriangleTree *tree, Vec3 place, float bound2) {
    WaitingNode stack[MAX_WAITING_NODES];
    uint32_t height = stack_children(tree, tree->top_level, place, bound2, stack, 0);
    uint32_t nearest = NO_SLOT;
    while (height > 0) {
        mind_watchdog();
        const WaitingNode next = stack[--height];
        if (next.distance2 >= bound2) {
            continue;
        }
        if (next.name & ((1 << LEVEL_BITS) - 1)) {
            height = stack_children(tree, next.name, place, bound2, stack, height);
            continue;
        }
        const uint32_t leaf = next.name >> LEVEL_BITS;
        float distances2[TREE_WIDTH];
        FOR_LANES (lane, TREE_WIDTH) {
            distances2[lane] = triangle_distance2(&tree->leaves[leaf], lane, place);
        }
        UNROLL
        for (uint32_t lane = 0; lane < TREE_WIDTH; lane++) {
            nearest = distances2[lane] < bound2 ? leaf * TREE_WIDTH + lane : nearest;
            bound2 = distances2[lane] < bound2 ? distances2[lane] : bound2;
        }
    }
    return nearest;
}
