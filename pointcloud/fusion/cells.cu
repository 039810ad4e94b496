#include "gpu/entry.cuh"
#include "pointcloud/fusion/cells_kernel.h"

CUDA_ENTRY(mark_point, CellArgs)
CUDA_ENTRY(lay_out_block, CellArgs)
CUDA_ENTRY(move_cells, CellArgs)
CUDA_ENTRY(add_point, CellArgs)
