#pragma once

#include "base/random.h"
#include "pointcloud/segment/shape.h"

typedef struct {
    const uint32_t *finite; /* Indices. */
    uint32_t *drawn;
    uint32_t finite_count, drawn_count;
    uint64_t seed;
} DrawArgs;
ASSERT_SIZE(DrawArgs, 32);

/* One point from each of equal stretches: none comes twice, and a small cloud comes whole. */
PORTABLE void draw_for_guesses(const DrawArgs *args, uint32_t i) {
    const uint64_t begin = (uint64_t)i * args->finite_count / args->drawn_count;
    const uint64_t end = (uint64_t)(i + 1) * args->finite_count / args->drawn_count;
    Random random = random_stream(args->seed, i);
    args->drawn[i] = args->finite[begin + random_below(&random, (uint32_t)(end - begin))];
}

typedef struct {
    const Vec3 *positions;
    uint8_t *keep;
    Shape shape;
    double threshold;
    bool keep_inliers;
} InlierArgs;
ASSERT_SIZE(InlierArgs, 96);

PORTABLE void mark_by_shape(const InlierArgs *args, uint32_t i) {
    const Vec3 point = args->positions[i];
    const bool is_inlier = fabs(shape_distance(&args->shape, point)) <= args->threshold;
    args->keep[i] = vec3_is_finite(point) & (is_inlier == args->keep_inliers);
}
