/* The occupied cells of an octree's level: finding them, and outlining them over the finished layers. */
#pragma once

#include "app/viewer/raster/canvas.h"

enum {
    EDGES_PER_CELL = 12
};

/* A cube, split `level` times. A cell's number holds its x, y and z in `level` bits each. */
typedef struct {
    Vec3 corner;
    float cell_size;
    uint32_t level;
} CellGrid;

typedef struct {
    const Vec3 *positions;
    uint8_t *is_occupied;
    CellGrid grid;
} MarkCellArgs;
ASSERT_SIZE(MarkCellArgs, 40);

typedef struct {
    Canvas canvas;
    Model model;
    const uint32_t *cells;
    uint32_t *normal_layer;
    CellGrid grid;
} OutlineArgs;
ASSERT_SIZE(OutlineArgs, 296);

PORTABLE uint32_t cell_along(const CellGrid *grid, float offset) {
    return (uint32_t)CLAMP(offset / grid->cell_size, 0.0f, (float)((1U << grid->level) - 1));
}

PORTABLE void mark_cell(const MarkCellArgs *args, uint32_t i) {
    const CellGrid *grid = &args->grid;
    const Vec3 offset = vec3_sub(args->positions[i], grid->corner);
    if (vec3_is_finite(offset)) {
        args->is_occupied[cell_along(grid, offset.x) | cell_along(grid, offset.y) << grid->level |
                          cell_along(grid, offset.z) << 2 * grid->level] = 1;
    }
}

/* `corner` has a bit for each axis. */
PORTABLE Vec3 cell_corner(const CellGrid *grid, uint32_t cell, uint32_t corner) {
    const uint32_t mask = (1U << grid->level) - 1;
    const Vec3 steps =
        vec3((float)((cell & mask) + (corner & 1)), (float)((cell >> grid->level & mask) + (corner >> 1 & 1)),
             (float)((cell >> 2 * grid->level) + (corner >> 2)));
    return vec3_add(grid->corner, vec3_scale(steps, grid->cell_size));
}

/* Keeps the part of a line where dot(place, normal) is above `least`. False if there is none. */
PORTABLE bool clip_line(Vec3 *from, Vec3 *to, Vec3 normal, float least) {
    const float at_from = vec3_dot(*from, normal) - least;
    const float at_to = vec3_dot(*to, normal) - least;
    if (at_from < 0.0f && at_to > 0.0f) {
        *from = vec3_mix(*from, *to, at_from / (at_from - at_to));
    } else if (at_to < 0.0f && at_from > 0.0f) {
        *to = vec3_mix(*from, *to, at_from / (at_from - at_to));
    }
    return at_from > 0.0f || at_to > 0.0f;
}

PORTABLE bool clip_to_view(const Canvas *canvas, Vec3 *from, Vec3 *to) {
    const Vec2 slope = vec2(canvas->centre.x / canvas->focal, canvas->centre.y / canvas->focal);
    return clip_line(from, to, vec3(0, 0, 1), NEAR_DEPTH) && clip_line(from, to, vec3(1, 0, slope.x), 0) &&
           clip_line(from, to, vec3(-1, 0, slope.x), 0) && clip_line(from, to, vec3(0, 1, slope.y), 0) &&
           clip_line(from, to, vec3(0, -1, slope.y), 0);
}

PORTABLE void outline_sample(const OutlineArgs *args, Vec2 at, float depth) {
    const Canvas *canvas = &args->canvas;
    if (at.x >= 0.0f && at.x < (float)canvas->width && at.y >= 0.0f && at.y < (float)canvas->height) {
        const int32_t sample = (int32_t)at.y * canvas->width + (int32_t)at.x;
        const bool is_hidden = depth * (1.0f - 2.0f / canvas->focal) > drawn_depth(canvas->nearest[sample]);
        if (!is_hidden) {
            atomic_or(&args->normal_layer[sample], 0xFF000000U);
        }
    }
}

PORTABLE void outline_edge(const OutlineArgs *args, uint32_t i) {
    const Canvas *canvas = &args->canvas;
    const uint32_t cell = args->cells[i / EDGES_PER_CELL];
    const uint32_t axis = i % 3;
    const uint32_t across = (i / 3 & 1) << (axis + 1) % 3 | (i / 6 & 1) << (axis + 2) % 3;
    Vec3 from = model_to_view(&args->model, cell_corner(&args->grid, cell, across));
    Vec3 to = model_to_view(&args->model, cell_corner(&args->grid, cell, across | 1U << axis));
    if (!clip_to_view(canvas, &from, &to)) {
        return;
    }
    const Vec2 start = canvas_project(canvas, from);
    const Vec2 end = canvas_project(canvas, to);
    const Vec2 run = vec2(end.x - start.x, end.y - start.y);
    const bool is_steep = fabsf(run.y) > fabsf(run.x);
    const int32_t steps =
        1 + (int32_t)CLAMP(fabsf(is_steep ? run.y : run.x), 0.0f, (float)(canvas->width + canvas->height));
    for (int32_t step = 0; step <= steps; step++) {
        const float share = (float)step / (float)steps;
        const Vec2 at = vec2(start.x + share * run.x, start.y + share * run.y);
        const float depth = 1.0f / ((1.0f - share) / from.z + share / to.z);
        outline_sample(args, at, depth);
        if (canvas->scale > 1.0f) {
            outline_sample(args, is_steep ? vec2(at.x + 1.0f, at.y) : vec2(at.x, at.y + 1.0f), depth);
        }
    }
}
