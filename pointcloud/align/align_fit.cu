#include "gpu/entry.cuh"
#include "pointcloud/align/evidence_kernel.h"
#include "pointcloud/align/fit_kernel.h"

CUDA_BLOCK_ENTRY(match_block, FitArgs, MatchRows)
CUDA_BLOCK_ENTRY(step_fit, FitArgs, SumParts)
CUDA_BLOCK_ENTRY(tally_block, TallyArgs, TallyLanes)
