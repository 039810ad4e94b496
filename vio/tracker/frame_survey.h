/* Surveys a frame for corners and stripes. */
#pragma once

#include "gpu/device.h"
#include "vio/tracker/corners_kernel.h"
#include "vio/tracker/tiles_kernel.h"

/* How a pyramid is divided. */
typedef struct {
    int32_t width, height; /* Of the first level. */
    int32_t cell_columns, cell_rows;
    TileGrid grids[STRIPE_LEVELS];
    int32_t cell_count, tile_count;
} FrameLayout;

FrameLayout frame_layout(const Pyramid *pyramid);

/* A tile's side in the first level's pixels. */
int32_t frame_tile_side(const FrameLayout *layout, int32_t level);

void frame_survey(Device *device, const Pyramid *pyramid, CellCorner *cells, Tile *tiles);
