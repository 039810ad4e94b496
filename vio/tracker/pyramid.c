#define WIDE_KERNELS
#include "vio/tracker/pyramid.h"

#include "gpu/kernel.h"

PORTABLE void fill_margins(float *row, int32_t width) {
    const float first = row[0];
    const float last = row[width - 1];
    FOR_FEW_LANES (i, LEVEL_MARGIN) {
        row[i - LEVEL_MARGIN] = first;
        row[width + i] = last;
    }
}

/* With constants for the layout, the loop vectorises. */
PORTABLE void grey_row_as(GreyArgs args, int32_t binning, int32_t sample_bytes, float *row, int32_t y) {
    args.binning = binning;
    args.channels = 1;
    args.sample_bytes = sample_bytes;
    FOR_LANES (x, args.to.width) {
        row[x] = grey_pixel(&args, x, y);
    }
}

PORTABLE void grey_row(const GreyArgs *args, uint32_t padded_y) {
    float *row = padded_row(&args->to, (int32_t)padded_y) + LEVEL_MARGIN;
    const int32_t y = within_level((int32_t)padded_y, args->to.height);
    if (args->channels == 1 && args->binning == 1 && args->sample_bytes == 1) {
        grey_row_as(*args, 1, 1, row, y);
    } else if (args->channels == 1 && args->binning == 1) {
        grey_row_as(*args, 1, 2, row, y);
    } else if (args->channels == 1 && args->binning == 2 && args->sample_bytes == 1) {
        grey_row_as(*args, 2, 1, row, y);
    } else {
        for (int32_t x = 0; x < args->to.width; x++) {
            row[x] = grey_pixel(args, x, y);
        }
    }
    fill_margins(row, args->to.width);
}

PORTABLE void halve_row(const HalveArgs *args, uint32_t padded_y) {
    float *row = padded_row(&args->to, (int32_t)padded_y) + LEVEL_MARGIN;
    const int32_t y = within_level((int32_t)padded_y, args->to.height);
    FOR_LANES (x, args->to.width) {
        row[x] = halved_pixel(args, x, y);
    }
    fill_margins(row, args->to.width);
}

ROW_KERNEL(pyramid, pyramid_grey, GreyArgs, grey_row)
ROW_KERNEL(pyramid, pyramid_halve, HalveArgs, halve_row)

static int32_t padded(int32_t size) {
    return size + 2 * LEVEL_MARGIN;
}

Pyramid pyramid_create(Scratch *memory, uint32_t width, uint32_t height) {
    const uint32_t floats_per_cache_line = 16;
    Pyramid pyramid = {0};
    for (int i = 0; i < PYRAMID_LEVELS; i++) {
        Level *level = &pyramid.levels[i];
        level->width = (int32_t)divide_up(width, 1u << i);
        level->height = (int32_t)divide_up(height, 1u << i);
        level->stride = divide_up(padded(level->width), floats_per_cache_line) * floats_per_cache_line;
        float *pixels = scratch_alloc(memory, (size_t)level->stride * padded(level->height) * sizeof(float));
        level->pixels = pixels ? pixels + (ptrdiff_t)LEVEL_MARGIN * (level->stride + 1) : NULL;
    }
    return pyramid;
}

void pyramid_build(Device *device, const Pyramid *pyramid, const Image *image, uint32_t binning) {
    const Level *levels = pyramid->levels;
    const GreyArgs grey = {
        .to = levels[0],
        .samples = image->pixels,
        .width = padded(levels[0].width),
        .image_width = (int32_t)image->width,
        .channels = (int32_t)image->channels,
        .sample_bytes = (int32_t)image->type,
        .binning = (int32_t)binning,
    };
    LAUNCH_PIXELS(pyramid_grey, device, grey.width, padded(levels[0].height), &grey);
    for (int i = 1; i < PYRAMID_LEVELS; i++) {
        const HalveArgs halve = {.to = levels[i], .from = levels[i - 1], .width = padded(levels[i].width)};
        LAUNCH_PIXELS(pyramid_halve, device, halve.width, padded(levels[i].height), &halve);
    }
}
