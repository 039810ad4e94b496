/* One pass over the landmarks: each block linearises a group of them and multiplies its rows out; a second
 * kernel sums the blocks' parts, in a fixed order. */
#pragma once

#include "vio/estimator/reprojection_kernel.h"

/* Four sums side by side: a vector on the CPU, registers on the GPU. */
#ifdef __CUDACC__
struct alignas(16) Quad {
    double at[4];
};

PORTABLE void add_product(Quad *sum, double factor, const double *values) {
    const Quad loaded = *(const Quad *)values;
    FOR_LANES (c, 4) {
        sum->at[c] += factor * loaded.at[c];
    }
}
#else
typedef double Quad __attribute__((vector_size(32), aligned(8), may_alias));

PORTABLE void add_product(Quad *sum, double factor, const double *values) {
    *sum += factor * *(const Quad *)values;
}
#endif

/* Tile `item` of the upper triangle of Zt Z, over `size` landmarks that only frames `first` to `last` saw. */
PORTABLE void multiply_tile(const ReprojectionArgs *args, double *part, int32_t item, int32_t base,
                            int32_t size, int32_t first, int32_t last) {
    /* Row i and row tiles - 1 - i together have tiles + 1 items. */
    const int32_t tiles = args->columns / PRODUCT_TILE;
    const int32_t pair = item / (tiles + 1);
    const int32_t along = item % (tiles + 1);
    const int32_t top = PRODUCT_TILE * (along < tiles - pair ? pair : tiles - 1 - pair);
    const int32_t left = PRODUCT_TILE * (along < tiles - pair ? pair + along : along - 1);
    const bool is_seen = top + PRODUCT_TILE > 6 * first && top < 6 * last + 6 &&
                         (left < 6 * last + 6 || left == args->columns - PRODUCT_TILE);
    const int32_t rows = is_seen ? 3 * size : 0;
    Quad sums[PRODUCT_TILE] = {{0}};
    UNROLL_BY_4
    for (int32_t row = 0; row < rows; row++) {
        const double *z = z_row(args, 3 * base + row);
        UNROLL
        for (int32_t i = 0; i < PRODUCT_TILE; i++) {
            add_product(&sums[i], z[top + i], z + left);
        }
    }
    UNROLL
    for (int32_t i = 0; i < PRODUCT_TILE; i++) {
        *(Quad *)&part[(top + i) * args->columns + left] = sums[i];
    }
}

/* A quarter of a frame's block of JtWJ: three rows by four columns. */
PORTABLE void multiply_quarter(const ReprojectionArgs *args, const ReprojectionShared *shared, double *part,
                               int32_t item, int32_t base, int32_t size) {
    const int32_t frame = item / 4;
    const int32_t top = item % 2 * 3;
    const int32_t left = item / 2 % 2 * 4;
    Quad sums[3] = {{0}};
    for (int32_t slot = 0; slot < size; slot++) {
        const int32_t row_count = row_count_of(shared, slot, frame);
        UNROLL
        for (int32_t k = 0; k < 3; k++) {
            const double *row = rows_of(args, frame, base + slot)[k].at;
            UNROLL
            for (int32_t i = 0; i < 3; i++) {
                if (k < row_count) {
                    add_product(&sums[i], row[top + i], row + left);
                }
            }
        }
    }
    double *block = part + args->columns * args->columns + frame * BLOCK_STRIDE * BLOCK_STRIDE;
    UNROLL
    for (int32_t i = 0; i < 3; i++) {
        *(Quad *)&block[(top + i) * BLOCK_STRIDE + left] = sums[i];
    }
}

PORTABLE void multiply_group(const ReprojectionArgs *args, const ReprojectionShared *shared, uint32_t block,
                             int32_t size) {
    int32_t first = args->frames;
    int32_t last = -1;
    for (int32_t slot = 0; slot < size; slot++) {
        first = MIN(first, shared->first[slot]);
        last = MAX(last, shared->last[slot]);
    }
    const int32_t tiles = args->columns / PRODUCT_TILE;
    const int32_t upper_tiles = tiles * (tiles + 1) / 2;
    const int32_t quarters_from = (upper_tiles + 31) / 32 * 32; /* In warps of their own. */
    double *part = args->parts + (size_t)block * args->product_size;
    FOR_BLOCK (item, quarters_from + 4 * args->frames) {
        if (item < upper_tiles) {
            multiply_tile(args, part, item, (int32_t)block * GROUP, size, first, last);
        } else if (item >= quarters_from) {
            multiply_quarter(args, shared, part, item - quarters_from, (int32_t)block * GROUP, size);
        }
    }
}

PORTABLE void reproject_group(const ReprojectionArgs *args, ReprojectionShared *shared, uint32_t block) {
    const int32_t base = (int32_t)block * GROUP;
    const int32_t size = MIN(args->count - base, GROUP);
    FOR_BLOCK (slot, GROUP) {
        const WindowLandmark *landmark = &args->landmarks[base + slot];
        const bool is_used = slot < size && landmark->first < landmark->last;
        shared->first[slot] = is_used ? landmark->first : args->frames;
        shared->last[slot] = is_used ? landmark->last : -1;
    }
    if (args->move != MOVE_NONE) {
        FOR_BLOCK (item, 3 * GROUP) {
            const int32_t slot = item % GROUP;
            const int32_t row = item / GROUP;
            shared->pulls[slot][row] = slot < size ? pull_of_step(args, 3 * (base + slot) + row,
                                                                  shared->first[slot], shared->last[slot])
                                                   : 0.0;
        }
        FOR_BLOCK (slot, size) {
            if (shared->last[slot] >= 0) {
                move_landmark(args, base + slot, shared->pulls[slot]);
            }
        }
    }
    FOR_BLOCK (item, GROUP * (args->frames + 1)) {
        const int32_t slot = item % GROUP;
        const int32_t frame = item / GROUP;
        if (slot < size && row_count_of(shared, slot, frame) > 0) {
            linearize_sighting(args, base + slot, frame, &shared->squares[slot][frame],
                               &shared->costs[slot][frame]);
        } else if (slot < size && frame == args->frames && shared->last[slot] >= 0) {
            linearize_anchor(args, base + slot);
        }
    }
    FOR_BLOCK (slot, size) {
        fit_landmark(args, shared, slot, base + slot);
    }
    if (args->pass == PASS_FIT) {
        return;
    }
    FOR_BLOCK (item, GROUP * args->frames) {
        const int32_t slot = item % GROUP;
        if (slot < size) {
            eliminate_sighting(args, base + slot, item / GROUP, row_count_of(shared, slot, item / GROUP));
        }
    }
    if (args->pass == PASS_PRODUCTS) {
        multiply_group(args, shared, block, size);
    }
}

typedef struct {
    const double *parts;
    double *products;
    int32_t blocks, columns, product_size, padding;
} SumPartsArgs;
ASSERT_SIZE(SumPartsArgs, 32);

PORTABLE void sum_parts(const SumPartsArgs *args, uint32_t quad) {
    const int32_t at = 4 * (int32_t)quad;
    const int32_t in_blocks = at - args->columns * args->columns;
    const bool is_written = in_blocks < 0 ? at % args->columns + PRODUCT_TILE > at / args->columns
                                          : in_blocks / BLOCK_STRIDE % BLOCK_STRIDE < 6;
    const int32_t blocks = is_written ? args->blocks : 0;
    Quad sum = {0};
    UNROLL_BY_4
    for (int32_t block = 0; block < blocks; block++) {
        add_product(&sum, 1.0, args->parts + (size_t)block * args->product_size + at);
    }
    *(Quad *)&args->products[at] = sum;
}
