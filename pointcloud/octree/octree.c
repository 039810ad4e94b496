#include "pointcloud/octree/octree.h"

#include "gpu/kernel.h"
#include "gpu/prefix_sum.h"
#include "gpu/sort.h"
#include "pointcloud/octree/octree_kernel.h"
#include "pointcloud/octree/packet.h"
#include "pointcloud/summary.h"

KERNEL(octree, encode_point, BuildArgs)
KERNEL(octree, place_point, BuildArgs)
KERNEL(octree, mark_leaf_begin, BuildArgs)
KERNEL(octree, list_leaf, BuildArgs)
KERNEL(octree, measure_leaf, BuildArgs)
KERNEL(octree, encode_in_leaf, BuildArgs)
KERNEL(octree, link_leaf, BuildArgs)
KERNEL(octree, encode_query, QueryOrderArgs)

/* From sorted codes. */
static BuildStatus find_leaves(Device *device, const BuildArgs *args) {
    LAUNCH(place_point, device, args->count, args);
    LAUNCH(mark_leaf_begin, device, args->count, args);
    prefix_sum(device, args->leaves_before, args->leaves_before, args->count,
               args->leaves_before + args->count);
    device_fill(device, args->status, 0, sizeof(BuildStatus));
    LAUNCH(list_leaf, device, args->count, args);
    BuildStatus status;
    device_download(device, &status, args->status, sizeof status);
    return status;
}

/* A far outlier or a dense spot leaves many points with one code. Each round magnifies such cells at least a
 * thousand times, so that even the whole range of float32 takes under thirty. */
static void sort_within_leaves(Device *device, BuildArgs *args, uint32_t leaf_count) {
    const uint32_t leaf_bits = bit_length(leaf_count - 1);
    args->round++;
    args->cell_bits = MIN(MORTON_BITS, 64 - leaf_bits);
    Scratch scratch = {.device = device};
    args->leaf_reaches = scratch_zeroed(&scratch, leaf_count * sizeof(uint32_t));
    LAUNCH(measure_leaf, device, args->count, args);
    LAUNCH(encode_in_leaf, device, args->count, args);
    sort_pairs64(device, args->codes, args->indices, args->count, leaf_bits + args->cell_bits);
    scratch_release(&scratch);
}

static bool sort_points(Scratch *work, const Cloud *cloud, BuildArgs *args, Error *error) {
    Device *device = work->device;
    args->codes = scratch_alloc(work, cloud->count * sizeof(uint64_t));
    args->indices = scratch_alloc(work, cloud->count * sizeof(uint32_t));
    LAUNCH(encode_point, device, cloud->count, args);
    sort_pairs64(device, args->codes, args->indices, cloud->count, MORTON_BITS);

    const size_t gaps = (size_t)args->count + 1;
    int16_t *padded_depths = scratch_zeroed(work, (gaps + 2 * LEAF_CAPACITY) * sizeof(int16_t));
    args->leaves_before = scratch_alloc(work, gaps * sizeof(uint32_t));
    args->leaf_begins = scratch_alloc(work, gaps * sizeof(uint32_t));
    args->status = scratch_alloc(work, sizeof(BuildStatus));
    if (!device_check(device, error)) {
        return false;
    }
    args->depths = padded_depths + LEAF_CAPACITY;
    BuildStatus status = find_leaves(device, args);
    while (status.crowded) {
        sort_within_leaves(device, args, status.leaf_count);
        status = find_leaves(device, args);
    }
    args->leaf_count = status.leaf_count;
    return device_check(device, error);
}

static OctreePoint *allocate_points(Scratch *scratch, size_t count) {
    OctreePoint *points = scratch_alloc(scratch, (count + LEAF_CAPACITY) * sizeof *points);
    if (points) {
        device_fill(scratch->device, points + count, 0, LEAF_CAPACITY * sizeof *points);
    }
    return points;
}

bool octree_build(Scratch *scratch, const Cloud *cloud, Octree *tree, Error *error) {
    Device *device = cloud->device;
    CloudSummary summary;
    if (!cloud_summarize(cloud, &summary, error)) {
        return false;
    }
    BuildArgs args = {
        .positions = cloud_positions(cloud),
        .points = allocate_points(scratch, summary.finite),
        .centre = box_centre(summary.min, summary.max),
        .count = summary.finite,
    };
    args.reach = cube_reach(args.centre, summary.max);
    *tree = (Octree){.points = args.points, .count = args.count, .node_count = 1};
    if (args.count == 0) {
        tree->nodes = scratch_zeroed(scratch, sizeof(OctreeNode));
        return device_check(device, error);
    }
    Scratch work = {.device = device};
    if (sort_points(&work, cloud, &args, error)) {
        tree->node_count = 2 * args.leaf_count - 1;
        tree->nodes = args.nodes = scratch_alloc(scratch, tree->node_count * sizeof(OctreeNode));
        args.meetings = scratch_zeroed(&work, args.leaf_count * sizeof(uint32_t));
        LAUNCH(link_leaf, device, args.leaf_count, &args);
    }
    scratch_release(&work);
    return device_check(device, error);
}

uint32_t octree_packet_count(const Device *device, uint32_t queries) {
    return divide_up(queries, device_is_cuda(device) ? 1 : CPU_PACKET);
}

uint32_t *octree_order_queries(Scratch *scratch, Octree tree, const Vec3 *places, uint32_t count,
                               Vec3 shift) {
    const QueryOrderArgs args = {
        .nodes = tree.nodes,
        .places = places,
        .codes = device_alloc(scratch->device, count * sizeof(uint32_t)),
        .indices = scratch_alloc(scratch, count * sizeof(uint32_t)),
        .shift = shift,
    };
    LAUNCH(encode_query, scratch->device, count, &args);
    sort_pairs32(scratch->device, args.codes, args.indices, count, QUERY_CODE_BITS);
    device_free(scratch->device, args.codes);
    return args.indices;
}
