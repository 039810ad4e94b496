#include "gpu/paced.h"
#include "pointcloud/occupancy/raycast_kernel.h"

CUDA_PACED_ENTRY(cast_ray, CastArgs)
