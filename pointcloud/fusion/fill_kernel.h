#pragma once

#include "pointcloud/fusion/winding.h"
#include "pointcloud/mesh/fan.h"

/* Brings the winding number's slope at a border to about that of a distance. */
#define VOXELS_PER_WINDING 6.0f
/* A sheet that encloses nothing becomes a slab so many voxels thick. */
#define SLAB_THICKNESS 1.5f

typedef struct {
    FieldNodes field;
    Winding winding;
    Fans fans;             /* Of the measured surface, */
    const Vec3 *positions; /* which is in voxels from the anchor. */
    uint32_t *meetings;
    const BlockKey *frontier; /* The blocks that changed last. */
    BlockTable wanted;        /* Those to be filled next. */
    uint32_t frontier_count;
    uint32_t wanted_count;
    uint32_t old_count; /* Blocks from this number on are new. */
} FillArgs;
ASSERT_SIZE(FillArgs, 200);

PORTABLE void find_dipole(const FillArgs *args, uint32_t slot) {
    args->winding.dipoles[slot] =
        fan_area(&args->fans, args->positions, args->winding.tree.points[slot].index, 1.0f);
}

PORTABLE void sum_poles(const FillArgs *args, uint32_t node) {
    store_poles(&args->winding, node, args->meetings);
}

/* The cubes whose corner lies in a block, of the eight that they may reach into. */
PORTABLE uint64_t cubes_reaching(uint32_t corner, uint32_t above) {
    uint64_t cubes = above & ~corner ? 0 : UINT64_MAX;
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t last = next_along(0, UINT64_MAX, axis);
        cubes &= above >> axis & 1 ? last : corner >> axis & 1 ? ~last : UINT64_MAX;
    }
    return cubes;
}

/* An item is one of the eight blocks whose cubes have a corner in a block of the frontier. */
PORTABLE void want_blocks(const FillArgs *args, uint32_t item) {
    const BlockKey key = args->frontier[item / 8] - corner_step((int32_t)(item % 8));
    if (item % 8 && args->frontier == args->field.table.keys &&
        find_block(&args->field.table, key) != NO_BLOCK) {
        return; /* All blocks are in the first frontier, so that one has its own turn. */
    }
    Cubes cubes;
    find_cubes(&args->field, key, &cubes);
    const uint64_t crossed = crossed_cubes(&cubes);
    uint32_t lacking = 0;
    for (uint32_t corner = 0; corner < 8; corner++) {
        const uint64_t unknown = crossed & ~cubes.corners[corner].known;
        for (uint32_t above = 0; unknown && above < 8; above++) {
            lacking |= (uint32_t)((unknown & cubes_reaching(corner, above)) != 0) << above;
        }
    }
    for (int32_t above = 0; above < 8; above++) {
        if (lacking >> above & 1) {
            claim_block(&args->wanted, key + corner_step(above));
        }
    }
}

PORTABLE void claim_wanted(const FillArgs *args, uint32_t i) {
    claim_block(&args->field.table, args->wanted.keys[i]);
}

PORTABLE void clear_signs(const FillArgs *args, uint32_t i) {
    const Signs none = {0, 0};
    args->field.signs[find_block(&args->field.table, args->wanted.keys[i])] = none;
}

PORTABLE FieldNode filled_node(FieldNode node, float winding) {
    /* The ragged fringe would stand out from the membrane as a lip. */
    if (!is_number(node.distance) || (node.is_fringe && node.distance < 0.0f && winding < 0.5f)) {
        node.distance = VOXELS_PER_WINDING * (0.5f - winding);
        node.is_filled = true;
    } else if (node.distance < -1.0f && winding < 0.5f) {
        node.distance = -SLAB_THICKNESS - node.distance;
        node.is_filled = node.distance >= 0.0f;
    }
    return node;
}

PORTABLE void fill_nodes(const FillArgs *args, uint32_t item) {
    const uint32_t index = item * NODE_LANES;
    const uint32_t first = index % BLOCK_VOXELS;
    const BlockKey key = args->wanted.keys[index / BLOCK_VOXELS];
    const uint32_t number = find_block(&args->field.table, key);
    LaneVectors places;
    FOR_FEW_LANES (lane, NODE_LANES) {
        set_lane_vector(&places, lane,
                        vec3_add(first_node_place(key), place_in_block(first + (uint32_t)lane)));
    }
    float windings[NODE_LANES];
    find_winding(&args->winding, &places, windings);
    FieldNode *nodes = &args->field.nodes[(size_t)number * BLOCK_VOXELS + first];
    for (int32_t lane = 0; lane < NODE_LANES; lane++) {
        nodes[lane] = filled_node(number < args->old_count ? nodes[lane] : unknown_node(), windings[lane]);
    }
    note_signs(&args->field, number, first);
}
