/* What the rasterising kernels draw, and what they draw on.
 *
 * A canvas has four samples a pixel, one, or fewer. Each keeps the depth and the number of its
 * nearest element in one word, so a single atomic minimum is the depth test, and the order of drawing never
 * matters. Lengths in the view are in units of the pivot's distance, which keeps clouds of any size within
 * float32. */
#pragma once

#include "app/viewer/coloring.h"
#include "gpu/atomics.h"

#define NOTHING_DRAWN UINT64_MAX
#define NEAR_DEPTH 1e-3f
#define FAR_DEPTH 1e9f

enum {
    GROUP_SIZE = 256, /* A draft draws the same number out of each run of this many elements. */
};

/* Weighted sums over the splats that lie on a sample's nearest surface; splat_kernel.h packs them. */
typedef struct {
    uint64_t color;
    uint64_t normal;
    uint64_t weight_and_depth;
} Blend;

typedef struct {
    uint64_t *nearest;
    Blend *blends; /* NULL if each sample just shows its nearest splat. */
    int32_t width, height;
    Vec2 centre;
    float focal;
    float scale; /* Samples along a pixel's side. */
} Canvas;
ASSERT_SIZE(Canvas, 40);

typedef enum {
    SHAPE_SPLAT,
    SHAPE_FACE,
    SHAPE_VOXEL,
} Shape;

/* A cloud's columns. All but the positions may be NULL. */
typedef struct {
    const Vec3 *positions;
    const Vec3 *normals;
    const uint32_t *colors; /* Red in the low byte. */
    const float *sigmas;
    const uint32_t *labels;
    const uint8_t *selected;
    const uint8_t *filled;
    const uint32_t *corners; /* Three for each face. */
} ModelColumns;

/* An item as one frame sees it. Its elements are its faces if it has any, or else its points. */
typedef struct {
    ModelColumns columns;
    Mat3 view_from_cloud;
    Mat3 world_from_cloud;
    Vec3 eye;              /* In the cloud. */
    float to_view;         /* Takes the cloud's lengths to the view's. */
    Vec3 sensor;           /* In the view. */
    float sensor_distance; /* At which splats have `radius`; 0 unless the cloud is a scan from `sensor`. */
    float radius;          /* Of a splat, in the view. */
    float least_radius;    /* In pixels. */
    float voxel_size;      /* In the view. */
    float scale_low, scale_gain; /* Take a sigma, or a z along the world's axis, to the scale's 0 to 1. */
    float exposure; /* Above 0, colours are a camera's linear values, and this takes them to 1 at white. */
    uint32_t tint;
    uint32_t coloring;
    uint32_t shape;
    uint32_t first_id; /* The elements of all models are numbered in one run. */
    uint32_t count;
} Model;
ASSERT_SIZE(Model, 216);

/* Samples from `left` to `right` and `top` to `bottom`, all included. */
typedef struct {
    int32_t left, top, right, bottom;
} SampleBox;

PORTABLE Vec3 model_to_view(const Model *model, Vec3 position) {
    return vec3_scale(mat3_apply(model->view_from_cloud, vec3_sub(position, model->eye)), model->to_view);
}

/* The point that stands for an element. */
PORTABLE uint32_t model_point(const Model *model, uint32_t element) {
    return model->columns.corners ? model->columns.corners[3 * (size_t)element] : element;
}

/* In the view; zero if there is none. */
PORTABLE Vec3 model_normal(const Model *model, uint32_t point) {
    const Vec3 none = vec3(0, 0, 0);
    const Vec3 normal = model->columns.normals ? model->columns.normals[point] : none;
    const float length2 = vec3_dot(normal, normal);
    return length2 > 1e-12f && length2 < 1e12f
               ? mat3_apply(model->view_from_cloud, vec3_scale(normal, 1.0f / sqrtf(length2)))
               : none;
}

PORTABLE Vec3 facing_viewer(Vec3 normal, Vec3 ray) {
    return vec3_dot(normal, ray) > 0.0f ? vec3_scale(normal, -1.0f) : normal;
}

/* False for NaN. */
PORTABLE bool depth_is_drawn(float depth) {
    return depth > NEAR_DEPTH && depth < FAR_DEPTH;
}

PORTABLE Vec2 canvas_project(const Canvas *canvas, Vec3 place) {
    const float scale = canvas->focal / place.z;
    return vec2(place.x * scale + canvas->centre.x, place.y * scale + canvas->centre.y);
}

/* Through a sample's centre, to a depth of 1. */
PORTABLE Vec3 canvas_ray(const Canvas *canvas, int32_t x, int32_t y) {
    const float step = 1.0f / canvas->focal;
    return vec3(((float)x + 0.5f - canvas->centre.x) * step, ((float)y + 0.5f - canvas->centre.y) * step,
                1.0f);
}

/* The first sample whose centre is not before `edge`, from 0 to `count`. NaN gives 0. */
PORTABLE int32_t first_sample_from(float edge, int32_t count) {
    return (int32_t)ceilf(CLAMP(edge - 0.5f, 0.0f, (float)count));
}

/* The samples whose centres lie between two corners. */
PORTABLE SampleBox canvas_box(const Canvas *canvas, Vec2 low, Vec2 high) {
    const SampleBox box = {first_sample_from(low.x, canvas->width), first_sample_from(low.y, canvas->height),
                           first_sample_from(high.x, canvas->width) - 1,
                           first_sample_from(high.y, canvas->height) - 1};
    return box;
}

PORTABLE void canvas_draw(const Canvas *canvas, int32_t x, int32_t y, float depth, uint32_t id) {
    uint64_t *nearest = &canvas->nearest[y * canvas->width + x];
    const uint64_t drawn = (uint64_t)float_bits(depth) << 32 | id;
    if (drawn < atomic_read64(nearest)) {
        atomic_min64(nearest, drawn);
    }
}

/* NaN for NOTHING_DRAWN. */
PORTABLE float drawn_depth(uint64_t drawn) {
    return float_from_bits((uint32_t)(drawn >> 32));
}

/* Which of `count` models an element belongs to. */
PORTABLE uint32_t find_model(const Model *models, uint32_t count, uint32_t id) {
    uint32_t first = 0;
    while (count > 1) {
        const uint32_t half = count / 2;
        first += models[first + half].first_id <= id ? half : 0;
        count -= half;
    }
    return first;
}
