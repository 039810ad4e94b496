/* Gauss-Newton's normal equations, in a frame (u, v, axis) at the shape's centre. The unknowns:
 *
 *   plane      tilts towards u and v, shift along the axis
 *   sphere     shifts along u, v and the axis, radius
 *   cylinder   tilts towards u and v, shifts along u and v, radius
 */
#pragma once

#include "gpu/stripes.h"
#include "pointcloud/segment/shape.h"

enum {
    MAX_SHAPE_UNKNOWNS = 5
};

/* All doubles, so that they add up as a row. */
typedef struct {
    double normal[MAX_SHAPE_UNKNOWNS * (MAX_SHAPE_UNKNOWNS + 1) / 2]; /* The lower triangle, by rows. */
    double right[MAX_SHAPE_UNKNOWNS];
    Vec3d position;
    double inliers;
    double squared_error;
} ShapeSums;
ASSERT_SIZE(ShapeSums, 200);

typedef struct {
    const Vec3 *positions;
    ShapeSums *sums;
    Shape shape;
    Mat3d frame;
    double threshold;
    uint32_t count;
} ShapeSumArgs;
ASSERT_SIZE(ShapeSumArgs, 168);

PORTABLE int shape_unknowns(uint32_t kind) {
    return kind == SHAPE_PLANE ? 3 : kind == SHAPE_SPHERE ? 4 : 5;
}

PORTABLE void add_equation(ShapeSums *sums, const double *slopes, int unknowns, double distance) {
    UNROLL
    for (int i = 0; i < unknowns; i++) {
        UNROLL
        for (int j = 0; j <= i; j++) {
            sums->normal[i * (i + 1) / 2 + j] += slopes[i] * slopes[j];
        }
        sums->right[i] -= slopes[i] * distance;
    }
}

/* `q` is the point in the shape's frame. */
PORTABLE void add_inlier(ShapeSums *sums, const Shape *shape, Vec3d q, double distance) {
    const double inward = -1.0 / MAX(distance + shape->radius, 1e-300);
    if (shape->kind == SHAPE_PLANE) {
        const double slopes[] = {q.x, q.y, -1.0};
        add_equation(sums, slopes, 3, distance);
    } else if (shape->kind == SHAPE_SPHERE) {
        const double slopes[] = {q.x * inward, q.y * inward, q.z * inward, -1.0};
        add_equation(sums, slopes, 4, distance);
    } else {
        const double slopes[] = {q.x * inward * q.z, q.y * inward * q.z, q.x * inward, q.y * inward, -1.0};
        add_equation(sums, slopes, 5, distance);
    }
    sums->position = vec3d_add(sums->position, q);
    sums->inliers += 1.0;
    sums->squared_error += distance * distance;
}

PORTABLE Vec3d in_shape_frame(const ShapeSumArgs *args, Vec3 point) {
    return mat3d_apply(args->frame, vec3d_sub(vec3_widen(point), args->shape.center));
}

PORTABLE void sum_inliers(const ShapeSumArgs *args, uint32_t stripe) {
    ShapeSums sums = {{0}, {0}, {0, 0, 0}, 0, 0};
    for (uint32_t i = stripe_first(stripe); i < stripe_end(stripe, args->count); i += STRIPE_STEP) {
        const Vec3 point = args->positions[i];
        const double distance = shape_distance(&args->shape, point);
        if (fabs(distance) <= args->threshold) {
            add_inlier(&sums, &args->shape, in_shape_frame(args, point), distance);
        }
    }
    args->sums[stripe] = sums;
}
