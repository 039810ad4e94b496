#include "gpu/paced.h"
#include "pointcloud/fpfh_kernel.h"

CUDA_ENTRY(prepare_slot, FpfhArgs)
CUDA_PACED_ENTRY(count_angles, FpfhArgs)
CUDA_PACED_ENTRY(weigh_neighbors, FpfhArgs)
