/* From a camera's bytes to grey pixels. Samples are stretched to 16 bits on the way. */
#pragma once

#include "base/portable.h"

typedef enum {
    PACKING_NONE,  /* One byte a sample, or two with the low one first. */
    PACKING_BITS,  /* Mono12p: a stream of bits, the low ones first. */
    PACKING_PAIRS, /* Mono12Packed: two pixels' high bytes around a byte of their low bits. */
} Packing;

typedef struct {
    const uint8_t *data;
    void *grey;
    int32_t width, height;
    uint32_t row_bytes; /* 0 where packed rows follow each other, and so may start inside a byte. */
    uint32_t bits, channels, packing;
    uint32_t is_bayer;
    uint32_t padding;
} UnpackArgs;
ASSERT_SIZE(UnpackArgs, 48);

PORTABLE uint16_t stretch_sample(uint16_t value, uint32_t bits) {
    return (uint16_t)(value << (16 - bits) | value >> (2 * bits - 16));
}

PORTABLE uint16_t plain_sample(const uint8_t *bytes, uint32_t bits, size_t index) {
    const uint16_t largest = (uint16_t)((1U << bits) - 1);
    uint16_t value = bytes[index];
    if (bits > 8) {
        memcpy(&value, bytes + 2 * index, sizeof value);
    }
    return stretch_sample(MIN(value, largest), bits);
}

PORTABLE uint16_t packed_sample(const uint8_t *bytes, uint32_t packing, uint32_t bits, size_t index) {
    if (packing == PACKING_BITS) {
        uint16_t window;
        memcpy(&window, bytes + index * bits / 8, sizeof window);
        return stretch_sample(window >> index * bits % 8 & ((1U << bits) - 1), bits);
    }
    const uint8_t *pair = bytes + index / 2 * 3;
    const uint32_t low = (uint32_t)pair[1] >> 4 * (index % 2) & ((1U << (bits - 8)) - 1);
    return stretch_sample((uint32_t)pair[2 * (index % 2)] << (bits - 8) | low, bits);
}

/* With the weights 1 2 1. */
PORTABLE uint16_t blend_samples(uint16_t side, uint16_t middle, uint16_t other_side) {
    const bool saturated = (side == UINT16_MAX) | (middle == UINT16_MAX) | (other_side == UINT16_MAX);
    const uint16_t sides = (uint16_t)((side + other_side + 1) >> 1);
    return (uint16_t)((sides + middle + 1) >> 1) | (saturated ? UINT16_MAX : 0);
}

PORTABLE uint16_t colour_sample(const uint8_t *bytes, uint32_t bits, size_t index) {
    return blend_samples(plain_sample(bytes, bits, 3 * index), plain_sample(bytes, bits, 3 * index + 1),
                         plain_sample(bytes, bits, 3 * index + 2));
}

PORTABLE const uint8_t *raw_row(const UnpackArgs *args, int32_t y) {
    return args->data + (size_t)y * args->row_bytes;
}

/* The index of a row's first sample, counted from raw_row. */
PORTABLE size_t raw_row_start(const UnpackArgs *args, int32_t y) {
    return args->row_bytes ? 0 : (size_t)y * (size_t)args->width;
}

/* Of a mosaic, the pixel's own colour. */
PORTABLE uint16_t raw_sample(const UnpackArgs *args, int32_t x, int32_t y) {
    const uint8_t *row = raw_row(args, y);
    if (args->packing != PACKING_NONE) {
        return packed_sample(row, args->packing, args->bits, raw_row_start(args, y) + (size_t)x);
    }
    return args->channels == 3 ? colour_sample(row, args->bits, (size_t)x)
                               : plain_sample(row, args->bits, (size_t)x);
}

/* Mirroring about the edge's own pixel keeps the order of the colours. */
PORTABLE int32_t mirrored_index(int32_t index, int32_t count) {
    return count == 1 ? 0 : index < 0 ? 1 : index == count ? count - 2 : index;
}

PORTABLE uint16_t blend_column(const UnpackArgs *args, int32_t x, int32_t y) {
    return blend_samples(raw_sample(args, x, mirrored_index(y - 1, args->height)), raw_sample(args, x, y),
                         raw_sample(args, x, mirrored_index(y + 1, args->height)));
}

/* The weights 1 2 1 along both axes hold one red, two greens and one blue, wherever they lie on the mosaic.
 */
PORTABLE uint16_t grey_sample(const UnpackArgs *args, int32_t x, int32_t y) {
    if (!args->is_bayer) {
        return raw_sample(args, x, y);
    }
    return blend_samples(blend_column(args, mirrored_index(x - 1, args->width), y), blend_column(args, x, y),
                         blend_column(args, mirrored_index(x + 1, args->width), y));
}

PORTABLE uint8_t narrow_sample(uint16_t sample) {
    return (uint8_t)((sample + 128U) / 257);
}

PORTABLE void unpack_pixel(const UnpackArgs *args, int32_t x, int32_t y) {
    const size_t pixel = (size_t)y * (size_t)args->width + (size_t)x;
    const uint16_t sample = grey_sample(args, x, y);
    if (args->bits > 8) {
        ((uint16_t *)args->grey)[pixel] = sample;
    } else {
        ((uint8_t *)args->grey)[pixel] = narrow_sample(sample);
    }
}
