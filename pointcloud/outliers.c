#include "pointcloud/outliers.h"

#include "gpu/paced.h"
#include "gpu/row_sums.h"
#include "pointcloud/octree/nearest_lists.h"
#include "pointcloud/octree/octree.h"
#include "pointcloud/outliers_kernel.h"
#include "pointcloud/select.h"

KERNEL(outliers, mark_crowded, CrowdArgs)
KERNEL(outliers, measure_spacing, SpacingArgs)
KERNEL(outliers, sum_spacings, SpacingArgs)
KERNEL(outliers, mark_close, SpacingArgs)

/* The first pass finds the mean and the second the variance about it, which cannot come out negative. */
static double spacing_limit(Scratch *scratch, SpacingArgs args, double deviations) {
    const uint32_t count = args.nearest.tree.count;
    const uint32_t stripes = stripe_count(count);
    double totals[2];
    args.sums = scratch_alloc(scratch, stripes * sizeof totals);
    for (int pass = 0; pass < 2; pass++) {
        LAUNCH(sum_spacings, scratch->device, stripes, &args);
        sum_rows(scratch->device, args.sums, stripes, COUNT_OF(totals), totals);
        args.center += totals[0] / count;
    }
    return args.center + deviations * sqrt(totals[1] / (count - 1));
}

static const uint8_t *mark_by_spacing(Scratch *scratch, const Cloud *cloud, Octree tree, uint32_t neighbors,
                                      double deviations) {
    if (tree.count < 2) {
        return cloud_finite_mask(scratch, cloud);
    }
    SpacingArgs args = {
        .nearest = nearest_lists_start(scratch, tree, neighbors + 1, NULL),
        .spacings = scratch_alloc(scratch, tree.count * sizeof(float)),
        .keep = scratch_zeroed(scratch, cloud->count),
    };
    while (nearest_lists_next(cloud->device, &args.nearest)) {
        LAUNCH(measure_spacing, cloud->device, args.nearest.size, &args);
    }
    args.limit = spacing_limit(scratch, args, deviations);
    LAUNCH(mark_close, cloud->device, tree.count, &args);
    return args.keep;
}

bool cloud_remove_statistical_outliers(Cloud *cloud, uint32_t neighbors, double deviations, Error *error) {
    Scratch scratch = {.device = cloud->device};
    Octree tree;
    const bool done = octree_build(&scratch, cloud, &tree, error) &&
                      cloud_keep(cloud, mark_by_spacing(&scratch, cloud, tree, neighbors, deviations), error);
    scratch_release(&scratch);
    return done;
}

bool cloud_remove_radius_outliers(Cloud *cloud, double radius, uint32_t min_neighbors, Error *error) {
    Scratch scratch = {.device = cloud->device};
    CrowdArgs args = {
        .keep = scratch_zeroed(&scratch, cloud->count),
        .radius = radius_of(radius),
        .min_neighbors = min_neighbors,
    };
    bool done = octree_build(&scratch, cloud, &args.tree, error);
    if (done) {
        LAUNCH_PACED(mark_crowded, cloud->device, args.tree.count, &args);
        done = cloud_keep(cloud, args.keep, error);
    }
    scratch_release(&scratch);
    return done;
}
