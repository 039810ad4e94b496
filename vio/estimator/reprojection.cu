#include "gpu/entry.cuh"
#include "vio/estimator/products_kernel.h"

CUDA_BLOCK_ENTRY(reproject_group, ReprojectionArgs, ReprojectionShared)
CUDA_ENTRY(sum_parts, SumPartsArgs)
