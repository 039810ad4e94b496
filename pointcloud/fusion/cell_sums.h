/* The records of a CellStore. Only cells that have points take room. */
#pragma once

#include "pointcloud/fusion/block_table.h"

enum {
    FACINGS = 6, /* The axis that a normal is nearest to, and its sign. */
    BLOCK_ROWS = 16,
    OFFSET_STEPS = 4096,
    NORMAL_STEPS = 4096,
    WEIGHT_BITS = 38,
};

/* Integers, so that the order of adding does not matter. They hold 16 million points in one cell. */
typedef struct __attribute__((aligned(16))) {
    uint64_t weight_count; /* The weights in the low WEIGHT_BITS, and the points above. */
    uint64_t offset[3];    /* Weighted, from the voxel's corner. */
    uint64_t normal[3];    /* Weighted, in two's complement. */
    uint64_t red_green, blue_count;
    uint32_t lock; /* For the CPU, where one lock is cheaper than nine atomic additions. */
    uint32_t unused;
} CellSums;
ASSERT_SIZE(CellSums, 80);

typedef struct {
    uint64_t masks[FACINGS];
    uint32_t first; /* Its sums lie together, by facing and then by voxel. */
    uint32_t count;
} CellBlock;
ASSERT_SIZE(CellBlock, 56);

/* For a kernel whose items are the rows of blocks: the four voxels of one. */
PORTABLE uint64_t row_mask(uint32_t item) {
    return 0xFULL << BLOCK_SIDE * (item % BLOCK_ROWS);
}
