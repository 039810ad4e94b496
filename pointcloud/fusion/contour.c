#include "pointcloud/fusion/contour.h"

#include "gpu/kernel.h"
#include "gpu/prefix_sum.h"
#include "pointcloud/filled.h"
#include "pointcloud/fusion/contour_kernel.h"

KERNEL(contour, count_contour, ContourArgs)
KERNEL(contour, write_vertices, ContourArgs)
KERNEL(contour, write_triangles, ContourArgs)

/* Farther from zero than so many voxels, float32 is too coarse, and the cloud gets an origin. */
static const double MAX_VOXELS_FROM_ZERO = 32768.0;

static uint32_t sum_counts(Device *device, uint32_t *counts, uint32_t blocks) {
    uint32_t total;
    prefix_sum(device, counts, counts, blocks, counts ? counts + blocks : NULL);
    device_download(device, &total, counts ? counts + blocks : NULL, sizeof total);
    return total;
}

static bool add_columns(Cloud *cloud, const ContourSettings *settings, uint32_t triangles, Error *error) {
    return (settings->with_triangles ? cloud_add_triangles(cloud, triangles, error) != NULL
                                     : cloud_add_column(cloud, &NORMAL_COLUMN, error) != NULL) &&
           (!settings->with_color || cloud_add_column(cloud, &COLOR_COLUMN, error)) &&
           (!settings->with_filled || cloud_add_column(cloud, &FILLED_COLUMN, error));
}

bool field_contour(const DistanceField *field, Device *device, const ContourSettings *settings, Cloud *cloud,
                   Error *error) {
    Scratch scratch = {.device = device};
    const uint32_t blocks = field->blocks.count;
    const Vec3d true_anchor = vec3d_scale(settings->anchor, blocks ? 1.0 / settings->voxel : 0.0);
    const Vec3d origin = vec3d_length(true_anchor) > MAX_VOXELS_FROM_ZERO ? settings->anchor : vec3d(0, 0, 0);
    ContourArgs args = {.field = field_nodes(field),
                        .anchor = vec3d_sub(settings->anchor, origin),
                        .voxel = settings->voxel,
                        .true_anchor = vec3d_narrow(true_anchor)};
    args.order = blocks_in_order(&scratch, &field->blocks);
    args.crossings = scratch_alloc(&scratch, field->room * sizeof(Crossings));
    args.vertex_starts = scratch_alloc(&scratch, (field->room + 1) * sizeof(uint32_t));
    args.triangle_starts = scratch_alloc(&scratch, (field->room + 1) * sizeof(uint32_t));
    if (settings->with_triangles) {
        CubeCase cases[CUBE_CASES];
        cube_cases_build(cases);
        args.cases = scratch_upload(&scratch, cases, sizeof cases);
    }
    LAUNCH(count_contour, device, blocks, &args);
    const uint32_t vertices = sum_counts(device, args.vertex_starts, blocks);
    const uint32_t triangles = args.cases ? sum_counts(device, args.triangle_starts, blocks) : 0;
    bool made =
        cloud_create(cloud, device, vertices, error) && add_columns(cloud, settings, triangles, error);
    if (made) {
        cloud->origin = origin;
        args.positions = cloud_positions(cloud);
        args.normals = cloud_column(cloud, &NORMAL_COLUMN);
        args.colors = cloud_column(cloud, &COLOR_COLUMN);
        args.filled = cloud_column(cloud, &FILLED_COLUMN);
        args.corners = (uint32_t *)cloud->triangles;
        LAUNCH(write_vertices, device, 3 * blocks, &args);
        LAUNCH(write_triangles, device, triangles ? blocks : 0, &args);
        made = device_check(device, error);
    }
    scratch_release(&scratch);
    if (!made) {
        cloud_free(cloud);
    }
    return made;
}
