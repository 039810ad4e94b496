#include "gpu/entry.cuh"
#include "pointcloud/measure/shared_edges_kernel.h"

CUDA_ENTRY(claim_place, EdgeArgs)
CUDA_ENTRY(merge_vertex, EdgeArgs)
CUDA_ENTRY(name_sides, EdgeArgs)
