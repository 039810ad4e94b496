#include "app/handheld/trim_kernel.h"
#include "gpu/entry.cuh"

CUDA_PIXEL_ENTRY(trim_pixel, TrimArgs)
