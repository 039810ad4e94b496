#pragma once

#include "base/random.h"
#include "gpu/atomics.h"
#include "pointcloud/align/surface.h"
#include "pointcloud/moments.h"
#include "pointcloud/octree/nearest_lists_kernel.h"

typedef struct {
    const uint32_t *finite; /* The indices to draw from. */
    const Vec3 *positions, *normals;
    const float *sigmas;
    Vec3 *drawn_positions, *drawn_normals;
    float *drawn_sigmas;
    uint32_t finite_count, drawn_count;
    Vec3 centre;
    uint32_t padding;
} DrawArgs;
ASSERT_SIZE(DrawArgs, 80);

/* One at random from each run of points, since a fixed stride would pick a grid's columns. */
PORTABLE void draw_point(const DrawArgs *args, uint32_t i) {
    const uint32_t begin = spread_index(i, args->drawn_count, args->finite_count);
    const uint32_t end = spread_index(i + 1, args->drawn_count, args->finite_count);
    Random random = {i};
    const uint32_t index = args->finite[begin + random_below(&random, end - begin)];
    args->drawn_positions[i] = vec3_sub(args->positions[index], args->centre);
    if (args->drawn_normals) {
        args->drawn_normals[i] = args->normals[index];
    }
    if (args->drawn_sigmas) {
        args->drawn_sigmas[i] = args->sigmas[index];
    }
}

typedef struct {
    NearestLists nearest;
    const Vec3 *normals; /* By index, or NULL. They give the fitted ones their signs. */
    const float *sigmas; /* Likewise. */
    Surfel *surfels;
    Vec3 *flattened;   /* By index, or NULL: each point, dropped onto its plane. */
    float sigma_share; /* Of the variance, that averaging has left. */
    uint32_t keeps_normals;
} DescribeArgs;
ASSERT_SIZE(DescribeArgs, 128);

/* In radii of the neighbourhood. The mean of a half disc lies 0.42 from its centre. */
#define BORDER_OFFSET 0.3f
#define STRAY_HEIGHT 0.4f
#define STRAY_CURVATURE 0.2f

PORTABLE void describe_sample(const DescribeArgs *args, uint32_t item) {
    const OctreePoint *points = args->nearest.tree.points;
    const uint32_t slot = args->nearest.first + item;
    const OctreePoint point = points[slot];
    const Neighbor *neighbors = nearest_list(&args->nearest, item);
    Moments moments = moments_none();
    Vec3 offset = vec3(0.0f, 0.0f, 0.0f);
    for (uint32_t i = 0; i < args->nearest.wanted; i++) {
        offset = vec3_sub(points[neighbors[i].slot].position, point.position);
        moments = moments_add(moments, offset, 1.0f);
    }
    const Scatter scatter = moments_scatter(moments);
    const PlaneFit plane = fit_scatter(scatter);
    const float spread = (scatter.squares.x + scatter.squares.y + scatter.squares.z) / moments.count;
    const float radius = vec3_length(offset);
    Surfel surfel = {plane.normal, plane.curvature * spread, radius, sqrtf(plane.curvature * spread), 0, 0};
    if (args->normals) {
        const Vec3 given = args->normals[point.index];
        const float sign = vec3_dot(given, plane.normal) < 0.0f ? -1.0f : 1.0f;
        surfel.normal = args->keeps_normals ? given : vec3_scale(plane.normal, sign);
    }
    if (args->sigmas && args->sigmas[point.index] > 0.0f && args->sigmas[point.index] < INFINITY) {
        surfel.variance = 0.5f * (surfel.variance + args->sigma_share * square(args->sigmas[point.index]));
    }
    const Vec3 mean = moments_mean(moments);
    const float height = vec3_dot(mean, plane.normal);
    surfel.imbalance = sqrtf(fabsf(vec3_dot(mean, mean) - square(height))) / radius;
    const bool is_flat = fabsf(height) < STRAY_HEIGHT * radius && plane.curvature < STRAY_CURVATURE;
    if (!vec3_is_finite(surfel.normal) || !(is_flat || args->keeps_normals)) {
        surfel.flags = SURFEL_STRAY;
    } else if (surfel.imbalance > BORDER_OFFSET) {
        surfel.flags = SURFEL_BORDER;
    }
    args->surfels[slot] = surfel;
    if (args->flattened) {
        args->flattened[point.index] = vec3_add(point.position, vec3_scale(plane.normal, height));
    }
}

/* Points far apart are strays, unless they lie flat, as on a surface far from the sensor. */
PORTABLE bool is_stray(Surfel surfel, float typical_radius) {
    return (surfel.flags & SURFEL_STRAY) || (surfel.radius > 3.0f * typical_radius &&
                                             (surfel.roughness > 0.04f * surfel.radius || surfel.flags));
}

typedef struct {
    Octree tree;
    const Surfel *surfels;
    Vec3 *positions;
    Surfel *picked;
    uint32_t count, padding;
} SketchArgs;
ASSERT_SIZE(SketchArgs, 56);

PORTABLE void pick_sample(const SketchArgs *args, uint32_t i) {
    const uint32_t slot = spread_index(i, args->count, args->tree.count);
    args->positions[i] = args->tree.points[slot].position;
    args->picked[i] = args->surfels[slot];
}

typedef enum {
    SIGNS_AS_GIVEN,
    SIGNS_FROM_EYE,
    SIGNS_FROM_SKETCH,
} SignSource;

enum {
    SIGN_VOTERS = 4
};

/* What was learnt about a view as a whole, for each of its samples to take on. */
typedef struct {
    Octree tree;
    Surfel *surfels;
    uint8_t *is_used;
    Sight sight;
    Octree sketch;
    const Vec3 *sketch_normals; /* By index. */
    uint32_t sign_source;
    float sign; /* Applied after that. */
    float typical_radius;
    Vec3 backdrop_normal;
    float backdrop_offset;
    float backdrop_thickness; /* 0 if there is none. */
    uint32_t backdrop_stride; /* One in so many of its samples is used. */
    uint32_t padding;
} SettleArgs;
ASSERT_SIZE(SettleArgs, 168);

/* Positive if two normals are on the same side of the surface. Their parts along the line between the points
 * are left out, which carries the side round sharp edges, and says nothing across a wall or a step. */
PORTABLE float side_agreement(Vec3 offset, Vec3 a, Vec3 b) {
    const float length2 = vec3_dot(offset, offset);
    return vec3_dot(a, b) - (length2 > 0.0f ? vec3_dot(a, offset) * vec3_dot(b, offset) / length2 : 0.0f);
}

PORTABLE float outward_vote(const SettleArgs *args, Vec3 position, Vec3 normal) {
    if (args->sign_source != SIGNS_FROM_SKETCH) {
        return args->sign_source == SIGNS_FROM_EYE ? vec3_dot(normal, vec3_sub(args->sight.eye, position))
                                                   : 1.0f;
    }
    Neighbor voters[SIGN_VOTERS];
    const uint32_t count = find_nearest(&args->sketch, query_at(position), INFINITY, SIGN_VOTERS, voters);
    float vote = 0.0f;
    for (uint32_t i = 0; i < count; i++) {
        const OctreePoint voter = args->sketch.points[voters[i].slot];
        vote +=
            side_agreement(vec3_sub(voter.position, position), normal, args->sketch_normals[voter.index]) /
            (float)(i + 1);
    }
    return vote;
}

PORTABLE void settle_sample(const SettleArgs *args, uint32_t slot) {
    const Vec3 position = args->tree.points[slot].position;
    Surfel surfel = args->surfels[slot];
    surfel.flags |= is_stray(surfel, args->typical_radius) ? SURFEL_STRAY : 0;
    if (!(surfel.flags & SURFEL_STRAY)) {
        const bool is_outward = outward_vote(args, position, surfel.normal) >= 0.0f;
        surfel.normal = vec3_scale(surfel.normal, is_outward ? args->sign : -args->sign);
        const float height = vec3_dot(args->backdrop_normal, position) - args->backdrop_offset;
        surfel.flags |= fabsf(height) < args->backdrop_thickness ? SURFEL_BACKDROP : 0;
        int32_t cell;
        float depth;
        if (args->sight.depths && sight_locate(&args->sight, position, &cell, &depth)) {
            atomic_min(&args->sight.depths[cell], float_bits(depth));
        }
    }
    args->surfels[slot] = surfel;
    args->is_used[slot] =
        !surfel.flags || (surfel.flags == SURFEL_BACKDROP && slot % args->backdrop_stride == 0);
}

typedef struct {
    Surface surface;
    uint32_t *hidden;
} HiddenArgs;
ASSERT_SIZE(HiddenArgs, 136);

PORTABLE void count_hidden(const HiddenArgs *args, uint32_t slot) {
    const Surface *surface = &args->surface;
    if (!(surface->surfels[slot].flags & SURFEL_STRAY) &&
        sight_clearance(&surface->sight, surface->tree.points[slot].position, -1.0f) >
            4.0f * surface->spacing) {
        atomic_add(args->hidden, 1);
    }
}

typedef struct {
    Octree tree;
    const Surfel *surfels;
    Vec3 *positions, *normals;
} PartArgs;
ASSERT_SIZE(PartArgs, 48);

/* As a cloud, in which all that is not the part is missing. */
PORTABLE void export_part(const PartArgs *args, uint32_t slot) {
    const bool is_part = !(args->surfels[slot].flags & (SURFEL_STRAY | SURFEL_BACKDROP));
    args->positions[slot] = is_part ? args->tree.points[slot].position : vec3(NAN, NAN, NAN);
    args->normals[slot] = args->surfels[slot].normal;
}
