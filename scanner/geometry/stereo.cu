#include "gpu/entry.cuh"
#include "scanner/geometry/stereo_kernel.h"

PORTABLE void index_line(const IndexArgs *args, IndexShared *shared, uint32_t line) {
    const float across = line_across(&args->grid, line);
    const float max_step = max_column_step(&args->view);
    clear_crossings(&args->grid, shared);
    sample_line(args, shared, across, max_step);
    index_samples(args, shared, line, max_step);
}

PORTABLE void match_pixel(const StereoArgs *args, int32_t x, int32_t y) {
    match_quickly(args, max_column_step(&args->second), x, y);
    if (needs_care(args, x, y)) {
        defer(&args->deferred, y * args->width + x);
    }
}

PORTABLE void match_undecided(const StereoArgs *args, uint32_t pixel) {
    match_carefully(args, max_column_step(&args->second), pixel % args->width, pixel / args->width);
}

CUDA_BLOCK_ENTRY(index_line, IndexArgs, IndexShared)
CUDA_PIXEL_ENTRY(match_pixel, StereoArgs)
CUDA_DEFERRED_ENTRY(match_undecided, StereoArgs)
