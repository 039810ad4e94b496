#include "app/handheld/frontier_kernel.h"
#include "gpu/entry.cuh"

CUDA_ENTRY(find_frontier, FrontierArgs)
