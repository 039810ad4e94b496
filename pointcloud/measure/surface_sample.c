#include "pointcloud/measure/surface_sample.h"

#include "gpu/kernel.h"
#include "gpu/prefix_sum.h"
#include "gpu/row_sums.h"
#include "gpu/scratch.h"
#include "pointcloud/measure/surface_sample_kernel.h"

const ColumnType SOURCE_COLUMN = {"source", SCALAR_U32, 1};

/* Rounding adds at most a half for each triangle, so the sum stays within 32 bits. */
static const double WEIGHT_OF_A_MESH = 3e9;

KERNEL(surface_sample, sum_sampled_area, SampleArgs)
KERNEL(surface_sample, weigh_element, SampleArgs)
KERNEL(surface_sample, draw_from_surface, SampleArgs)

static void weigh(Scratch *scratch, SampleArgs *args) {
    Device *device = scratch->device;
    if (args->surface.triangle_count > 0) {
        const uint32_t stripes = stripe_count(args->element_count);
        args->stripe_areas = scratch_alloc(scratch, stripes * sizeof(double));
        LAUNCH(sum_sampled_area, device, stripes, args);
        double area;
        sum_rows(device, args->stripe_areas, stripes, 1, &area);
        args->weight_per_area = area > 0.0 ? WEIGHT_OF_A_MESH / area : 0.0;
    }
    args->starts = scratch_alloc(scratch, args->element_count * sizeof *args->starts);
    uint32_t *total = scratch_zeroed(scratch, sizeof *total);
    LAUNCH(weigh_element, device, args->element_count, args);
    prefix_sum(device, args->starts, args->starts, args->element_count, total);
    device_download(device, &args->total_weight, total, sizeof *total);
}

bool sample_surface(Cloud *sample, const Cloud *cloud, const Sampling *sampling, Error *error) {
    Scratch scratch = {.device = cloud->device};
    SampleArgs args = {
        .surface = mesh_view(cloud),
        .normals = cloud_column(cloud, &NORMAL_COLUMN),
        .centre = sampling->centre,
        .radius = sampling->radius,
        .element_count = cloud->triangle_count > 0 ? cloud->triangle_count : cloud->count,
    };
    weigh(&scratch, &args);
    args.sample_count = MIN(sampling->count, args.total_weight);
    const bool has_normals = args.normals || cloud->triangle_count > 0;
    const bool created = cloud_create(sample, cloud->device, args.sample_count, error) &&
                         cloud_add_column(sample, &SOURCE_COLUMN, error) &&
                         (!has_normals || cloud_add_column(sample, &NORMAL_COLUMN, error));
    if (created) {
        sample->origin = cloud->origin;
        sample->cloud_from_sensor = cloud->cloud_from_sensor;
        args.sample_positions = cloud_positions(sample);
        args.sample_normals = cloud_column(sample, &NORMAL_COLUMN);
        args.sources = cloud_column(sample, &SOURCE_COLUMN);
        LAUNCH(draw_from_surface, cloud->device, args.sample_count, &args);
    }
    scratch_release(&scratch);
    return created && device_check(cloud->device, error);
}
