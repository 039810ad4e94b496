#include "gpu/paced.h"
#include "pointcloud/measure/region_fit_kernel.h"

CUDA_PACED_ENTRY(choose_point, ChoiceArgs)
CUDA_ENTRY(choose_corners, ChoiceArgs)
CUDA_ENTRY(find_farthest, FormArgs)
