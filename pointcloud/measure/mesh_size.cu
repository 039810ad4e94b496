#include "gpu/entry.cuh"
#include "pointcloud/measure/mesh_size_kernel.h"

CUDA_ENTRY(sum_mesh_size, SizeArgs)
