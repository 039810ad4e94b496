#include "gpu/entry.cuh"
#include "vio/tracker/klt_kernel.h"

/* A block is one warp, so that a few hundred features reach every multiprocessor. */
CUDA_ENTRY_HEAD(klt_track, KltArgs, WARP_THREADS) {
    klt_track(&args, blockIdx.x);
}
