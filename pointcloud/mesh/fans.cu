#include "gpu/entry.cuh"
#include "pointcloud/mesh/fans_kernel.h"

CUDA_ENTRY(count_use, FanArgs)
CUDA_ENTRY(list_use, FanArgs)
CUDA_ENTRY(sort_uses, FanArgs)
CUDA_ENTRY(find_vertex_normal, FanArgs)
