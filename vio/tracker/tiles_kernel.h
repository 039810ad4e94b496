/* How bright and how striped each tile of a frame is, on several levels. */
#pragma once

#include "vio/tracker/patch.h"

enum {
    STRIPE_LEVELS = 4
};

typedef struct {
    /* The mean direction of the slopes, at twice its angle so that both flanks of a stripe agree. Its length
     * is 1 for pure stripes, and near 0 for flat or irregular texture. */
    Vec2 grain;
    float mean, deviation;
} Tile;

typedef struct {
    int32_t first, columns, rows;
    int32_t step; /* Between a tile's samples, in its level's pixels. */
} TileGrid;

typedef struct {
    Pyramid pyramid;
    TileGrid grids[STRIPE_LEVELS];
    Tile *tiles;
} TileArgs;
ASSERT_SIZE(TileArgs, 192);

PORTABLE void sample_grain(const float *at, ptrdiff_t stride, float *value, float *along, float *across) {
    /* Slopes of less than this share of the brightness count for little. */
    const float faint = 0.03f;
    const float slope_x = at[1] - at[-1];
    const float slope_y = at[stride] - at[-stride];
    const float weight = reciprocal(square(slope_x) + square(slope_y) + square(faint * at[0]) + 1.0f);
    *value = at[0];
    *along = (square(slope_x) - square(slope_y)) * weight;
    *across = 2.0f * slope_x * slope_y * weight;
}

PORTABLE void measure_tile(const TileArgs *args, uint32_t index) {
    int32_t on = 0;
    while (on + 1 < STRIPE_LEVELS && (int32_t)index >= args->grids[on + 1].first) {
        on++;
    }
    const TileGrid grid = args->grids[on];
    const ptrdiff_t stride = args->pyramid.levels[on].stride;
    const int32_t place = (int32_t)index - grid.first;
    const float *corner = args->pyramid.levels[on].pixels +
                          (place / grid.columns * stride + place % grid.columns) * PATCH_SIDE * grid.step;
    Patch values;
    Patch along;
    Patch across;
    Patch share;
    if (grid.step == 1) {
        FOR_PATCH_GRID (i, x, y) {
            sample_grain(corner + y * stride + x, stride, &values.at[i], &along.at[i], &across.at[i]);
        }
    } else {
        /* Odd rows are staggered, so that no period of stripes hides between the samples. */
        FOR_PATCH_GRID (i, x, y) {
            sample_grain(corner + 2 * (y * stride + x) + y % 2, stride, &values.at[i], &along.at[i],
                         &across.at[i]);
        }
    }
    FOR_PATCH (i) {
        share.at[i] = 1.0f / PATCH_AREA;
    }
    const float mean = patch_dot(&values, &share);
    FOR_PATCH (i) {
        values.at[i] -= mean;
    }
    const Tile tile = {vec2(patch_dot(&along, &share), patch_dot(&across, &share)), mean,
                       square_root(patch_dot(&values, &values) * (1.0f / PATCH_AREA) + TINY)};
    if (leads_warp()) {
        args->tiles[index] = tile;
    }
}
