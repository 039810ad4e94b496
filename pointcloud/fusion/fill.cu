#include "gpu/paced.h"
#include "pointcloud/fusion/fill_kernel.h"

CUDA_ENTRY(find_dipole, FillArgs)
CUDA_ENTRY(sum_poles, FillArgs)
CUDA_ENTRY(want_blocks, FillArgs)
CUDA_ENTRY(claim_wanted, FillArgs)
CUDA_ENTRY(clear_signs, FillArgs)
CUDA_PACED_ENTRY(fill_nodes, FillArgs)
