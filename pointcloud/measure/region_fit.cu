#include "gpu/entry.cuh"
#include "pointcloud/measure/region_fit_kernel.h"

CUDA_ENTRY(choose_point, ChoiceArgs)
CUDA_ENTRY(choose_corners, ChoiceArgs)
CUDA_ENTRY(find_farthest, FormArgs)
