#include "gpu/paced.h"
#include "pointcloud/mesh/tidy_kernel.h"

CUDA_ENTRY(drop_pinched, TidyArgs)
CUDA_ENTRY(start_piece, TidyArgs)
CUDA_ENTRY(join_piece, TidyArgs)
CUDA_ENTRY(weigh_piece, TidyArgs)
CUDA_ENTRY(find_largest, TidyArgs)
CUDA_ENTRY(drop_pieces, TidyArgs)
CUDA_ENTRY(mark_shell, TidyArgs)
CUDA_PACED_ENTRY(cross_shells, TidyArgs)
