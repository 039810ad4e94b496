#include "gpu/entry.cuh"
#include "pointcloud/fusion/contour_kernel.h"

CUDA_ENTRY(count_contour, ContourArgs)
CUDA_ENTRY(write_vertices, ContourArgs)
CUDA_ENTRY(write_triangles, ContourArgs)
