#include "gpu/entry.cuh"
#include "pointcloud/mesh/crossings_kernel.h"

CUDA_ENTRY(find_crossing, CrossingArgs)
