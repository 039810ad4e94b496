/* The levels of an image pyramid, and the formulas that fill them. */
#pragma once

#include "base/vector.h"

enum {
    PYRAMID_LEVELS = 5,
    LEVEL_MARGIN = 16, /* Pixels around each level that repeat its edge, so that patches need no checks. */
};

typedef struct {
    float *pixels; /* At (0, 0), within the margin. In the image's own grey values. */
    int32_t width, height, stride, unused;
} Level;

/* Each level is half the size of the one before. */
typedef struct {
    Level levels[PYRAMID_LEVELS];
} Pyramid;
ASSERT_SIZE(Pyramid, 120);

typedef struct {
    Level to;
    const void *samples;
    int32_t width; /* Of `to` with its margins. */
    int32_t image_width, channels, sample_bytes;
    int32_t binning, unused;
} GreyArgs;
ASSERT_SIZE(GreyArgs, 56);

typedef struct {
    Level to, from;
    int32_t width, unused; /* Of `to` with its margins. */
} HalveArgs;
ASSERT_SIZE(HalveArgs, 56);

/* From the first level's coordinates to those of `level`, and back. */
PORTABLE Vec2 to_level(Vec2 point, int32_t level) {
    const float scale = float_from_bits((uint32_t)(127 - level) << 23);
    return vec2((point.x + 0.5f) * scale - 0.5f, (point.y + 0.5f) * scale - 0.5f);
}

PORTABLE Vec2 from_level(Vec2 point, int32_t level) {
    return to_level(point, -level);
}

/* The mean of a bin's samples, over all channels. */
PORTABLE float grey_pixel(const GreyArgs *args, int32_t x, int32_t y) {
    const int32_t run = args->binning * args->channels;
    uint32_t sum = 0;
    for (int32_t row = y * args->binning; row < (y + 1) * args->binning; row++) {
        const size_t first = (size_t)row * args->image_width * args->channels + (size_t)x * run;
        for (int32_t i = 0; i < run; i++) {
            sum += args->sample_bytes == 1 ? ((const uint8_t *)args->samples)[first + i]
                                           : ((const uint16_t *)args->samples)[first + i];
        }
    }
    return (float)sum * reciprocal((float)(run * args->binning));
}

PORTABLE float binomial_4(float a, float b, float c, float d) {
    return (a + d) + 3.0f * (b + c);
}

PORTABLE float binomial_column(const float *at, ptrdiff_t stride) {
    return binomial_4(at[-stride], at[0], at[stride], at[2 * stride]);
}

PORTABLE float halved_pixel(const HalveArgs *args, int32_t x, int32_t y) {
    const ptrdiff_t stride = args->from.stride;
    const float *at = args->from.pixels + 2 * (y * stride + x);
    return binomial_4(binomial_column(at - 1, stride), binomial_column(at, stride),
                      binomial_column(at + 1, stride), binomial_column(at + 2, stride)) *
           (1.0f / 64.0f);
}

/* For a coordinate that counts from the margin's outer edge: the nearest one within the level. */
PORTABLE int32_t within_level(int32_t padded, int32_t size) {
    return CLAMP(padded - LEVEL_MARGIN, 0, size - 1);
}

PORTABLE float *padded_row(const Level *level, int32_t padded_y) {
    return level->pixels + (ptrdiff_t)(padded_y - LEVEL_MARGIN) * level->stride - LEVEL_MARGIN;
}
