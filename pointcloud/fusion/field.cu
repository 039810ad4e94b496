#include "gpu/paced.h"
#include "pointcloud/fusion/field_kernel.h"

CUDA_ENTRY(average_cells, FieldArgs)
CUDA_ENTRY(claim_nodes, FieldArgs)
CUDA_ENTRY(find_run, FieldArgs)
CUDA_PACED_ENTRY(compute_nodes, FieldArgs)
