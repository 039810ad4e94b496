/* The colour of a point before it is lit: red, green and blue from 0 to 255. */
#pragma once

#include "app/viewer/raster/canvas.h"

PORTABLE Vec3 unpack_color(uint32_t color) {
    return vec3((float)(color & 0xFF), (float)(color >> 8 & 0xFF), (float)(color >> 16 & 0xFF));
}

PORTABLE uint32_t pack_color(Vec3 color) {
    const Color rounded = color_from_vector(color);
    return (uint32_t)rounded.red | (uint32_t)rounded.green << 8 | (uint32_t)rounded.blue << 16;
}

/* A vector no longer than 1, as a colour. */
PORTABLE Vec3 direction_color(Vec3 direction) {
    return vec3_add(vec3_scale(direction, 127.0f), vec3(128, 128, 128));
}

PORTABLE Vec3 unknown_color(void) {
    return vec3(128, 132, 138);
}

PORTABLE Vec3 scale_paint(const Model *model, float value) {
    return is_number(value) ? color_vector(scale_color((value - model->scale_low) * model->scale_gain))
                            : unknown_color();
}

PORTABLE Vec3 normal_paint(const Model *model, Vec3 seen) {
    const Vec3 *rows = model->view_from_cloud.rows;
    const Vec3 in_cloud = vec3_add(vec3_add(vec3_scale(rows[0], seen.x), vec3_scale(rows[1], seen.y)),
                                   vec3_scale(rows[2], seen.z));
    const Vec3 normal = mat3_apply(model->world_from_cloud, in_cloud);
    return direction_color(vec3(normal.x, -normal.y, -normal.z));
}

/* A square root stands in for sRGB's curve. */
PORTABLE Vec3 texture_paint(const Model *model, uint32_t point) {
    const Vec3 color = unpack_color(model->columns.colors[point]);
    if (model->exposure == 0.0f) {
        return color;
    }
    const Vec3 exposed = vec3_scale(color, model->exposure);
    return vec3_scale(
        vec3(sqrtf(MIN(exposed.x, 1.0f)), sqrtf(MIN(exposed.y, 1.0f)), sqrtf(MIN(exposed.z, 1.0f))), 255.0f);
}

PORTABLE Vec3 plain_paint(const Model *model, uint32_t point, Vec3 normal) {
    const ModelColumns *columns = &model->columns;
    switch (model->coloring) {
    case COLOR_BY_TEXTURE:
        return columns->colors ? texture_paint(model, point) : unpack_color(model->tint);
    case COLOR_BY_DEPTH:
        return scale_paint(model, vec3_dot(model->world_from_cloud.rows[2], columns->positions[point]));
    case COLOR_BY_NORMAL:
        return normal_paint(model, normal);
    case COLOR_BY_SIGMA:
        return columns->sigmas ? scale_paint(model, columns->sigmas[point]) : unknown_color();
    case COLOR_BY_CLUSTER:
        return columns->labels && columns->labels[point] != UINT32_MAX
                   ? color_vector(label_color(columns->labels[point]))
                   : unknown_color();
    default:
        return unpack_color(model->tint);
    }
}

/* `normal` is in the view. */
PORTABLE Vec3 paint(const Model *model, uint32_t point, Vec3 normal) {
    const Vec3 plain = plain_paint(model, point, normal);
    const bool is_filled = model->columns.filled && model->columns.filled[point];
    const Vec3 color = is_filled ? vec3_mix(plain, color_vector(filled_color()), 0.85f) : plain;
    const bool is_selected = model->columns.selected && model->columns.selected[point];
    return is_selected ? vec3_mix(color, color_vector(selection_color()), 0.85f) : color;
}
