/* Each point or triangle gets a run of whole numbers as long as its weight, and samples fall along those. */
#pragma once

#include "base/random.h"
#include "gpu/stripes.h"
#include "pointcloud/measure/mesh_view.h"
#include "pointcloud/octree/tree.h"

typedef struct {
    MeshView surface; /* Without triangles, its elements are its points. */
    const Vec3 *normals;
    double *stripe_areas;
    uint32_t *starts; /* By element: its weight, and then where its run starts. */
    Vec3 *sample_positions;
    Vec3 *sample_normals;
    uint32_t *sources;
    double weight_per_area;
    Vec3 centre;
    float radius;
    uint32_t element_count;
    uint32_t total_weight;
    uint32_t sample_count;
} SampleArgs;
ASSERT_SIZE(SampleArgs, 120);

PORTABLE bool box_is_near(const SampleArgs *args, Vec3 low, Vec3 high) {
    return vec3_length(vec3_sub(lower_corner(upper_corner(args->centre, low), high), args->centre)) <=
           args->radius;
}

PORTABLE double area_to_sample(const SampleArgs *args, uint32_t triangle) {
    const Corners t = corners_of(&args->surface, triangle);
    const bool counts = corners_are_finite(t) && !triangle_is_filled(&args->surface, triangle) &&
                        box_is_near(args, lower_corner(t.a, lower_corner(t.b, t.c)),
                                    upper_corner(t.a, upper_corner(t.b, t.c)));
    return counts ? vec3d_length(area_normal(t)) : 0.0;
}

PORTABLE void sum_sampled_area(const SampleArgs *args, uint32_t stripe) {
    double area = 0.0;
    for (uint32_t i = stripe_first(stripe); i < stripe_end(stripe, args->element_count); i += STRIPE_STEP) {
        area += area_to_sample(args, i);
    }
    args->stripe_areas[stripe] = area;
}

PORTABLE void weigh_element(const SampleArgs *args, uint32_t i) {
    const MeshView *surface = &args->surface;
    if (surface->triangle_count > 0) {
        args->starts[i] = (uint32_t)(area_to_sample(args, i) * args->weight_per_area + 0.5);
    } else {
        const Vec3 point = surface->positions[i];
        args->starts[i] = vec3_is_finite(point) && !(surface->filled && surface->filled[i]) &&
                          box_is_near(args, point, point);
    }
}

/* The last whose run starts at or before the number. */
PORTABLE uint32_t element_at(const SampleArgs *args, uint32_t number) {
    uint32_t first = 0;
    for (uint32_t count = args->element_count; count > 1; count -= count / 2) {
        first += args->starts[first + count / 2] <= number ? count / 2 : 0;
    }
    return first;
}

/* One from each of equal stretches of the numbers, at random, so that no pattern in the input shows. */
PORTABLE void draw_from_surface(const SampleArgs *args, uint32_t i) {
    Random random = random_stream(1, i);
    const uint32_t begin = (uint32_t)((uint64_t)i * args->total_weight / args->sample_count);
    const uint32_t end = (uint32_t)((i + 1ULL) * args->total_weight / args->sample_count);
    const uint32_t element = element_at(args, begin + random_below(&random, end - begin));
    args->sources[i] = element;
    if (args->surface.triangle_count > 0) {
        const Corners t = corners_of(&args->surface, element);
        const float outward = sqrtf((float)random_uniform(&random));
        const Vec3 to_far_side =
            vec3_add(vec3_sub(t.b, t.a), vec3_scale(vec3_sub(t.c, t.b), (float)random_uniform(&random)));
        args->sample_positions[i] = vec3_add(t.a, vec3_scale(to_far_side, outward));
        args->sample_normals[i] = vec3d_narrow(vec3d_normalized(area_normal(t)));
    } else {
        args->sample_positions[i] = args->surface.positions[element];
        if (args->normals) {
            args->sample_normals[i] = args->normals[element];
        }
    }
}
