#include "pointcloud/cluster.h"

#include "gpu/paced.h"
#include "pointcloud/cluster_kernel.h"

KERNEL(cluster, seed_cluster, ClusterArgs)
KERNEL(cluster, link_cluster, ClusterArgs)

bool cloud_cluster(Cloud *cloud, const ClusterSettings *settings, Clusters *clusters, Error *error) {
    Device *device = cloud->device;
    Scratch scratch = {.device = device};
    ClusterArgs args = {.tolerance = radius_of(settings->tolerance)};
    *clusters = (Clusters){0};
    bool done = octree_build(&scratch, cloud, &args.tree, error);
    if (done) {
        const uint32_t count = args.tree.count;
        args.parents = scratch_alloc(&scratch, count * sizeof(uint32_t));
        device_fill(device, args.parents, UINT8_MAX, count * sizeof(uint32_t));
        args.is_one_set = scratch_alloc(&scratch, args.tree.node_count);
        LAUNCH(seed_cluster, device, args.tree.node_count, &args);
        LAUNCH_PACED(link_cluster, device, count, &args);
        done = label_sets(cloud, args.tree, args.parents, settings->limits, clusters, error);
    }
    scratch_release(&scratch);
    return done;
}
