/* Sums of squared distances to planes (Garland and Heckbert, 1997). Each is kept about its own vertex, where
 * float32 is enough. */
#pragma once

#include "pointcloud/moments.h"

/* At an offset x: x . curve x + 2 slope . x + value. */
typedef struct {
    Scatter curve;
    Vec3 slope;
    float value;
} Quadric;
ASSERT_SIZE(Quadric, 40);

PORTABLE Vec3 scatter_apply(Scatter s, Vec3 v) {
    return vec3(s.squares.x * v.x + s.products.z * v.y + s.products.y * v.z,
                s.products.z * v.x + s.squares.y * v.y + s.products.x * v.z,
                s.products.y * v.x + s.products.x * v.y + s.squares.z * v.z);
}

PORTABLE float scatter_trace(Scatter s) {
    return s.squares.x + s.squares.y + s.squares.z;
}

/* Adds a plane through the vertex, weighted by `factor` times the length of its normal. */
PORTABLE Scatter add_plane(Scatter curve, Vec3 normal, float factor) {
    return scatter_add(curve,
                       moments_add(moments_none(), normal, factor / (vec3_length(normal) + TINY)).scatter);
}

PORTABLE Quadric quadric_add(Quadric a, Quadric b) {
    const Quadric sum = {scatter_add(a.curve, b.curve), vec3_add(a.slope, b.slope), a.value + b.value};
    return sum;
}

/* The same function about a place at `offset`. */
PORTABLE Quadric quadric_about(Quadric q, Vec3 offset) {
    const Vec3 slope = vec3_add(q.slope, scatter_apply(q.curve, offset));
    const Quadric moved = {q.curve, slope, q.value + vec3_dot(vec3_add(q.slope, slope), offset)};
    return moved;
}

/* The share of `edge`, from 0 to 1, at which it is least. */
PORTABLE float least_along(Quadric q, Vec3 edge) {
    const float share = -vec3_dot(q.slope, edge) / (vec3_dot(scatter_apply(q.curve, edge), edge) + TINY);
    return CLAMP(share, 0.0f, 1.0f);
}

/* The offset at which it is least, held back in the directions in which it barely changes. */
PORTABLE Vec3 least_nearby(Quadric q) {
    const float damping = 0.01f;
    const float scale = 1.0f / (scatter_trace(q.curve) + TINY);
    const Vec3 d = vec3_add(vec3_scale(q.curve.squares, scale), vec3(damping, damping, damping));
    const Vec3 p = vec3_scale(q.curve.products, scale);
    const Scatter adjugate = {{d.y * d.z - p.x * p.x, d.z * d.x - p.y * p.y, d.x * d.y - p.z * p.z},
                              {p.y * p.z - d.x * p.x, p.z * p.x - d.y * p.y, p.x * p.y - d.z * p.z}};
    const float determinant = scatter_apply(adjugate, vec3(d.x, p.z, p.y)).x;
    return vec3_scale(scatter_apply(adjugate, vec3_scale(q.slope, scale)), -1.0f / determinant);
}
