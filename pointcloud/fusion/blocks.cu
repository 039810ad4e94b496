#include "gpu/entry.cuh"
#include "pointcloud/fusion/block_table.h"

CUDA_ENTRY(rehash_block, BlockTable)
CUDA_ENTRY(number_block, OrderArgs)
