/* A node's distance is a weighted mean over the cells around it, in two passes.
 *
 * The first finds the normal m of the nearest surface. The second weighs each cell by how well its normal n
 * agrees with m, so that the far side of a thin wall counts for nothing, and the other face of an edge for
 * little. For a node at x and a cell at p it takes (n + m) . (x - p) / (1 + n . m). That is the distance to
 * the tangent plane where the surface is flat, and unlike n . (x - p) it is exact on a sphere too. */
#pragma once

#include "pointcloud/fusion/near_surfels.h"

/* A node is past the border of what was seen if the cells' centre lies this many voxels to one side. Farther
 * from the surface its normal is less sure, and more is allowed. */
#define MAX_SIDEWAYS 1.0f
#define FRINGE_SIDEWAYS 0.55f
/* Fewer points within reach of a node are strays. */
#define MIN_SUPPORT 3.0f

typedef struct {
    FieldNodes field;
    BlockTable cell_table;
    const CellBlock *layout;
    const CellSums *sums;
    Surfel *surfels;
    SurfelRun *runs; /* For each block of nodes, those of its eight blocks of cells. */
    uint16_t *run_counts;
    uint32_t cell_block_count;
} FieldArgs;
ASSERT_SIZE(FieldArgs, 144);

PORTABLE void average_cells(const FieldArgs *args, uint32_t item) {
    const CellBlock *block = &args->layout[item / BLOCK_ROWS];
    uint32_t first = block->first;
    for (int facing = 0; facing < FACINGS; facing++) {
        const uint64_t mask = block->masks[facing];
        for (uint64_t rest = mask & row_mask(item); rest; rest &= rest - 1) {
            const uint32_t index = first + voxels_before(mask, first_voxel(rest));
            args->surfels[index] = surfel_of(&args->sums[index], first_voxel(rest));
        }
        first += count_voxels(mask);
    }
}

PORTABLE void claim_nodes(const FieldArgs *args, uint32_t item) {
    claim_block(&args->field.table, args->cell_table.keys[item / 8] - corner_step((int32_t)(item % 8)));
}

PORTABLE void find_run(const FieldArgs *args, uint32_t item) {
    const BlockKey key = args->field.table.keys[item / 8] + corner_step((int32_t)(item % 8));
    const uint32_t number = find_block(&args->cell_table, key);
    const bool is_there = number < args->cell_block_count;
    const float low = -FIELD_RADIUS;
    const float high = BLOCK_SIDE - FIELD_RADIUS;
    const SurfelRun run = {{item & 1 ? high : low, item & 2 ? high : low, item & 4 ? high : low},
                           is_there ? args->layout[number].first : 0};
    args->runs[item] = run;
    args->run_counts[item] = is_there ? (uint16_t)args->layout[number].count : 0;
}

typedef struct {
    LaneVectors place, nearest_normal, offset, color;
    float support[NODE_LANES], weight[NODE_LANES], distance[NODE_LANES], colored[NODE_LANES];
} NodeSums;

/* Steps of 2^-11 keep the powers of a small one clear of subnormal numbers. */
PORTABLE float in_steps_above_zero(float value) {
    return (above_zero(value) + 0x1p12f) - 0x1p12f;
}

/* 1 at the node, and 0 from the radius on. It ends a little early, so that rounding cannot make the devices
 * differ about a cell that one of them has passed over. */
PORTABLE float closeness(Vec3 offset) {
    const float value = 1.0f - vec3_dot(offset, offset) * (1.001f / (FIELD_RADIUS * FIELD_RADIUS));
    return in_steps_above_zero(value);
}

PORTABLE void vote_for_normal(NodeSums *sums, Surfel surfel) {
    FOR_FEW_LANES (lane, NODE_LANES) {
        const float close = closeness(vec3_sub(lane_vector(&sums->place, lane), surfel.place));
        add_to_lane(&sums->nearest_normal, lane, surfel.normal, surfel.say * square(square(square(close))));
        sums->support[lane] += surfel.say - above_zero(surfel.say - close * 0x1p13f);
    }
}

PORTABLE void add_distance(NodeSums *sums, Surfel surfel) {
    FOR_FEW_LANES (lane, NODE_LANES) {
        const Vec3 offset = vec3_sub(lane_vector(&sums->place, lane), surfel.place);
        const Vec3 nearest = lane_vector(&sums->nearest_normal, lane);
        const float alike = 1.0f + vec3_dot(surfel.normal, nearest);
        const float agreement = in_steps_above_zero(alike);
        const float part =
            surfel.weight * square(square(closeness(offset))) * (square(agreement) * agreement);
        const float weight = part * agreement;
        sums->weight[lane] += weight;
        sums->distance[lane] += part * vec3_dot(vec3_add(surfel.normal, nearest), offset);
        sums->colored[lane] += weight * surfel.has_color;
        add_to_lane(&sums->offset, lane, offset, weight);
        add_to_lane(&sums->color, lane, surfel.color, weight);
    }
}

PORTABLE void visit_listed(const NearList *list, bool is_voting, NodeSums *sums) {
    for (NearCursor cursor = first_near(list); has_near(list, &cursor);) {
#ifndef __CUDACC__
        __asm__ volatile("" ::: "memory"); /* GCC would jam two turns together, and not vectorise them. */
#endif
        const Surfel surfel = take_near(list, &cursor);
        if (is_voting) {
            vote_for_normal(sums, surfel);
        } else {
            add_distance(sums, surfel);
        }
    }
}

PORTABLE FieldNode node_of(const NodeSums *sums, int32_t lane) {
    FieldNode node = unknown_node();
    if (sums->support[lane] < MIN_SUPPORT || sums->weight[lane] == 0.0f) {
        return node;
    }
    const float share = 1.0f / sums->weight[lane];
    const Vec3 normal = lane_vector(&sums->nearest_normal, lane);
    const Vec3 sideways = vec3_cross(vec3_scale(lane_vector(&sums->offset, lane), share), normal);
    const float distance = sums->distance[lane] * share;
    if (vec3_dot(sideways, sideways) > square(MAX_SIDEWAYS + MAX(fabsf(distance) - 0.5f, 0.0f))) {
        return node;
    }
    node.distance = distance;
    node.is_fringe = vec3_dot(sideways, sideways) > FRINGE_SIDEWAYS * FRINGE_SIDEWAYS;
    node.normal[0] = (int16_t)(normal.x * 32000.0f);
    node.normal[1] = (int16_t)(normal.y * 32000.0f);
    node.normal[2] = (int16_t)(normal.z * 32000.0f);
    if (sums->colored[lane] > 0.0f) {
        const Vec3 color = vec3_scale(lane_vector(&sums->color, lane), 1.0f / sums->colored[lane]);
        node.color.red = (uint8_t)(color.x + 0.5f);
        node.color.green = (uint8_t)(color.y + 0.5f);
        node.color.blue = (uint8_t)(color.z + 0.5f);
    }
    return node;
}

PORTABLE void compute_nodes(const FieldArgs *args, uint32_t item) {
    const uint32_t index = item * NODE_LANES;
    const uint32_t number = index / BLOCK_VOXELS;
    const uint32_t first = index % BLOCK_VOXELS;
    NodeSums sums;
    memset(&sums, 0, sizeof sums);
    FOR_FEW_LANES (lane, NODE_LANES) {
        set_lane_vector(&sums.place, lane, place_in_block(first + (uint32_t)lane));
    }
    const NearSource source = {args->surfels, &args->runs[(size_t)8 * number],
                               &args->run_counts[(size_t)8 * number], first};
    NearList list;
    start_near(&list, source);
    uint32_t parts = 0;
    for (; list.next < LIST_END; parts++) {
        list_near(&list);
        visit_listed(&list, true, &sums);
    }
    int32_t supported = 0;
    FOR_FEW_LANES (lane, NODE_LANES) {
        const Vec3 votes = vec3_scale(lane_vector(&sums.nearest_normal, lane), 0x1p24f);
        set_lane_vector(&sums.nearest_normal, lane,
                        vec3_scale(votes, 1.0f / sqrtf(vec3_dot(votes, votes) + TINY)));
        supported += sums.support[lane] >= MIN_SUPPORT;
    }
    list.next = 0;
    for (uint32_t part = 0; part < parts && any_sharing_list(supported); part++) {
        if (parts > 1) {
            list_near(&list);
        }
        visit_listed(&list, false, &sums);
    }
    for (int32_t lane = 0; lane < NODE_LANES; lane++) {
        args->field.nodes[index + (uint32_t)lane] = node_of(&sums, lane);
    }
    note_signs(&args->field, number, first);
}
