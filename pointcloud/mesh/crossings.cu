#include "gpu/paced.h"
#include "pointcloud/mesh/crossings_kernel.h"

CUDA_PACED_ENTRY(find_crossing, CrossingArgs)
