#include "gpu/paced.h"
#include "pointcloud/search_kernel.h"

CUDA_ENTRY(report_nearest, NearestArgs)
CUDA_PACED_ENTRY(search_in_ball, WithinArgs)
CUDA_PACED_ENTRY(search_in_box, WithinArgs)
