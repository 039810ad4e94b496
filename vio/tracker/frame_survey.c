#define WIDE_KERNELS
#include "vio/tracker/frame_survey.h"

#include "gpu/kernel.h"

BLOCK_KERNEL(frame_survey, find_corners, CornerArgs, CornerSheet)
KERNEL(frame_survey, measure_tile, TileArgs)

FrameLayout frame_layout(const Pyramid *pyramid) {
    FrameLayout layout = {
        .width = pyramid->levels[0].width,
        .height = pyramid->levels[0].height,
        .cell_columns = (int32_t)divide_up(pyramid->levels[CORNER_LEVEL].width, CELL_SIDE),
        .cell_rows = (int32_t)divide_up(pyramid->levels[CORNER_LEVEL].height, CELL_SIDE),
    };
    layout.cell_count = layout.cell_columns * layout.cell_rows;
    for (int i = 0; i < STRIPE_LEVELS; i++) {
        /* The first level's tiles would be small beside the motion between frames. */
        const int32_t step = i == 0 ? 2 : 1;
        const int32_t side = step * PATCH_SIDE;
        const Level *level = &pyramid->levels[i];
        const TileGrid grid = {layout.tile_count, MAX((level->width + side / 4) / side, 1),
                               MAX((level->height + side / 4) / side, 1), step};
        layout.grids[i] = grid;
        layout.tile_count += grid.columns * grid.rows;
    }
    return layout;
}

int32_t frame_tile_side(const FrameLayout *layout, int32_t level) {
    return layout->grids[level].step * PATCH_SIDE << level;
}

void frame_survey(Device *device, const Pyramid *pyramid, CellCorner *cells, Tile *tiles) {
    const FrameLayout layout = frame_layout(pyramid);
    const CornerArgs corners = {pyramid->levels[CORNER_LEVEL], cells, layout.cell_columns, layout.cell_rows};
    const uint32_t sheets = divide_up(corners.columns, SHEET_CELLS) * divide_up(corners.rows, SHEET_CELLS);
    LAUNCH_BLOCKS(find_corners, device, sheets, &corners);

    TileArgs args = {.pyramid = *pyramid, .tiles = tiles};
    memcpy(args.grids, layout.grids, sizeof args.grids);
    if (device_is_cuda(device)) {
        const LaunchShape shape = {.blocks_x = layout.tile_count, .threads_x = WARP_THREADS};
        LAUNCH_SHAPED(measure_tile, device, shape, layout.tile_count, &args);
    } else {
        LAUNCH(measure_tile, device, layout.tile_count, &args);
    }
}
