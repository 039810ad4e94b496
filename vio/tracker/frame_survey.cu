#include "gpu/entry.cuh"
#include "vio/tracker/corners_kernel.h"
#include "vio/tracker/tiles_kernel.h"

CUDA_BLOCK_ENTRY(find_corners, CornerArgs, CornerSheet)

CUDA_ENTRY_HEAD(measure_tile, TileArgs, WARP_THREADS) {
    measure_tile(&args, blockIdx.x);
}
