#include "pointcloud/fusion/cells.h"

#include "gpu/kernel.h"
#include "pointcloud/fusion/cells_kernel.h"

SPAN_KERNEL(cells, mark_point, CellArgs, mark_points)
KERNEL(cells, lay_out_block, CellArgs)
KERNEL(cells, move_cells, CellArgs)
KERNEL(cells, add_point, CellArgs)

enum {
    USUAL_POINTS_PER_BLOCK = 32, /* On the low side, at the default voxel. */
    MAX_CELLS = 200000000,
};

static void launch_marking(Device *device, BlockTable table, void *context) {
    CellArgs *args = context;
    const size_t bytes = (size_t)table.capacity * FACINGS * sizeof *args->marks;
    device_free(device, args->marks);
    args->table = table;
    args->marks = device_alloc(device, bytes);
    device_fill(device, args->marks, 0, bytes);
    device_fill(device, args->off_grid, 0, sizeof *args->off_grid);
    LAUNCH(mark_point, device, args->point_count, args);
}

static bool add_marked(CellStore *cells, Device *device, CellArgs *args, Error *error) {
    args->layout = device_alloc(device, blocks_roomy(cells->blocks.count) * sizeof(CellBlock));
    LAUNCH(lay_out_block, device, args->table.capacity, args);
    uint32_t count;
    device_download(device, &count, args->cell_count, sizeof count);
    bool added = count <= MAX_CELLS ||
                 FAIL(error, "the surface fills more than %d voxels; choose a larger voxel", MAX_CELLS);
    if (added) {
        args->sums = device_alloc(device, blocks_roomy(count) * sizeof(CellSums));
        device_fill(device, args->sums, 0, count * sizeof(CellSums));
        LAUNCH(move_cells, device, BLOCK_ROWS * cells->block_count, args);
        LAUNCH(add_point, device, args->point_count, args);
        added = device_check(device, error);
    }
    device_free(device, added ? cells->layout : args->layout);
    device_free(device, added ? cells->sums : args->sums);
    if (added) {
        *cells = (CellStore){cells->blocks, args->layout, args->sums, cells->blocks.count, count};
    }
    return added;
}

bool cells_add(CellStore *cells, const Cloud *view, const Placement *placement, uint32_t *off_grid,
               Error *error) {
    Device *device = view->device;
    Scratch scratch = {.device = device};
    const Pose pose = placement->anchored_from_stored;
    const Vec3 pivot = vec3d_narrow(pose_inverse(pose).translation);
    CellArgs args = {
        .positions = cloud_positions(view),
        .normals = cloud_column(view, &NORMAL_COLUMN),
        .sigmas = placement->usual_sigma > 0.0f ? cloud_column(view, &SIGMA_COLUMN) : NULL,
        .colors = cloud_column(view, &COLOR_COLUMN),
        .cells = scratch_alloc(&scratch, view->count * sizeof(uint32_t)),
        .old_layout = cells->layout,
        .old_sums = cells->sums,
        .rotation = mat3d_narrow(pose.rotation),
        .pivot = pivot,
        .shift = vec3d_narrow(vec3d_scale(pose_apply(pose, vec3_widen(pivot)), 1.0 / placement->voxel)),
        .voxels_per_unit = (float)(1.0 / placement->voxel),
        .usual_sigma = placement->usual_sigma,
        .old_block_count = cells->block_count,
        .point_count = view->count,
    };
    args.off_grid = scratch_alloc(&scratch, sizeof *off_grid);
    args.cell_count = scratch_zeroed(&scratch, sizeof(uint32_t));
    bool added = blocks_claim(&cells->blocks, device, view->count / USUAL_POINTS_PER_BLOCK, launch_marking,
                              &args, error);
    device_download(device, off_grid, args.off_grid, sizeof *off_grid);
    added = added && add_marked(cells, device, &args, error);
    device_free(device, args.marks);
    scratch_release(&scratch);
    return added;
}

void cells_free(CellStore *cells, Device *device) {
    blocks_free(&cells->blocks, device);
    device_free(device, cells->layout);
    device_free(device, cells->sums);
    *cells = (CellStore){0};
}
