/* Square patches of an image. On the GPU a warp holds one in its registers, half a column to a thread; on the
 * CPU one thread holds all of it and vectorises. Sums run in the same order on both, and every thread of the
 * warp gets them, so all that is outside FOR_PATCH is done alike by the whole warp. */
#pragma once

#include "gpu/block.h"
#include "vio/tracker/pyramid_kernel.h"

enum {
    WARP_THREADS = 32,
    PATCH_SIDE = 16,
    PATCH_AREA = PATCH_SIDE * PATCH_SIDE,
    PATCH_RUN = PATCH_AREA / WARP_THREADS,
#ifdef __CUDACC__
    PATCH_SHARE = PATCH_RUN,
#else
    PATCH_SHARE = PATCH_AREA,
#endif
};

#define PATCH_RADIUS (0.5f * (PATCH_SIDE - 1))

typedef struct {
#ifndef __CUDACC__
    _Alignas(PATCH_SIDE * sizeof(float))
#endif
        float at[PATCH_SHARE];
} Patch;

/* A linear map of the plane: x' = xx x + xy y. */
typedef struct {
    float xx, xy, yx, yy;
} Mat2;

/* FOR_PATCH(i): this thread's samples. FOR_PATCH_GRID(i, x, y) also gives each one's column and row. */
// NOLINTBEGIN(bugprone-macro-parentheses): i, x and y are declared here.
#define FOR_PATCH(i) FOR_LANES (i, PATCH_SHARE)
#ifdef __CUDACC__
#define FOR_PATCH_GRID(i, x, y)                                          \
    _Pragma("unroll") for (int32_t i = 0, x = threadIdx.x % PATCH_SIDE,  \
                           y = threadIdx.x / PATCH_SIDE % 2 * PATCH_RUN; \
                           i < PATCH_SHARE; i++, y++)
#elif defined(__clang__)
#define FOR_PATCH_GRID(i, x, y)              \
    for (int32_t y = 0; y < PATCH_SIDE; y++) \
        for (int32_t x = 0, i = y * PATCH_SIDE; x < PATCH_SIDE; x++, i++)
#else
#define FOR_PATCH_GRID(i, x, y)              \
    for (int32_t y = 0; y < PATCH_SIDE; y++) \
    _Pragma("GCC unroll 1")                  \
        _Pragma("GCC ivdep") for (int32_t x = 0, i = y * PATCH_SIDE; x < PATCH_SIDE; x++, i++)
#endif
// NOLINTEND(bugprone-macro-parentheses)

/* Whether this is the thread that stores the warp's results. */
PORTABLE bool leads_warp(void) {
#ifdef __CUDACC__
    return threadIdx.x % WARP_THREADS == 0;
#else
    return true;
#endif
}

PORTABLE float patch_dot(const Patch *a, const Patch *b) {
#ifdef __CUDACC__
    float sum = a->at[0] * b->at[0];
    UNROLL
    for (int32_t i = 1; i < PATCH_RUN; i++) {
        sum += a->at[i] * b->at[i];
    }
    UNROLL
    for (int32_t distance = WARP_THREADS / 2; distance > 0; distance /= 2) {
        sum += __shfl_xor_sync(~0u, sum, distance);
    }
    return sum;
#else
    float columns[PATCH_SIDE];
    FOR_FEW_LANES (x, PATCH_SIDE) {
        const int32_t below = x + PATCH_AREA / 2;
        float upper = a->at[x] * b->at[x];
        float lower = a->at[below] * b->at[below];
        UNROLL
        for (int32_t i = PATCH_SIDE; i < PATCH_AREA / 2; i += PATCH_SIDE) {
            upper += a->at[x + i] * b->at[x + i];
            lower += a->at[below + i] * b->at[below + i];
        }
        columns[x] = upper + lower;
    }
    float sums[4];
    FOR_FEW_LANES (x, 4) {
        sums[x] = (columns[x] + columns[x + 8]) + (columns[x + 4] + columns[x + 12]);
    }
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
#endif
}

PORTABLE Vec2 mat2_apply(Mat2 m, Vec2 v) {
    return vec2(m.xx * v.x + m.xy * v.y, m.yx * v.x + m.yy * v.y);
}

PORTABLE Mat2 mat2_multiply(Mat2 a, Mat2 b) {
    const Mat2 m = {a.xx * b.xx + a.xy * b.yx, a.xx * b.xy + a.xy * b.yy, a.yx * b.xx + a.yy * b.yx,
                    a.yx * b.xy + a.yy * b.yy};
    return m;
}

PORTABLE Mat2 mat2_inverse(Mat2 m) {
    const float scale = reciprocal(m.xx * m.yy - m.xy * m.yx + TINY);
    const Mat2 inverse = {m.yy * scale, -m.xy * scale, -m.yx * scale, m.xx * scale};
    return inverse;
}

PORTABLE Vec2 vec2_add(Vec2 a, Vec2 b) {
    return vec2(a.x + b.x, a.y + b.y);
}

PORTABLE Vec2 vec2_sub(Vec2 a, Vec2 b) {
    return vec2(a.x - b.x, a.y - b.y);
}

PORTABLE float vec2_length_squared(Vec2 v) {
    return v.x * v.x + v.y * v.y;
}

PORTABLE float blend(float a, float b, float share_of_b) {
    return a + share_of_b * (b - a);
}

PORTABLE float bilinear(const float *pixels, int32_t at, int32_t stride, float right, float down) {
    return blend(blend(pixels[at], pixels[at + 1], right),
                 blend(pixels[at + stride], pixels[at + stride + 1], right), down);
}

/* NaN gives `low`. */
PORTABLE float held_between(float value, float low, float high) {
    const float raised = value > low ? value : low;
    return raised < high ? raised : high;
}

/* The upright patch about `centre`, moved by whole pixels. All its samples share their weights. */
PORTABLE void patch_sample(Patch *patch, const Level *level, Vec2 centre, int32_t shift_x, int32_t shift_y) {
    const float overhang = LEVEL_MARGIN - PATCH_RADIUS - 3.0f;
    const float left = held_between(centre.x, -overhang, (float)level->width + overhang) - PATCH_RADIUS;
    const float top = held_between(centre.y, -overhang, (float)level->height + overhang) - PATCH_RADIUS;
    const int32_t column = (int32_t)(left + LEVEL_MARGIN) - LEVEL_MARGIN;
    const int32_t row = (int32_t)(top + LEVEL_MARGIN) - LEVEL_MARGIN;
    const int32_t stride = level->stride;
    const float *corner = level->pixels + (ptrdiff_t)row * stride + column;
    FOR_PATCH_GRID (i, x, y) {
        patch->at[i] = bilinear(corner, (y + shift_y) * stride + x + shift_x, stride, left - (float)column,
                                top - (float)row);
    }
}

/* The patch whose axes are the columns of `shape`. */
PORTABLE void patch_sample_warped(Patch *patch, const Level *level, Vec2 centre, Mat2 shape) {
    const int32_t stride = level->stride;
    const float *padded = padded_row(level, 0);
    const float last_x = (float)(level->width + 2 * LEVEL_MARGIN - 2);
    const float last_y = (float)(level->height + 2 * LEVEL_MARGIN - 2);
    FOR_PATCH_GRID (i, x, y) {
        const Vec2 offset = mat2_apply(shape, vec2((float)x - PATCH_RADIUS, (float)y - PATCH_RADIUS));
        const float u = held_between(centre.x + LEVEL_MARGIN + offset.x, 0.0f, last_x);
        const float v = held_between(centre.y + LEVEL_MARGIN + offset.y, 0.0f, last_y);
        const int32_t column = (int32_t)u;
        const int32_t row = (int32_t)v;
        patch->at[i] = bilinear(padded, row * stride + column, stride, u - (float)column, v - (float)row);
    }
}
