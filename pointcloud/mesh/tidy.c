#include "pointcloud/mesh/tidy.h"

#include "gpu/paced.h"
#include "pointcloud/filled.h"
#include "pointcloud/mesh/fans.h"
#include "pointcloud/mesh/tidy_kernel.h"
#include "pointcloud/select.h"

KERNEL(tidy, drop_pinched, TidyArgs)
KERNEL(tidy, start_piece, TidyArgs)
KERNEL(tidy, join_piece, TidyArgs)
KERNEL(tidy, weigh_piece, TidyArgs)
KERNEL(tidy, find_largest, TidyArgs)
KERNEL(tidy, drop_pieces, TidyArgs)
KERNEL(tidy, mark_shell, TidyArgs)
KERNEL(tidy, cross_shells, TidyArgs)

/* The sign of a shell's volume is found from coordinates that are rounded to these. */
static const double STEPS_PER_VOXEL = 16.0;

/* Dropping a vertex may pinch its neighbours in turn. */
static void unpinch(Device *device, TidyArgs *args, uint32_t vertices) {
    for (TidyCounters counters = {.changes = 1}; counters.changes;) {
        uint8_t *spare = args->was_kept;
        args->was_kept = args->keep;
        args->keep = spare;
        device_fill(device, args->counters, 0, sizeof counters);
        LAUNCH(drop_pinched, device, vertices, args);
        device_download(device, &counters, args->counters, sizeof counters);
    }
}

static void drop_inner_shells(Scratch *scratch, TidyArgs *args, const Cloud *mesh) {
    LAUNCH(mark_shell, mesh->device, mesh->count, args);
    args->shells = mask_indices(scratch, args->was_kept, mesh->count, &args->shell_count);
    args->shell_count = MIN(args->shell_count, MAX_SHELLS);
    if (args->shell_count > 1) {
        LAUNCH_PACED(cross_shells, mesh->device, mesh->triangle_count, args);
        LAUNCH(drop_pieces, mesh->device, mesh->count, args);
    }
}

bool mesh_tidy(Cloud *mesh, double voxel, bool is_closed, Error *error) {
    Device *device = mesh->device;
    Scratch scratch = {.device = device};
    TidyArgs args = {.fans.corners = (uint32_t *)mesh->triangles,
                     .positions = cloud_positions(mesh),
                     .filled = cloud_column(mesh, &FILLED_COLUMN),
                     .is_closed = is_closed,
                     .steps_per_unit = (float)(STEPS_PER_VOXEL / voxel)};
    args.was_kept = scratch_alloc(&scratch, mesh->count);
    args.keep = scratch_alloc(&scratch, mesh->count);
    args.parents = scratch_alloc(&scratch, mesh->count * sizeof(uint32_t));
    args.pieces = scratch_zeroed(&scratch, mesh->count * sizeof(Piece));
    args.counters = scratch_zeroed(&scratch, sizeof(TidyCounters));
    device_fill(device, args.keep, true, mesh->count);
    if (!is_closed) {
        args.fans = fans_build(&scratch, mesh);
        unpinch(device, &args, mesh->count);
    }
    LAUNCH(start_piece, device, mesh->count, &args);
    LAUNCH(join_piece, device, mesh->triangle_count, &args);
    LAUNCH(weigh_piece, device, mesh->triangle_count, &args);
    LAUNCH(find_largest, device, mesh->count, &args);
    LAUNCH(drop_pieces, device, mesh->count, &args);
    if (is_closed) {
        drop_inner_shells(&scratch, &args, mesh);
    }
    const bool tidied = device_check(device, error) && cloud_keep(mesh, args.keep, error);
    scratch_release(&scratch);
    return tidied;
}
