#include "pointcloud/search.h"

#include "gpu/paced.h"
#include "gpu/prefix_sum.h"
#include "gpu/sort_lists.h"
#include "pointcloud/octree/nearest_lists.h"
#include "pointcloud/search_kernel.h"
#include "pointcloud/select.h"

#include <inttypes.h>
#include <stdlib.h>

KERNEL(search, report_nearest, NearestArgs)
KERNEL(search, search_in_ball, WithinArgs)
KERNEL(search, search_in_box, WithinArgs)

enum {
    THREADS_AT_ONCE = 1024 /* On one multiprocessor. */
};

typedef void WithinLauncher(Device *device, uint32_t count, WithinArgs *args);

Queries queries_from_cloud(const Cloud *queries, const Cloud *searched) {
    return (Queries){cloud_positions(queries), vec3d_sub(queries->origin, searched->origin), queries->count};
}

/* Returns what number each had. Close queries walk alike, which a GPU gains from only when they do not all
 * run at once; otherwise they stay as they are, and this is NULL. */
static const uint32_t *order_queries(Scratch *work, Octree tree, Queries *queries) {
    Device *device = work->device;
    if (device_is_cuda(device) &&
        queries->count <= (uint32_t)device_info(device)->processors * THREADS_AT_ONCE) {
        return NULL;
    }
    const uint32_t *numbers =
        octree_order_queries(work, tree, queries->positions, queries->count, vec3d_narrow(queries->shift));
    Vec3 *ordered = scratch_alloc(work, queries->count * sizeof *ordered);
    gather_rows(device, ordered, queries->positions, sizeof *ordered, numbers, queries->count);
    queries->positions = ordered;
    return numbers;
}

static bool check_listed(uint64_t listed, uint32_t limit, Error *error) {
    return listed <= limit ||
           FAIL(error,
                "the lists would hold %" PRIu64 " points, and the limit is %u; use fewer queries at a time",
                listed, limit);
}

bool search_nearest(Scratch *scratch, Octree tree, Queries queries, uint32_t wanted, NearestPoints *nearest,
                    Error *error) {
    Device *device = scratch->device;
    wanted = MIN(wanted, tree.count);
    const uint64_t listed = (uint64_t)queries.count * wanted;
    if (!check_listed(listed, MAX_LISTED_POINTS, error)) {
        return false;
    }
    Scratch work = {.device = device};
    NearestArgs args = {
        .numbers = order_queries(&work, tree, &queries),
        .indices = scratch_alloc(scratch, listed * sizeof(uint32_t)),
        .distances = scratch_alloc(scratch, listed * sizeof(double)),
    };
    args.nearest = nearest_lists_start(&work, tree, wanted, &queries);
    while (nearest_lists_next(device, &args.nearest)) {
        LAUNCH(report_nearest, device, args.nearest.size, &args);
    }
    scratch_release(&work);
    *nearest = (NearestPoints){.per_query = wanted, .indices = args.indices, .distances = args.distances};
    return device_check(device, error);
}

/* On the host, because the sum may pass 32 bits. */
static bool sum_counts(Device *device, const uint32_t *counts, uint32_t count, uint64_t *sum, Error *error) {
    uint32_t *host = malloc(((size_t)count + 1) * sizeof *host);
    if (!host) {
        return FAIL_MEMORY(error);
    }
    device_download(device, host, counts, count * sizeof *host);
    *sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        *sum += host[i];
    }
    free(host);
    return device_check(device, error);
}

/* One walk counts, and a second fills the lists. */
static bool search_within(Scratch *scratch, Octree tree, Queries queries, WithinArgs args,
                          WithinLauncher *launch, uint32_t most_listed, PointsWithin *within, Error *error) {
    Device *device = scratch->device;
    Scratch work = {.device = device};
    args.tree = tree;
    args.queries = queries;
    args.numbers = order_queries(&work, tree, &args.queries);
    args.counts = scratch_alloc(scratch, queries.count * sizeof(uint32_t));
    launch(device, queries.count, &args);
    uint64_t listed = 0;
    const bool counted = !most_listed || (sum_counts(device, args.counts, queries.count, &listed, error) &&
                                          check_listed(listed, MIN(most_listed, MAX_LISTED_POINTS), error));
    if (counted && most_listed) {
        uint32_t *starts = scratch_alloc(&work, (queries.count + 1) * sizeof *starts);
        prefix_sum(device, args.counts, starts, queries.count, starts ? starts + queries.count : NULL);
        args.starts = starts;
        args.indices = scratch_alloc(scratch, listed * sizeof(uint32_t));
        launch(device, queries.count, &args);
        sort_lists(device, args.indices, (uint32_t)listed, starts, queries.count);
    }
    scratch_release(&work);
    *within = (PointsWithin){.counts = args.counts, .indices = args.indices, .listed = (uint32_t)listed};
    return counted && device_check(device, error);
}

static void launch_balls(Device *device, uint32_t count, WithinArgs *args) {
    const uint32_t packets = octree_packet_count(device, count);
    LAUNCH_PACED(search_in_ball, device, packets, args);
}

static void launch_boxes(Device *device, uint32_t count, WithinArgs *args) {
    LAUNCH_PACED(search_in_box, device, count, args);
}

bool search_radius(Scratch *scratch, Octree tree, Queries queries, double radius, uint32_t most_listed,
                   PointsWithin *within, Error *error) {
    const WithinArgs args = {.radius = radius_of(radius)};
    return search_within(scratch, tree, queries, args, launch_balls, most_listed, within, error);
}

bool search_box(Scratch *scratch, Octree tree, Queries queries, Vec3d size, uint32_t most_listed,
                PointsWithin *within, Error *error) {
    const WithinArgs args = {.half_size = vec3d_scale(size, 0.5)};
    return search_within(scratch, tree, queries, args, launch_boxes, most_listed, within, error);
}
