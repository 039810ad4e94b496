#include "pointcloud/octree/nearest_lists.h"

#include "gpu/paced.h"
#include "pointcloud/octree/octree.h"

PORTABLE void list_packets(const NearestLists *nearest, uint32_t begin, uint32_t end) {
    for (; begin < end; begin += PACKET) {
        list_packet(nearest, begin, MIN(end - begin, PACKET), nearest->wanted);
    }
}

KERNEL(nearest_lists, list_nearest, NearestLists)
SPAN_KERNEL(nearest_lists, list_up_to_64, NearestLists, list_packets)
GPU_KERNEL(nearest_lists, list_up_to_32, NearestLists)
GPU_KERNEL(nearest_lists, list_up_to_16, NearestLists)
GPU_KERNEL(nearest_lists, list_up_to_8, NearestLists)
GPU_KERNEL(nearest_lists, list_up_to_1, NearestLists)

/* The GPU keeps a short list in registers, so it has a kernel for each of a few lengths. */
static void launch_batch(Device *device, const NearestLists *nearest) {
    if (nearest->wanted > MAX_PACKET_NEIGHBORS) {
        LAUNCH_PACED(list_nearest, device, nearest->size, nearest);
    } else if (nearest->wanted > 32 || !device_is_cuda(device)) {
        LAUNCH_PACED(list_up_to_64, device, nearest->size, nearest);
    } else if (nearest->wanted > 16) {
        LAUNCH_PACED(list_up_to_32, device, nearest->size, nearest);
    } else if (nearest->wanted > 8) {
        LAUNCH_PACED(list_up_to_16, device, nearest->size, nearest);
    } else if (nearest->wanted > 1) {
        LAUNCH_PACED(list_up_to_8, device, nearest->size, nearest);
    } else {
        LAUNCH_PACED(list_up_to_1, device, nearest->size, nearest);
    }
}

/* Enough lists to fill the device, in bounded memory. A GPU idles while a batch's last strays finish, and
 * they take longer in a denser cloud. So there the batches grow, to three neighbours for each point. */
static uint32_t batch_size(const Device *device, uint32_t wanted, uint32_t points) {
    const uint32_t most_lists = 1 << 13; /* For each processor, as are these. */
    const uint32_t most_neighbors = 1 << 18;
    const uint32_t points_per_list = divide_up(MAX(wanted, 1), 3);
    const uint32_t filling =
        (uint32_t)device_info(device)->processors * CLAMP(most_neighbors / MAX(wanted, 1), 1, most_lists);
    return device_is_cuda(device) ? MAX(filling, points / MAX(points_per_list, 8)) : filling;
}

NearestLists nearest_lists_start(Scratch *scratch, Octree tree, uint32_t wanted, const Queries *queries) {
    NearestLists nearest = {
        .tree = tree,
        .queries = queries ? *queries : (Queries){.count = tree.count},
        .wanted = MIN(wanted, tree.count),
    };
    nearest.capacity = MIN(batch_size(scratch->device, nearest.wanted, tree.count), nearest.queries.count);
    nearest.lists = scratch_alloc(scratch, sizeof(Neighbor) * nearest.wanted * nearest.capacity);
    return nearest;
}

bool nearest_lists_next(Device *device, NearestLists *nearest) {
    nearest->first += nearest->size;
    nearest->size = nearest->wanted > 0 ? MIN(nearest->capacity, nearest->queries.count - nearest->first) : 0;
    launch_batch(device, nearest);
    return nearest->size > 0;
}
