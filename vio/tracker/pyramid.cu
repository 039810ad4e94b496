#include "gpu/entry.cuh"
#include "vio/tracker/pyramid_kernel.h"

PORTABLE void pyramid_grey(const GreyArgs *args, int32_t x, int32_t y) {
    const Level *to = &args->to;
    padded_row(to, y)[x] = grey_pixel(args, within_level(x, to->width), within_level(y, to->height));
}

PORTABLE void pyramid_halve(const HalveArgs *args, int32_t x, int32_t y) {
    const Level *to = &args->to;
    padded_row(to, y)[x] = halved_pixel(args, within_level(x, to->width), within_level(y, to->height));
}

CUDA_PIXEL_ENTRY(pyramid_grey, GreyArgs)
CUDA_PIXEL_ENTRY(pyramid_halve, HalveArgs)
