#include "gpu/entry.cuh"
#include "pointcloud/measure/deviations_kernel.h"

CUDA_ENTRY(sum_deviations, DeviationArgs)
CUDA_ENTRY(find_rank, DeviationArgs)
CUDA_ENTRY(count_below, DeviationArgs)
CUDA_ENTRY(paint_deviation, DeviationArgs)
