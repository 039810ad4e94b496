#include "pointcloud/fusion/blocks.h"

#include "gpu/kernel.h"
#include "gpu/sort.h"

KERNEL(blocks, rehash_block, BlockTable)
KERNEL(blocks, number_block, OrderArgs)

enum {
    MIN_SLOTS = 1 << 10
};

void blocks_free(Blocks *blocks, Device *device) {
    device_free(device, blocks->table.slots);
    device_free(device, blocks->table.numbers);
    device_free(device, blocks->table.keys);
    device_free(device, blocks->table.count);
    *blocks = (Blocks){0};
}

static bool grow(Blocks *blocks, Device *device, uint32_t wanted, Error *error) {
    uint32_t capacity = MIN_SLOTS;
    while (capacity / 2 < wanted && capacity < MAX_SLOTS) {
        capacity *= 2;
    }
    if (capacity <= blocks->table.capacity) {
        return true;
    }
    Blocks grown = {{.slots = device_alloc(device, capacity * sizeof(BlockKey)),
                     .numbers = device_alloc(device, capacity * sizeof(uint32_t)),
                     .keys = device_alloc(device, capacity * sizeof(BlockKey)),
                     .count = device_alloc(device, sizeof(uint32_t)),
                     .capacity = capacity},
                    blocks->count};
    device_fill(device, grown.table.slots, 0, capacity * sizeof(BlockKey));
    device_upload(device, grown.table.count, &grown.count, sizeof grown.count);
    device_copy(device, grown.table.keys, blocks->table.keys, grown.count * sizeof(BlockKey));
    LAUNCH(rehash_block, device, grown.count, &grown.table);
    if (!device_check(device, error)) {
        blocks_free(&grown, device);
        return false;
    }
    blocks_free(blocks, device);
    *blocks = grown;
    return true;
}

bool blocks_claim(Blocks *blocks, Device *device, uint32_t expected,
                  void (*launch)(Device *device, BlockTable table, void *context), void *context,
                  Error *error) {
    for (;; expected = 2 * blocks->count) {
        if (!grow(blocks, device, MAX(expected, blocks->count), error)) {
            return false;
        }
        launch(device, blocks->table, context);
        uint32_t count;
        device_download(device, &count, blocks->table.count, sizeof count);
        if (!device_check(device, error)) {
            return false;
        }
        blocks->count = count;
        if (count <= blocks->table.capacity / 2) {
            return true;
        }
        if (count > MAX_BLOCKS) {
            return FAIL(error, "the surface needs more than %d blocks of %d voxels; choose a larger voxel",
                        MAX_BLOCKS, BLOCK_VOXELS);
        }
    }
}

uint32_t *blocks_in_order(Scratch *scratch, const Blocks *blocks) {
    const OrderArgs args = {scratch_alloc(scratch, blocks->count * sizeof(BlockKey)),
                            scratch_alloc(scratch, blocks->count * sizeof(uint32_t))};
    device_copy(scratch->device, args.keys, blocks->table.keys, blocks->count * sizeof(BlockKey));
    LAUNCH(number_block, scratch->device, blocks->count, &args);
    sort_pairs64(scratch->device, args.keys, args.numbers, blocks->count, 3 * KEY_AXIS_BITS);
    return args.numbers;
}

uint32_t blocks_roomy(uint32_t count) {
    const uint32_t step = MAX((1U << bit_length(count)) / 8, 1);
    return divide_up(count, step) * step;
}
