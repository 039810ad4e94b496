#include "gpu/paced.h"
#include "pointcloud/normals_kernel.h"

CUDA_ENTRY(sum_node, NormalArgs)
CUDA_PACED_ENTRY(scatter_in_ball, NormalArgs)
CUDA_ENTRY(scatter_of_nearest, NormalArgs)
CUDA_PACED_ENTRY(scatter_in_window, NormalArgs)
CUDA_ENTRY(fit_normal, NormalArgs)
CUDA_ENTRY(count_unfitted, NormalArgs)
