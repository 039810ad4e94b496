#include "gpu/entry.cuh"
#include "pointcloud/measure/triangle_tree_kernel.h"

CUDA_ENTRY(key_triangle, TreeArgs)
CUDA_ENTRY(pack_triangle, TreeArgs)
CUDA_ENTRY(bound_child, TreeArgs)
