#include "gpu/entry.cuh"
#include "scanner/camera/unpack_kernel.h"

CUDA_PIXEL_ENTRY(unpack_pixel, UnpackArgs)
