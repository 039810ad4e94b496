#define WIDE_KERNELS
#include "pointcloud/fusion/fill.h"

#include "gpu/paced.h"
#include "pointcloud/fusion/contour.h"
#include "pointcloud/fusion/fill_kernel.h"
#include "pointcloud/mesh/fans.h"
#include "pointcloud/octree/octree.h"

KERNEL(fill, find_dipole, FillArgs)
KERNEL(fill, sum_poles, FillArgs)
KERNEL(fill, want_blocks, FillArgs)
KERNEL(fill, claim_wanted, FillArgs)
KERNEL(fill, clear_signs, FillArgs)
KERNEL(fill, fill_nodes, FillArgs)

static bool prepare_winding(Scratch *scratch, const DistanceField *field, FillArgs *args, Error *error) {
    Device *device = scratch->device;
    const ContourSettings in_voxels = {.voxel = 1.0, .with_triangles = true};
    Cloud measured = {0};
    Winding *winding = &args->winding;
    const bool prepared = field_contour(field, device, &in_voxels, &measured, error) &&
                          octree_build(scratch, &measured, &winding->tree, error);
    if (prepared) {
        Scratch brief = {.device = device};
        winding->dipoles = scratch_alloc(scratch, winding->tree.count * sizeof(Vec3));
        winding->poles = scratch_alloc(scratch, winding->tree.node_count * sizeof(Pole));
        args->fans = fans_build(&brief, &measured);
        args->positions = cloud_positions(&measured);
        args->meetings = scratch_zeroed(&brief, winding->tree.node_count * sizeof(uint32_t));
        LAUNCH(find_dipole, device, winding->tree.count, args);
        LAUNCH(sum_poles, device, winding->tree.node_count, args);
        scratch_release(&brief);
    }
    cloud_free(&measured);
    return prepared;
}

static void launch_wanting(Device *device, BlockTable table, void *context) {
    FillArgs *args = context;
    args->wanted = table;
    LAUNCH(want_blocks, device, 8 * args->frontier_count, args);
}

static void launch_claims(Device *device, BlockTable table, void *context) {
    FillArgs *args = context;
    args->field.table = table;
    LAUNCH(claim_wanted, device, args->wanted_count, args);
}

static void *enlarge(Device *device, void *old, size_t used_bytes, size_t bytes) {
    void *larger = device_alloc(device, bytes);
    device_copy(device, larger, old, used_bytes);
    device_free(device, old);
    return larger;
}

static bool fill_wanted(DistanceField *field, Device *device, FillArgs *args, Error *error) {
    args->old_count = field->blocks.count;
    if (!blocks_claim(&field->blocks, device, args->old_count + args->wanted_count, launch_claims, args,
                      error)) {
        return false;
    }
    if (field->blocks.count > field->room) {
        const size_t block_bytes = BLOCK_VOXELS * sizeof(FieldNode);
        field->room = blocks_roomy(field->blocks.count);
        field->nodes =
            enlarge(device, field->nodes, args->old_count * block_bytes, field->room * block_bytes);
        field->signs =
            enlarge(device, field->signs, args->old_count * sizeof(Signs), field->room * sizeof(Signs));
    }
    args->field = field_nodes(field);
    LAUNCH(clear_signs, device, args->wanted_count, args);
    LAUNCH_PACED(fill_nodes, device, field_items(device, args->wanted_count), args);
    return device_check(device, error);
}

bool field_fill_holes(DistanceField *field, Device *device, Error *error) {
    Scratch scratch = {.device = device};
    FillArgs args = {.field = field_nodes(field),
                     .frontier = field->blocks.table.keys,
                     .frontier_count = field->blocks.count};
    bool filled = prepare_winding(&scratch, field, &args, error);
    Blocks frontier = {0};
    while (filled && args.frontier_count > 0) {
        Blocks wanted = {0};
        filled = blocks_claim(&wanted, device, 2 * frontier.count, launch_wanting, &args, error);
        args.wanted_count = wanted.count;
        filled = filled && fill_wanted(field, device, &args, error);
        blocks_free(&frontier, device);
        frontier = wanted;
        args.frontier = frontier.table.keys;
        args.frontier_count = frontier.count;
    }
    blocks_free(&frontier, device);
    scratch_release(&scratch);
    return filled;
}
