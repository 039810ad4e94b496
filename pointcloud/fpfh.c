#include "pointcloud/fpfh.h"

#include "gpu/paced.h"
#include "pointcloud/fpfh_kernel.h"
#include "pointcloud/octree/octree.h"

const ColumnType FPFH_COLUMN = {"fpfh", SCALAR_F32, FPFH_BINS};

KERNEL(fpfh, prepare_slot, FpfhArgs)
KERNEL(fpfh, count_angles, FpfhArgs)
KERNEL(fpfh, weigh_neighbors, FpfhArgs)

static void compute_features(Scratch *scratch, FpfhArgs *args) {
    Device *device = scratch->device;
    const uint32_t count = args->tree.count;
    args->normals = scratch_alloc(scratch, count * sizeof *args->normals);
    args->histograms = scratch_alloc(scratch, count * sizeof *args->histograms);
    LAUNCH(prepare_slot, device, count, args);
    LAUNCH_PACED(count_angles, device, count, args);
    LAUNCH_PACED(weigh_neighbors, device, count, args);
}

bool cloud_compute_fpfh(Cloud *cloud, double radius, Error *error) {
    FpfhArgs args = {.cloud_normals = cloud_column(cloud, &NORMAL_COLUMN), .radius = radius_of(radius)};
    if (!args.cloud_normals) {
        return FAIL(error, "features need normals, and this cloud has none; estimate them first");
    }
    Scratch scratch = {.device = cloud->device};
    if (octree_build(&scratch, cloud, &args.tree, error)) {
        args.features = cloud_add_column(cloud, &FPFH_COLUMN, error);
    }
    if (args.features) {
        const uint8_t nan_byte = 0xFF;
        device_fill(cloud->device, args.features, nan_byte, cloud->count * column_bytes(&FPFH_COLUMN));
        compute_features(&scratch, &args);
    }
    scratch_release(&scratch);
    return args.features && device_check(cloud->device, error);
}
