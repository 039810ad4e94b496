#include "pointcloud/mesh/neighborhoods.h"

#include "gpu/paced.h"
#include "gpu/prefix_sum.h"
#include "pointcloud/mesh/neighborhoods_kernel.h"
#include "pointcloud/octree/nearest_lists.h"
#include "pointcloud/octree/octree.h"
#include "pointcloud/select.h"

KERNEL(neighborhoods, keep_neighbors, NeighborhoodArgs)
KERNEL(neighborhoods, keep_distinct, NeighborhoodArgs)
KERNEL(neighborhoods, judge_point, NeighborhoodArgs)
KERNEL(neighborhoods, add_between, NeighborhoodArgs)

enum {
    MAX_ADDED_POINTS = 100000000,
};

bool neighborhoods_find(Scratch *scratch, const Cloud *cloud, Neighborhoods *found, Error *error) {
    *found = (Neighborhoods){cloud_positions(cloud), cloud_column(cloud, &NORMAL_COLUMN),
                             scratch_alloc(scratch, (size_t)cloud->count * NEIGHBORHOOD * sizeof(uint32_t))};
    Scratch brief = {.device = cloud->device};
    Octree tree;
    const bool built = octree_build(&brief, cloud, &tree, error);
    if (built) {
        NeighborhoodArgs args = {nearest_lists_start(&brief, tree, NEIGHBORHOOD + 1, NULL), .around = *found};
        while (nearest_lists_next(cloud->device, &args.nearest)) {
            LAUNCH(keep_neighbors, cloud->device, args.nearest.size, &args);
        }
    }
    scratch_release(&brief);
    return built && device_check(cloud->device, error);
}

bool cloud_distinct_points(Cloud *distinct, const Cloud *cloud, Error *error) {
    Scratch scratch = {.device = cloud->device};
    NeighborhoodArgs args = {.keep = scratch_zeroed(&scratch, cloud->count)};
    *distinct = (Cloud){0};
    bool selected = octree_build(&scratch, cloud, &args.nearest.tree, error);
    if (selected) {
        LAUNCH(keep_distinct, cloud->device, args.nearest.tree.node_count, &args);
        uint32_t count;
        const uint32_t *indices = mask_indices(&scratch, args.keep, cloud->count, &count);
        selected = cloud_gather(distinct, cloud, indices, count, error);
    }
    scratch_release(&scratch);
    return selected;
}

bool cloud_drop_strays(Cloud *cloud, uint32_t neighbors, double spacing, Error *error) {
    Scratch scratch = {.device = cloud->device};
    Octree tree;
    bool dropped = octree_build(&scratch, cloud, &tree, error);
    if (dropped) {
        NeighborhoodArgs args = {.nearest = nearest_lists_start(&scratch, tree, neighbors + 1, NULL),
                                 .usual_radius = (float)(spacing * sqrt(neighbors / PI))};
        args.keep = scratch_zeroed(&scratch, cloud->count);
        while (nearest_lists_next(cloud->device, &args.nearest)) {
            LAUNCH(judge_point, cloud->device, args.nearest.size, &args);
        }
        dropped = cloud_keep(cloud, args.keep, error);
    }
    scratch_release(&scratch);
    return dropped;
}

static bool write_additions(Scratch *scratch, Cloud *added, const Cloud *cloud, NeighborhoodArgs *args,
                            uint32_t count, Error *error) {
    Device *device = cloud->device;
    args->sources = scratch_alloc(scratch, count * sizeof(uint32_t));
    args->new_positions = scratch_alloc(scratch, count * sizeof(Vec3));
    args->new_normals = scratch_alloc(scratch, count * sizeof(Vec3));
    prefix_sum(device, args->starts, args->starts, cloud->count, NULL);
    LAUNCH_PACED(add_between, device, count ? cloud->count : 0, args);
    if (!cloud_gather(added, cloud, args->sources, count, error)) {
        return false;
    }
    device_copy(device, cloud_positions(added), args->new_positions, count * sizeof(Vec3));
    device_copy(device, cloud_column(added, &NORMAL_COLUMN), args->new_normals, count * sizeof(Vec3));
    return device_check(device, error);
}

bool cloud_fill_between(Cloud *added, const Cloud *cloud, Neighborhoods around, double step, Error *error) {
    Scratch scratch = {.device = cloud->device};
    NeighborhoodArgs args = {.around = around, .step = (float)step};
    args.starts = scratch_alloc(&scratch, cloud->count * sizeof(uint32_t));
    args.total = scratch_zeroed(&scratch, sizeof(uint64_t));
    LAUNCH_PACED(add_between, cloud->device, cloud->count, &args);
    uint64_t total;
    device_download(cloud->device, &total, args.total, sizeof total);
    const bool filled =
        total <= MAX_ADDED_POINTS
            ? write_additions(&scratch, added, cloud, &args, (uint32_t)total, error)
            : FAIL(error, "the surface fills more than %d voxels; choose a larger voxel", MAX_ADDED_POINTS);
    scratch_release(&scratch);
    return filled;
}
