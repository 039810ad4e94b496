#define WIDE_KERNELS
#include "pointcloud/fusion/field.h"

#include "gpu/paced.h"
#include "pointcloud/fusion/field_kernel.h"
#include "pointcloud/octree/octree.h"

KERNEL(field, average_cells, FieldArgs)
KERNEL(field, claim_nodes, FieldArgs)
KERNEL(field, find_run, FieldArgs)
KERNEL(field, compute_nodes, FieldArgs)

enum {
    NODE_BLOCKS_PER_CELL_BLOCK = 3, /* A sheet has two, and more at its borders. */
};

FieldNodes field_nodes(const DistanceField *field) {
    return (FieldNodes){field->blocks.table, field->nodes, field->signs};
}

uint32_t field_items(const Device *device, uint32_t blocks) {
    return blocks * (BLOCK_VOXELS / (device_is_cuda(device) ? 1 : CPU_NODE_LANES));
}

void field_free(DistanceField *field, Device *device) {
    blocks_free(&field->blocks, device);
    device_free(device, field->nodes);
    device_free(device, field->signs);
    *field = (DistanceField){0};
}

static void launch_claims(Device *device, BlockTable table, void *context) {
    FieldArgs *args = context;
    args->field.table = table;
    LAUNCH(claim_nodes, device, 8 * args->cell_block_count, args);
}

bool field_compute(DistanceField *field, Device *device, const CellStore *cells, Error *error) {
    Scratch scratch = {.device = device};
    FieldArgs args = {.cell_table = cells->blocks.table,
                      .layout = cells->layout,
                      .sums = cells->sums,
                      .surfels = scratch_alloc(&scratch, blocks_roomy(cells->count) * sizeof(Surfel)),
                      .cell_block_count = cells->block_count};
    LAUNCH(average_cells, device, BLOCK_ROWS * cells->block_count, &args);
    bool computed = blocks_claim(&field->blocks, device, NODE_BLOCKS_PER_CELL_BLOCK * cells->block_count,
                                 launch_claims, &args, error);
    if (computed) {
        const uint32_t count = field->blocks.count;
        field->room = blocks_roomy(count);
        field->nodes = device_alloc(device, (size_t)field->room * BLOCK_VOXELS * sizeof(FieldNode));
        field->signs = device_alloc(device, field->room * sizeof(Signs));
        device_fill(device, field->signs, 0, field->room * sizeof(Signs));
        args.field = field_nodes(field);
        args.runs = scratch_alloc(&scratch, (size_t)field->room * 8 * sizeof(SurfelRun));
        args.run_counts = scratch_alloc(&scratch, (size_t)field->room * 8 * sizeof(uint16_t));
        LAUNCH(find_run, device, 8 * count, &args);
        LAUNCH_PACED(compute_nodes, device, field_items(device, count), &args);
        computed = device_check(device, error);
    }
    scratch_release(&scratch);
    if (!computed) {
        field_free(field, device);
    }
    return computed;
}
