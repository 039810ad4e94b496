/* The host's side of a BlockTable. */
#pragma once

#include "gpu/scratch.h"
#include "pointcloud/fusion/block_table.h"

/* Start from {0}. */
typedef struct {
    BlockTable table;
    uint32_t count; /* As of the last blocks_claim. */
} Blocks;

/* Calls `launch`, which queues a kernel that claims blocks, again with a larger table until all fit.
 * `expected` is a guess at how many there will be in all. Waits for the device. */
bool blocks_claim(Blocks *blocks, Device *device, uint32_t expected,
                  void (*launch)(Device *device, BlockTable table, void *context), void *context,
                  Error *error);

/* Their numbers, in the order of their keys. */
uint32_t *blocks_in_order(Scratch *scratch, const Blocks *blocks);

void blocks_free(Blocks *blocks, Device *device);

/* A count rounded up to one of four in each doubling, so that a growing volume finds its arrays in the pool.
 */
uint32_t blocks_roomy(uint32_t count);
