/* Points as discs in their tangent planes. One pass finds the nearest surface at each sample; a second
 * averages the discs that lie on it, which smooths both magnified points and crowded ones.
 *
 * After Zwicker and others, "Surface splatting" (2001), and Schuetz and others, "Rendering point clouds with
 * compute shaders and vertex order optimization" (2021). */
#pragma once

#include "app/viewer/raster/paint.h"

/* The square of a radius, in samples, that reaches a sample's centre from anywhere. */
#define LEAST_REACH2 0.52f
/* In pixels. Bounds the work of one thread; closer up, the points stand apart. */
#define LARGEST_RADIUS 24.0f
/* A scanner's pixel covers more of a slanted surface; discs stretch with it, up to 2.5 times. */
#define LEAST_FACING2 0.16f
/* In radii: how far behind the nearest disc another still belongs to its surface. */
#define SURFACE_THICKNESS 3.0f
/* A disc's share of a sample, at which all points take part in the average. Of smaller ones, some do. */
#define AMPLE_RADIUS2 0.1f

enum {
    FULL_WEIGHT = 63,
    CHANNEL_BITS = 21, /* Of each sum in Blend.color and Blend.normal. */
    MOST_WEIGHT = 1 << (CHANNEL_BITS - 8),
    DEPTH_SUM_BITS = 40,
    DEPTH_BIAS = 1 << 22, /* Depths are summed as steps of float32 from the nearest, plus this. */
};

typedef struct {
    Canvas canvas;
    Model model;
    uint32_t first; /* Element. */
    uint32_t kept;  /* Of each group. */
} SplatArgs;
ASSERT_SIZE(SplatArgs, 264);

typedef struct {
    uint32_t element, point;
    Vec3 place, normal;
    Vec2 centre;
    float radius;     /* In samples. */
    float thickness;  /* The same in the view, but a sample at the least. */
    float xx, xy, yy; /* The ellipse is where this form of the offset from `centre` is below 1. */
    Vec2 slope;       /* Of the depth, per sample. */
    SampleBox box;
} Splat;

PORTABLE uint32_t scramble(uint32_t value) {
    value = (value ^ value >> 16) * 0x7FEB352DU;
    value = (value ^ value >> 15) * 0x846CA68BU;
    return value ^ value >> 16;
}

/* Evenly spaced within a group, but from a random start, so that the rows of a scan leave no pattern. */
PORTABLE uint32_t kept_element(uint32_t i, uint32_t kept) {
    if (kept == GROUP_SIZE) {
        return i;
    }
    const uint32_t group = i / kept;
    return group * GROUP_SIZE + (i % kept * GROUP_SIZE / kept + scramble(group)) % GROUP_SIZE;
}

/* False if the point is missing or out of sight. */
PORTABLE bool place_splat(const SplatArgs *args, uint32_t i, Splat *splat) {
    const Canvas *canvas = &args->canvas;
    const Model *model = &args->model;
    splat->element = args->first + kept_element(i, args->kept);
    if (splat->element >= model->count) {
        return false;
    }
    splat->point = model_point(model, splat->element);
    splat->place = model_to_view(model, model->columns.positions[splat->point]);
    if (!depth_is_drawn(splat->place.z)) {
        return false;
    }
    splat->centre = canvas_project(canvas, splat->place);
    splat->radius = model->radius * canvas->focal / splat->place.z;
    const float margin = 6.0f * MIN(splat->radius, LARGEST_RADIUS * canvas->scale) + 8.0f;
    return fabsf(splat->centre.x - canvas->centre.x) < canvas->centre.x + margin &&
           fabsf(splat->centre.y - canvas->centre.y) < canvas->centre.y + margin;
}

/* Projects the disc. As a covariance it is (I - n n' + s s') r^2, for the normal n and the stretch s. */
PORTABLE void shape_splat(const Canvas *canvas, const Model *model, Splat *splat) {
    const Vec3 normal = splat->normal = model_normal(model, splat->point);
    Vec3 stretch = vec3(0, 0, 0);
    float radius = splat->radius;
    if (model->sensor_distance > 0.0f) {
        const Vec3 beam = vec3_sub(splat->place, model->sensor);
        const float distance = MAX(vec3_length(beam), NEAR_DEPTH);
        const float along = vec3_dot(beam, normal);
        const float facing2 = along == 0.0f ? 1.0f : MAX(square(along / distance), LEAST_FACING2);
        const float gain = along == 0.0f ? 0.0f : 1.0f / (distance * sqrtf(facing2));
        stretch = vec3_scale(vec3_sub(beam, vec3_scale(normal, along)), gain);
        radius *= CLAMP(distance / model->sensor_distance, 0.7f, 2.0f);
    }
    radius = CLAMP(radius, model->least_radius * canvas->scale, LARGEST_RADIUS * canvas->scale);

    const Vec3 ray = vec3_scale(splat->place, 1.0f / splat->place.z);
    const Vec2 n = vec2(normal.x - ray.x * normal.z, normal.y - ray.y * normal.z);
    const Vec2 s = vec2(stretch.x - ray.x * stretch.z, stretch.y - ray.y * stretch.z);
    const float radius2 = radius * radius;
    const float xx = radius2 * (1.0f + ray.x * ray.x - n.x * n.x + s.x * s.x) + LEAST_REACH2;
    const float xy = radius2 * (ray.x * ray.y - n.x * n.y + s.x * s.y);
    const float yy = radius2 * (1.0f + ray.y * ray.y - n.y * n.y + s.y * s.y) + LEAST_REACH2;
    const float inverse = 1.0f / (xx * yy - xy * xy);
    splat->xx = yy * inverse;
    splat->xy = -2.0f * xy * inverse;
    splat->yy = xx * inverse;
    const Vec2 reach = vec2(sqrtf(xx), sqrtf(yy));
    splat->box = canvas_box(canvas, vec2(splat->centre.x - reach.x, splat->centre.y - reach.y),
                            vec2(splat->centre.x + reach.x, splat->centre.y + reach.y));

    const float sample_size = splat->place.z / canvas->focal;
    const float facing = vec3_dot(normal, ray);
    const float least_facing = 0.2f; /* Keeps a disc that is seen edge on from reaching far in depth. */
    const float per_sample = -sample_size / copysignf(MAX(fabsf(facing), least_facing), facing);
    splat->slope = vec2(normal.x * per_sample, normal.y * per_sample);
    splat->thickness = MAX(radius, 1.0f) * sample_size;
}

typedef struct {
    float distance2; /* From the centre; 1 at the rim. */
    float depth;
} SplatSample;

PORTABLE SplatSample sample_splat(const Splat *splat, int32_t x, int32_t y) {
    const float dx = (float)x + 0.5f - splat->centre.x;
    const float dy = (float)y + 0.5f - splat->centre.y;
    const float depth = splat->place.z + splat->slope.x * dx + splat->slope.y * dy;
    const SplatSample sample = {(splat->xx * dx + splat->xy * dy) * dx + splat->yy * dy * dy,
                                MAX(depth, NEAR_DEPTH)};
    return sample;
}

/* Discs are domed a little, so that of those on one surface the one with the closest centre wins. */
PORTABLE void draw_splat(const SplatArgs *args, uint32_t i) {
    Splat splat;
    if (!place_splat(args, i, &splat)) {
        return;
    }
    shape_splat(&args->canvas, &args->model, &splat);
    for (int32_t y = splat.box.top; y <= splat.box.bottom; y++) {
        for (int32_t x = splat.box.left; x <= splat.box.right; x++) {
            const SplatSample sample = sample_splat(&splat, x, y);
            if (sample.distance2 < 1.0f) {
                canvas_draw(&args->canvas, x, y, sample.depth + 0.5f * splat.thickness * sample.distance2,
                            args->model.first_id + splat.element);
            }
        }
    }
}

PORTABLE uint64_t spread_channels(Vec3 color) {
    const Color rounded = color_from_vector(color);
    return rounded.red | (uint64_t)rounded.green << CHANNEL_BITS | (uint64_t)rounded.blue << 2 * CHANNEL_BITS;
}

PORTABLE Vec3 mean_channels(uint64_t sums, uint32_t weight) {
    const uint32_t mask = (1U << CHANNEL_BITS) - 1;
    const Vec3 total = vec3((float)((uint32_t)sums & mask), (float)((uint32_t)(sums >> CHANNEL_BITS) & mask),
                            (float)(uint32_t)(sums >> 2 * CHANNEL_BITS));
    return vec3_scale(total, 1.0f / (float)weight);
}

/* The sums are integers, so they too are the same in any order. */
PORTABLE void blend_splat(const SplatArgs *args, uint32_t i) {
    const Canvas *canvas = &args->canvas;
    Splat splat;
    if (!place_splat(args, i, &splat) ||
        (float)scramble(splat.element) * (0x1p-32f * AMPLE_RADIUS2) > square(splat.radius)) {
        return;
    }
    shape_splat(canvas, &args->model, &splat);
    const uint64_t color = spread_channels(paint(&args->model, splat.point, splat.normal));
    const uint64_t normal = spread_channels(direction_color(facing_viewer(splat.normal, splat.place)));
    for (int32_t y = splat.box.top; y <= splat.box.bottom; y++) {
        for (int32_t x = splat.box.left; x <= splat.box.right; x++) {
            const SplatSample sample = sample_splat(&splat, x, y);
            const uint64_t weight =
                (uint32_t)(FULL_WEIGHT * square(MAX(1.0f - sample.distance2, 0.0f)) + 0.9f);
            if (weight == 0) {
                continue;
            }
            const float front = drawn_depth(canvas->nearest[y * canvas->width + x]);
            if (sample.depth < front + SURFACE_THICKNESS * splat.thickness) {
                const int32_t steps = (int32_t)float_bits(sample.depth) - (int32_t)float_bits(front);
                const uint64_t depth = (uint32_t)(CLAMP(steps, -DEPTH_BIAS, DEPTH_BIAS) + DEPTH_BIAS);
                Blend *blend = &canvas->blends[y * canvas->width + x];
                atomic_add64(&blend->color, weight * color);
                atomic_add64(&blend->normal, weight * normal);
                atomic_add64(&blend->weight_and_depth, weight << DEPTH_SUM_BITS | weight * depth);
            }
        }
    }
}
