#include "gpu/paced.h"
#include "pointcloud/outliers_kernel.h"

CUDA_PACED_ENTRY(mark_crowded, CrowdArgs)
CUDA_ENTRY(measure_spacing, SpacingArgs)
CUDA_ENTRY(sum_spacings, SpacingArgs)
CUDA_ENTRY(mark_close, SpacingArgs)
