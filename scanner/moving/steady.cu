#include "gpu/entry.cuh"
#include "scanner/moving/steady_kernel.h"

CUDA_PIXEL_ENTRY(steady_run, SteadyArgs)
