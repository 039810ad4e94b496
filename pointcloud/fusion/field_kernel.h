/* A node's distance is a weighted mean over the cells around it, in two passes.
 *
 * The first finds the normal m of the nearest surface. The second weighs each cell by how well its normal n
 * agrees with m, so that the far side of a thin wall counts for nothing, and the other face of an edge for
 * little. For a node at x and a cell at p it takes (n + m) . (x - p) / (1 + n . m). That is the distance to
 * the tangent plane where the surface is flat, and unlike n . (x - p) it is exact on a sphere too. */
#pragma once

#include "pointcloud/fusion/cell_sums.h"
#include "pointcloud/fusion/nodes.h"

/* A node is past the border of what was seen if the cells' centre lies this many voxels to one side. Farther
 * from the surface its normal is less sure, and more is allowed. */
#define MAX_SIDEWAYS 1.0f
#define FRINGE_SIDEWAYS 0.55f
/* Fewer points within reach of a node are strays. */
#define MIN_SUPPORT 3.0f
/* A cell with so many points has a full say in which surface is nearest, however many the far side has. */
#define FULL_SAY 4.0f

enum {
    RUN_BITS = 9,
    RUN_MASK = (1 << RUN_BITS) - 1,
    LIST_END = 8 << RUN_BITS,
    LIST_CAPACITY = NODE_LANES == 1 ? 64 : 256,
    LIST_STRIDE = NODE_LANES == 1 ? THREADS_PER_BLOCK : 1,
};

/* The means of one cell. */
typedef struct __attribute__((aligned(16))) {
    Vec3 place; /* In voxels from its block's corner. */
    float say;  /* Its points, up to FULL_SAY. */
    Vec3 normal;
    float weight;
    Vec3 color;
    float has_color; /* 1 or 0. */
} Surfel;
ASSERT_SIZE(Surfel, 48);

/* Those of one block of cells, as a block of nodes sees them. */
typedef struct __attribute__((aligned(16))) {
    Vec3 shift; /* From the first node to that block's corner. */
    uint32_t first;
} SurfelRun;
ASSERT_SIZE(SurfelRun, 16);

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

PORTABLE Vec3 signed_sums(const uint64_t sums[3]) {
    return vec3((float)(int64_t)sums[0], (float)(int64_t)sums[1], (float)(int64_t)sums[2]);
}

PORTABLE Surfel surfel_of(const CellSums *sums, uint32_t voxel) {
    const float weight = (float)(int64_t)(sums->weight_count & ((1ULL << WEIGHT_BITS) - 1));
    const float points = (float)(uint32_t)(sums->weight_count >> WEIGHT_BITS);
    const float colored = (float)(uint32_t)(sums->blue_count >> 32);
    const Vec3 color = vec3((float)(uint32_t)sums->red_green, (float)(uint32_t)(sums->red_green >> 32),
                            (float)(uint32_t)sums->blue_count);
    const Surfel surfel = {vec3_add(place_in_block(voxel),
                                    vec3_scale(signed_sums(sums->offset), 1.0f / (weight * OFFSET_STEPS))),
                           MIN(points, FULL_SAY),
                           vec3_normalized(signed_sums(sums->normal)),
                           weight,
                           vec3_scale(color, 1.0f / MAX(colored, 1.0f)),
                           MIN(colored, 1.0f)};
    return surfel;
}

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

PORTABLE void vote_for_normal(NodeSums *sums, Surfel surfel, Vec3 place) {
    FOR_FEW_LANES (lane, NODE_LANES) {
        const float close = closeness(vec3_sub(lane_vector(&sums->place, lane), place));
        add_to_lane(&sums->nearest_normal, lane, surfel.normal, surfel.say * square(square(square(close))));
        sums->support[lane] += surfel.say - above_zero(surfel.say - close * 0x1p13f);
    }
}

PORTABLE void add_distance(NodeSums *sums, Surfel surfel, Vec3 place) {
    FOR_FEW_LANES (lane, NODE_LANES) {
        const Vec3 offset = vec3_sub(lane_vector(&sums->place, lane), place);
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

/* The surfels within reach of an item, each as its run above RUN_BITS and its place in that run. Threads that
 * go through their own lists all have work, where most would idle in a walk through the runs. */
typedef struct {
    uint16_t *entries; /* LIST_STRIDE apart. */
    uint32_t count;
    uint32_t next; /* The entry to go on from, if they did not all fit. */
} NearList;

PORTABLE void list_near(const FieldArgs *args, uint32_t number, uint32_t first, NearList *list) {
    list->count = 0;
    for (; list->next < LIST_END; list->next = (list->next | RUN_MASK) + 1) {
        const uint32_t corner = list->next >> RUN_BITS;
        const SurfelRun run = args->runs[8 * number + corner];
        const Vec3 node = vec3_sub(place_in_block(first), run.shift);
        const uint32_t end = (corner << RUN_BITS) + args->run_counts[8 * number + corner];
        const Surfel *surfel = &args->surfels[run.first + (list->next & RUN_MASK)];
        while (list->next < end) {
            const uint32_t batch = MIN(end - list->next, LIST_CAPACITY - list->count);
            if (batch == 0) {
                return;
            }
            UNROLL_BY_4
            for (uint32_t i = 0; i < batch; i++, surfel++) {
                list->entries[(size_t)list->count * LIST_STRIDE] = (uint16_t)list->next++;
                list->count +=
                    distance2_to_lanes(vec3_sub(surfel->place, node)) < FIELD_RADIUS * FIELD_RADIUS;
            }
        }
    }
}

PORTABLE void visit_listed(const FieldArgs *args, uint32_t number, const NearList *list, bool is_voting,
                           NodeSums *sums) {
    for (uint32_t i = 0; i < list->count; i++) {
#ifndef __CUDACC__
        __asm__ volatile("" ::: "memory"); /* GCC would jam two turns together, and not vectorise them. */
#endif
        const uint32_t entry = list->entries[(size_t)i * LIST_STRIDE];
        const SurfelRun run = args->runs[8 * number + (entry >> RUN_BITS)];
        const Surfel surfel = args->surfels[run.first + (entry & RUN_MASK)];
        const Vec3 place = vec3_add(surfel.place, run.shift);
        if (is_voting) {
            vote_for_normal(sums, surfel, place);
        } else {
            add_distance(sums, surfel, place);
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
#ifdef __CUDACC__
    __shared__ uint16_t entries[LIST_CAPACITY * LIST_STRIDE];
    NearList list = {entries + threadIdx.x, 0, 0};
#else
    uint16_t entries[LIST_CAPACITY];
    NearList list = {entries, 0, 0};
#endif
    uint32_t parts = 0;
    for (; list.next < LIST_END; parts++) {
        list_near(args, number, first, &list);
        visit_listed(args, number, &list, true, &sums);
    }
    int32_t supported = 0;
    FOR_FEW_LANES (lane, NODE_LANES) {
        const Vec3 votes = vec3_scale(lane_vector(&sums.nearest_normal, lane), 0x1p24f);
        set_lane_vector(&sums.nearest_normal, lane,
                        vec3_scale(votes, 1.0f / sqrtf(vec3_dot(votes, votes) + TINY)));
        supported += sums.support[lane] >= MIN_SUPPORT;
    }
    list.next = 0;
    for (uint32_t part = 0; supported && part < parts; part++) {
        if (parts > 1) {
            list_near(args, number, first, &list);
        }
        visit_listed(args, number, &list, false, &sums);
    }
    for (int32_t lane = 0; lane < NODE_LANES; lane++) {
        args->field.nodes[index + (uint32_t)lane] = node_of(&sums, lane);
    }
    note_signs(&args->field, number, first);
}
