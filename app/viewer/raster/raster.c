#include "app/viewer/raster/raster.h"

#include "app/viewer/raster/resolve_kernel.h"
#include "gpu/paced.h"
#include "pointcloud/select.h"

PORTABLE void resolve_row(const ResolveArgs *args, uint32_t y) {
    for (int32_t x = 0; x < args->width; x++) {
        resolve_sample(args, x, (int32_t)y);
    }
}

KERNEL(raster, draw_splat, SplatArgs)
KERNEL(raster, blend_splat, SplatArgs)
KERNEL(raster, draw_small_solid, SolidArgs)
KERNEL(raster, draw_large_solids, SolidArgs)
ROW_KERNEL(raster, resolve_sample, ResolveArgs, resolve_row)
KERNEL(raster, mark_cell, MarkCellArgs)
KERNEL(raster, outline_edge, OutlineArgs)

size_t canvas_samples(const Canvas *canvas) {
    return (size_t)canvas->width * (size_t)canvas->height;
}

void raster_clear(Device *device, const Canvas *canvas) {
    device_fill(device, canvas->nearest, UINT8_MAX, canvas_samples(canvas) * sizeof *canvas->nearest);
    if (canvas->blends) {
        device_fill(device, canvas->blends, 0, canvas_samples(canvas) * sizeof *canvas->blends);
    }
}

/* A GPU's team is a tile of threads; a CPU's takes whole rows. */
static void draw_solids(Device *device, const Canvas *canvas, const Model *model, Portion portion) {
    const bool on_gpu = device_is_cuda(device);
    const SolidArgs args = {
        .canvas = *canvas,
        .model = *model,
        .large = device_alloc(device, sizeof(LargeSolids)),
        .first = portion.first,
        .teams = (uint32_t)device_info(device)->processors * 8,
        .team_width = on_gpu ? 16 : 1,
        .team_height = on_gpu ? 16 : 2,
    };
    device_fill(device, args.large, 0, offsetof(LargeSolids, elements));
    LAUNCH(draw_small_solid, device, portion.count, &args);
    LAUNCH(draw_large_solids, device, args.teams * (uint32_t)(args.team_width * args.team_height), &args);
    device_free(device, args.large);
}

void raster_draw(Device *device, const Canvas *canvas, const Model *model, Pass pass, Portion portion) {
    if (model->shape != SHAPE_SPLAT) {
        if (pass == PASS_NEAREST) {
            draw_solids(device, canvas, model, portion);
        }
        return;
    }
    const SplatArgs args = {*canvas, *model, portion.first, portion.kept};
    const uint32_t count =
        portion.kept == GROUP_SIZE ? portion.count : divide_up(portion.count, GROUP_SIZE) * portion.kept;
    if (pass == PASS_NEAREST) {
        LAUNCH_PACED(draw_splat, device, count, &args);
    } else if (canvas->blends) {
        LAUNCH_PACED(blend_splat, device, count, &args);
    }
}

void raster_resolve(Device *device, const Canvas *canvas, const Model *models, uint32_t count,
                    uint32_t *layers) {
    Scratch scratch = {.device = device};
    const ResolveArgs args = {*canvas, scratch_upload(&scratch, models, count * sizeof *models), layers,
                              count, canvas->width};
    LAUNCH_PIXELS(resolve_sample, device, (uint32_t)canvas->width, (uint32_t)canvas->height, &args);
    scratch_release(&scratch);
}

OctreeCells raster_find_cells(Device *device, const Vec3 *positions, uint32_t count, CellGrid grid) {
    Scratch scratch = {.device = device};
    const uint32_t all = 1U << 3 * grid.level;
    const MarkCellArgs args = {positions, scratch_zeroed(&scratch, all), grid};
    LAUNCH(mark_cell, device, count, &args);
    OctreeCells cells = {.grid = grid};
    const uint32_t *numbers = mask_indices(&scratch, args.is_occupied, all, &cells.count);
    cells.numbers = device_alloc(device, cells.count * sizeof *numbers);
    device_copy(device, cells.numbers, numbers, cells.count * sizeof *numbers);
    scratch_release(&scratch);
    return cells;
}

void raster_outline(Device *device, const Canvas *canvas, const Model *model, const OctreeCells *cells,
                    uint32_t *layers) {
    if (layers && cells->count > 0) {
        const OutlineArgs args = {*canvas, *model, cells->numbers,
                                  layers + LAYER_NORMAL * canvas_samples(canvas), cells->grid};
        LAUNCH(outline_edge, device, cells->count * EDGES_PER_CELL, &args);
    }
}
