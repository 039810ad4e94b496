#pragma once

#include "pointcloud/octree/nearest_lists_kernel.h"
#include "pointcloud/octree/packet_within.h"

typedef struct {
    NearestLists nearest;
    const uint32_t *numbers; /* What each query was before they were reordered; NULL if they were not. */
    uint32_t *indices;
    double *distances;
} NearestArgs;
ASSERT_SIZE(NearestArgs, 112);

typedef struct {
    Octree tree;
    Queries queries;
    const uint32_t *numbers;
    Radius radius;
    Vec3d half_size; /* Of a box. */
    uint32_t *counts;
    const uint32_t *starts; /* Of each query's list; NULL while counting. */
    uint32_t *indices;
} WithinArgs;
ASSERT_SIZE(WithinArgs, 136);

PORTABLE uint32_t query_number(const uint32_t *numbers, uint32_t i) {
    return numbers ? numbers[i] : i;
}

PORTABLE void report_nearest(const NearestArgs *args, uint32_t item) {
    const NearestLists *nearest = &args->nearest;
    const Query query = nearest_query(nearest, item);
    const size_t first = (size_t)query_number(args->numbers, nearest->first + item) * nearest->wanted;
    const uint32_t found = vec3_is_finite(query.position) ? nearest->wanted : 0;
    for (uint32_t rank = 0; rank < found; rank++) {
        const OctreePoint point = nearest->tree.points[nearest_list(nearest, item)[rank].slot];
        args->indices[first + rank] = point.index;
        args->distances[first + rank] = sqrt(exact_distance2(query, point.position));
    }
    for (uint32_t rank = found; rank < nearest->wanted; rank++) {
        args->indices[first + rank] = UINT32_MAX;
        args->distances[first + rank] = NAN;
    }
}

/* A run may be a whole cloud. Its loads go in groups, as a GPU's thread would wait for each in turn. */
PORTABLE void list_run(const OctreePoint *points, SlotRun run, uint32_t *list) {
    enum {
        GROUP = 16
    };
    for (; run.end - run.begin >= GROUP; run.begin += GROUP, list += GROUP) {
        mind_watchdog();
        uint32_t indices[GROUP];
        FOR_LANES (i, GROUP) {
            indices[i] = points[run.begin + i].index;
        }
        FOR_LANES (i, GROUP) {
            list[i] = indices[i];
        }
    }
    for (; run.begin < run.end; run.begin++) {
        *list++ = points[run.begin].index;
    }
}

/* Returns the query's count with this run. */
PORTABLE uint32_t report_run(const WithinArgs *args, uint32_t number, SlotRun run, uint32_t count) {
    if (args->starts) {
        list_run(args->tree.points, run, args->indices + args->starts[number] + count);
    }
    return count + (run.end - run.begin);
}

/* Likewise with the points of a leaf that have a bit in `mask`. */
PORTABLE uint32_t report_mask(const WithinArgs *args, uint32_t number, uint32_t begin, uint32_t mask,
                              uint32_t count) {
    if (!args->starts) {
        return count + count_ones(mask);
    }
    uint32_t *list = args->indices + args->starts[number];
    for (; mask; mask &= mask - 1) {
        list[count++] = args->tree.points[begin + trailing_zeros(mask)].index;
    }
    return count;
}

/* An item is a packet of queries. A lane without a finite query is done with every slot from the start. */
PORTABLE void search_in_ball(const WithinArgs *args, uint32_t item) {
    const uint32_t first = item * PACKET;
    const int filled = (int)MIN(args->queries.count - first, (uint32_t)PACKET);
    Balls balls;
    memset(&balls, 0, sizeof balls);
    uint32_t numbers[PACKET];
    uint32_t counts[PACKET] = {0};
    FOR_PACKET (lane) {
        const uint32_t i = first + MIN(lane, filled - 1);
        const Query query = query_at_double(query_place(&args->queries, i));
        set_lane_query(&balls.centres, lane, query);
        balls.done_until[lane] = lane < filled && vec3_is_finite(query.position) ? 0 : UINT32_MAX;
        numbers[lane] = query_number(args->numbers, i);
    }
    for (Walk walk = walk_start(); walk.has_node;) {
        const OctreeNode node = args->tree.nodes[walk.node];
        const uint32_t found = balls_meet_node(&balls, &node, args->radius);
        for (int lane = 0; found & SOME_WHOLE && lane < PACKET; lane++) {
            const SlotRun run = {node.begin, balls.whole[lane] ? node.end : node.begin};
            counts[lane] = report_run(args, numbers[lane], run, counts[lane]);
        }
        if (walk_step(&walk, &node, found & SOME_PARTLY)) {
            uint32_t masks[PACKET];
            balls_mask_leaf(&balls, &args->tree, &node, args->radius, masks);
            FOR_PACKET (lane) {
                counts[lane] = report_mask(args, numbers[lane], node.begin, masks[lane], counts[lane]);
            }
        }
    }
    for (int lane = 0; lane < PACKET && lane < filled; lane++) {
        args->counts[numbers[lane]] = counts[lane];
    }
}

/* The least float32 that is not below `value`. */
PORTABLE float round_up(double value) {
    const float rounded = (float)value;
    return rounded < value ? nextafterf(rounded, INFINITY) : rounded;
}

PORTABLE void search_in_box(const WithinArgs *args, uint32_t item) {
    const uint32_t number = query_number(args->numbers, item);
    const Vec3d centre = query_place(&args->queries, item);
    const Vec3d low = vec3d_sub(centre, args->half_size);
    const Vec3d high = vec3d_add(centre, args->half_size);
    const Box box = {{round_up(low.x), round_up(low.y), round_up(low.z)},
                     {-round_up(-high.x), -round_up(-high.y), -round_up(-high.z)}};
    uint32_t count = 0;
    Walk walk = walk_start();
    for (SlotRun run; walk_box(&args->tree, box, &walk, &run);) {
        count = report_run(args, number, run, count);
    }
    args->counts[number] = count;
}
