#include "gpu/paced.h"
#include "pointcloud/mesh/neighborhoods_kernel.h"

CUDA_ENTRY(keep_neighbors, NeighborhoodArgs)
CUDA_ENTRY(keep_distinct, NeighborhoodArgs)
CUDA_ENTRY(judge_point, NeighborhoodArgs)
CUDA_PACED_ENTRY(add_between, NeighborhoodArgs)
