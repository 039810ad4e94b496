#include "gpu/entry.cuh"
#include "pointcloud/measure/triangle_tree_kernel.h"

CUDA_ENTRY(find_middle, TreeArgs)
CUDA_ENTRY(choose_ruler, TreeArgs)
CUDA_ENTRY(key_slot, TreeArgs)
CUDA_ENTRY(pack_into_leaf, TreeArgs)
CUDA_ENTRY(bound_child, TreeArgs)
