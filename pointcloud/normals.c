#include "pointcloud/normals.h"

#include "gpu/paced.h"
#include "pointcloud/normals_kernel.h"
#include "pointcloud/octree/nearest_lists.h"

KERNEL(normals, sum_node, NormalArgs)
KERNEL(normals, scatter_in_ball, NormalArgs)
KERNEL(normals, scatter_of_nearest, NormalArgs)
KERNEL(normals, scatter_in_window, NormalArgs)
KERNEL(normals, fit_normal, NormalArgs)
KERNEL(normals, count_unfitted, NormalArgs)

enum {
    NAN_BYTE = 0xFF
};

static void scatter_by_radius(Scratch *scratch, NormalArgs *args, double radius) {
    Device *device = scratch->device;
    args->radius = radius_of(radius);
    args->node_moments = scratch_alloc(scratch, args->tree.node_count * sizeof(NodeMoments));
    args->meetings = scratch_zeroed(scratch, args->tree.node_count * sizeof(uint32_t));
    LAUNCH(sum_node, device, args->tree.node_count, args);
    const uint32_t packets = octree_packet_count(device, args->tree.count);
    LAUNCH_PACED(scatter_in_ball, device, packets, args);
}

static void scatter_by_count(Scratch *scratch, NormalArgs *args, uint32_t neighbors) {
    args->nearest = nearest_lists_start(scratch, args->tree, neighbors, NULL);
    while (nearest_lists_next(scratch->device, &args->nearest)) {
        LAUNCH(scatter_of_nearest, scratch->device, args->nearest.size, args);
    }
}

static void scatter_by_window(const Cloud *cloud, NormalArgs *args, uint32_t window) {
    args->width = (int32_t)cloud->width;
    args->height = (int32_t)cloud->height;
    args->half_window = (int32_t)window / 2;
    LAUNCH_PACED(scatter_in_window, cloud->device, cloud->count, args);
}

bool cloud_estimate_normals_with(Cloud *cloud, Octree tree, const NormalSettings *settings,
                                 uint32_t *unfitted, Error *error) {
    Device *device = cloud->device;
    NormalArgs args = {
        .positions = cloud_positions(cloud),
        .normals = cloud_add_column(cloud, &NORMAL_COLUMN, error),
        .tree = tree,
        .viewpoint = vec3d_narrow(vec3d_sub(settings->viewpoint, cloud->origin)),
    };
    args.curvatures = args.normals ? cloud_add_column(cloud, &CURVATURE_COLUMN, error) : NULL;
    if (!args.curvatures) {
        return false;
    }
    Scratch scratch = {.device = device};
    args.products = scratch_zeroed(&scratch, cloud->count * sizeof(Vec3));
    device_fill(device, args.normals, NAN_BYTE, cloud->count * sizeof(Vec3));
    if (settings->window) {
        scatter_by_window(cloud, &args, settings->window);
    } else if (settings->neighbors) {
        scatter_by_count(&scratch, &args, settings->neighbors);
    } else {
        scatter_by_radius(&scratch, &args, settings->radius);
    }
    args.unfitted = scratch_zeroed(&scratch, sizeof *unfitted);
    LAUNCH(fit_normal, device, cloud->count, &args);
    LAUNCH(count_unfitted, device, cloud->count, &args);
    device_download(device, unfitted, args.unfitted, sizeof *unfitted);
    scratch_release(&scratch);
    return device_check(device, error);
}

bool cloud_estimate_normals(Cloud *cloud, const NormalSettings *settings, uint32_t *unfitted, Error *error) {
    if (settings->window && cloud->height < 2) {
        return FAIL(error,
                    "a window needs an organised cloud, and this one has no pixel grid; use a radius or a "
                    "number of neighbours");
    }
    Scratch scratch = {.device = cloud->device};
    Octree tree = {0};
    const bool estimated = (settings->window || octree_build(&scratch, cloud, &tree, error)) &&
                           cloud_estimate_normals_with(cloud, tree, settings, unfitted, error);
    scratch_release(&scratch);
    return estimated;
}
