#include "gpu/entry.cuh"
#include "pointcloud/align/guess_kernel.h"

CUDA_ENTRY(tile_feature, TileArgs)
CUDA_ENTRY(match_feature, GuessArgs)
CUDA_BLOCK_ENTRY(guess_pose, GuessArgs, Ballot)
