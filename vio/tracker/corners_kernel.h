/* The best corner of each cell of a grid. */
#pragma once

#include "gpu/block.h"
#include "vio/tracker/pyramid_kernel.h"

enum {
    CORNER_LEVEL = 1, /* Its pixels are near the scale of a patch, and quieter than the first level's. */
    CELL_SIDE = 8,
    CORNER_REACH = 2, /* Of the window that slopes are summed over. */
    SHEET_CELLS = 3,  /* A block does a sheet of this many cells each way. */
    SHEET_SIDE = SHEET_CELLS * CELL_SIDE,
    SHEET_STRIDE = 32,
    SHEET_ROWS = SHEET_SIDE + 2 * CORNER_REACH,
};

/* Shi and Tomasi's score in the upper 26 bits of a float, and the place within the cell in the rest. */
typedef uint32_t CellCorner;

typedef struct {
    Level level;
    CellCorner *cells;
    int32_t columns, rows;
} CornerArgs;
ASSERT_SIZE(CornerArgs, 40);

typedef struct {
    float products[3][SHEET_ROWS * SHEET_STRIDE + 2 * CORNER_REACH];
    float row_sums[3][SHEET_ROWS * SHEET_STRIDE];
    CellCorner corners[SHEET_SIDE * SHEET_STRIDE];
    CellCorner column_best[SHEET_CELLS * SHEET_STRIDE];
} CornerSheet;

PORTABLE float corner_score(CellCorner corner) {
    return float_from_bits(corner & ~(uint32_t)(CELL_SIDE * CELL_SIDE - 1));
}

/* In the first level's pixels. */
PORTABLE Vec2 corner_position(CellCorner corner, int32_t column, int32_t row) {
    const int32_t x = column * CELL_SIDE + (int32_t)(corner % CELL_SIDE);
    const int32_t y = row * CELL_SIDE + (int32_t)(corner / CELL_SIDE % CELL_SIDE);
    return from_level(vec2((float)x, (float)y), CORNER_LEVEL);
}

PORTABLE float tent_sum(const float *at, ptrdiff_t step) {
    return (at[0] + at[4 * step]) + 2.0f * (at[step] + at[2 * step] + at[3 * step]);
}

PORTABLE void sheet_multiply_slopes(const Level *level, CornerSheet *sheet, int32_t left, int32_t top,
                                    int32_t x, int32_t y) {
    const ptrdiff_t stride = level->stride;
    const float *at =
        level->pixels + MIN(top + y - CORNER_REACH, level->height) * stride + left + x - CORNER_REACH;
    const float slope_x = at[1] - at[-1];
    const float slope_y = at[stride] - at[-stride];
    sheet->products[0][y * SHEET_STRIDE + x] = slope_x * slope_x;
    sheet->products[1][y * SHEET_STRIDE + x] = slope_x * slope_y;
    sheet->products[2][y * SHEET_STRIDE + x] = slope_y * slope_y;
}

/* The last sheet of a row moves left, by whole cells, until it fits the level's margin. */
PORTABLE int32_t sheet_first_column(const CornerArgs *args, int32_t sheet_column) {
    return MIN(sheet_column * SHEET_CELLS, args->columns - SHEET_CELLS);
}

PORTABLE void find_corners(const CornerArgs *args, CornerSheet *sheet, uint32_t block) {
    const int32_t across = (int32_t)divide_up(args->columns, SHEET_CELLS);
    const int32_t own_column = (int32_t)block % across * SHEET_CELLS;
    const int32_t first_column = sheet_first_column(args, (int32_t)block % across);
    const int32_t first_row = (int32_t)block / across * SHEET_CELLS;
#ifdef __CUDACC__
    FOR_BLOCK (i, SHEET_ROWS * SHEET_STRIDE) {
        sheet_multiply_slopes(&args->level, sheet, first_column * CELL_SIDE, first_row * CELL_SIDE,
                              i % SHEET_STRIDE, i / SHEET_STRIDE);
    }
#else
    for (int32_t y = 0; y < SHEET_ROWS; y++) {
        FOR_LANES (x, SHEET_STRIDE) {
            sheet_multiply_slopes(&args->level, sheet, first_column * CELL_SIDE, first_row * CELL_SIDE, x, y);
        }
    }
#endif
    FOR_BLOCK (i, 3 * 2 * CORNER_REACH) {
        sheet->products[i % 3][SHEET_ROWS * SHEET_STRIDE + i / 3] = 0.0f;
    }
    FOR_BLOCK_LANES (i, SHEET_ROWS * SHEET_STRIDE) {
        sheet->row_sums[0][i] = tent_sum(&sheet->products[0][i], 1);
        sheet->row_sums[1][i] = tent_sum(&sheet->products[1][i], 1);
        sheet->row_sums[2][i] = tent_sum(&sheet->products[2][i], 1);
    }
    /* A strong edge with a little texture would outscore a faint corner, and then slide along itself. */
    const float edge_share = 0.25f;
    FOR_BLOCK_LANES (i, SHEET_SIDE * SHEET_STRIDE) {
        const float to_mean_squared_slope = 1.0f / (2.0f * 4.0f * 64.0f);
        const float xx = tent_sum(&sheet->row_sums[0][i], SHEET_STRIDE);
        const float xy = tent_sum(&sheet->row_sums[1][i], SHEET_STRIDE);
        const float yy = tent_sum(&sheet->row_sums[2][i], SHEET_STRIDE);
        const float weaker = xx + yy - square_root(square(xx - yy) + 4.0f * square(xy) + TINY);
        const uint32_t place = (uint32_t)i / SHEET_STRIDE % CELL_SIDE * CELL_SIDE + (uint32_t)i % CELL_SIDE;
        const uint32_t score = float_bits(MAX(weaker - edge_share * (xx + yy), 0.0f) * to_mean_squared_slope);
        sheet->corners[i] = (score & ~(uint32_t)(CELL_SIDE * CELL_SIDE - 1)) | place;
    }
    for (int32_t row = 0; row < SHEET_CELLS; row++) {
        FOR_BLOCK_LANES (x, SHEET_STRIDE) {
            CellCorner best = 0;
            for (int32_t y = 0; y < CELL_SIDE; y++) {
                best = MAX(best, sheet->corners[(row * CELL_SIDE + y) * SHEET_STRIDE + x]);
            }
            sheet->column_best[row * SHEET_STRIDE + x] = best;
        }
    }
    FOR_BLOCK (i, SHEET_CELLS * SHEET_CELLS) {
        const int32_t column = first_column + i % SHEET_CELLS;
        const int32_t row = first_row + i / SHEET_CELLS;
        CellCorner best = 0;
        for (int32_t x = 0; x < CELL_SIDE; x++) {
            best = MAX(best,
                       sheet->column_best[i / SHEET_CELLS * SHEET_STRIDE + i % SHEET_CELLS * CELL_SIDE + x]);
        }
        if (column >= own_column && row < args->rows) {
            args->cells[row * args->columns + column] = best;
        }
    }
}
