/* One of three kernels finds each point's scatter, and a last one fits the planes. */
#pragma once

#include "gpu/atomics.h"
#include "pointcloud/octree/ball_moments.h"
#include "pointcloud/octree/nearest_lists_kernel.h"

/* In a window, a pixel is past a depth jump if it is farther away than this many times what a surface that
 * faces the camera would put between them. That admits slopes up to 78 degrees. */
#define MAX_STRETCH 5.0f

typedef struct {
    const Vec3 *positions;
    Vec3 *normals;  /* By index. Until the last kernel, the scatters' squares, or NaN. */
    Vec3 *products; /* The rest of the scatters. */
    float *curvatures;
    uint32_t *unfitted; /* Zeroed. */
    Octree tree;
    NodeMoments *node_moments;
    uint32_t *meetings;
    NearestLists nearest;
    Radius radius;
    Vec3 viewpoint;
    int32_t width, height, half_window;
} NormalArgs;
ASSERT_SIZE(NormalArgs, 208);

PORTABLE void store_scatter(const NormalArgs *args, uint32_t index, Moments moments) {
    if (moments.count >= MIN_PLANE_POINTS) {
        const Scatter scatter = moments_scatter(moments);
        args->normals[index] = scatter.squares;
        args->products[index] = scatter.products;
    }
}

PORTABLE void sum_node(const NormalArgs *args, uint32_t node) {
    store_node_moments(&args->tree, node, args->node_moments, args->meetings);
}

/* An item is a packet of slots. The last is filled with repeats. */
PORTABLE void scatter_in_ball(const NormalArgs *args, uint32_t item) {
    const OctreePoint *points = args->tree.points + (size_t)item * PACKET;
    const int filled = (int)MIN(args->tree.count - item * PACKET, (uint32_t)PACKET);
    Packet packet;
    memset(&packet, 0, sizeof packet);
    FOR_PACKET (lane) {
        set_lane(&packet.balls.centres.positions, lane, points[lane < filled ? lane : 0].position);
    }
    gather_ball_moments(&packet, &args->tree, args->node_moments, args->radius);
    FOR_PACKET (lane) {
        if (lane < filled) {
            store_scatter(args, points[lane].index, packet_moments(&packet, lane));
        }
    }
}

PORTABLE void scatter_of_nearest(const NormalArgs *args, uint32_t item) {
    const OctreePoint *points = args->tree.points;
    const OctreePoint point = points[args->nearest.first + item];
    const Neighbor *neighbors = nearest_list(&args->nearest, item);
    Moments moments = moments_none();
    for (uint32_t i = 0; i < args->nearest.wanted; i++) {
        moments = moments_add(moments, vec3_sub(points[neighbors[i].slot].position, point.position), 1.0f);
    }
    store_scatter(args, point.index, moments);
}

/* The square of the least distance to an adjacent pixel's point: the pitch here, on all but the steepest
 * slopes. Zero if there is none. */
PORTABLE float pixel_pitch2(const NormalArgs *args, int32_t x, int32_t y, Query centre) {
    float pitch2 = INFINITY;
    for (int32_t v = MAX(y - 1, 0); v <= MIN(y + 1, args->height - 1); v++) {
        for (int32_t u = MAX(x - 1, 0); u <= MIN(x + 1, args->width - 1); u++) {
            const float distance2 = rough_distance2(centre, args->positions[v * args->width + u]);
            pitch2 = ((distance2 > 0.0f) & (distance2 < pitch2)) ? distance2 : pitch2;
        }
    }
    return pitch2 < INFINITY ? pitch2 : 0.0f;
}

PORTABLE void scatter_in_window(const NormalArgs *args, uint32_t index) {
    const Query centre = query_at(args->positions[index]);
    if (!vec3_is_finite(centre.position)) {
        return;
    }
    const int32_t x = (int32_t)index % args->width;
    const int32_t y = (int32_t)index / args->width;
    const int32_t half = args->half_window;
    const float reach2 = MAX_STRETCH * MAX_STRETCH * pixel_pitch2(args, x, y, centre);
    Moments moments = moments_none();
    for (int32_t v = MAX(y - half, 0); v <= MIN(y + half, args->height - 1); v++) {
        for (int32_t u = MAX(x - half, 0); u <= MIN(x + half, args->width - 1); u++) {
            const Vec3 offset = query_offset(centre, args->positions[v * args->width + u]);
            if (vec3_dot(offset, offset) <= reach2 * (float)((u - x) * (u - x) + (v - y) * (v - y))) {
                moments = moments_add(moments, offset, 1.0f);
            }
        }
    }
    store_scatter(args, index, moments);
}

PORTABLE void fit_normal(const NormalArgs *args, size_t index) {
    const Vec3 *squares = &args->normals[index];
    const Vec3 *products = &args->products[index];
    const Vec3 *position = &args->positions[index];
    const Scatter scatter = {{squares->x, squares->y, squares->z}, {products->x, products->y, products->z}};
    const PlaneFit fit = fit_scatter(scatter);
    const Vec3 view = vec3_sub(args->viewpoint, vec3(position->x, position->y, position->z));
    const Vec3 turned = vec3_scale(fit.normal, vec3_dot(fit.normal, view) < 0.0f ? -1.0f : 1.0f);
    /* The devices' own NaNs differ in their bits. */
    const bool fitted = vec3_is_finite(turned);
    args->normals[index].x = fitted ? turned.x : NAN;
    args->normals[index].y = fitted ? turned.y : NAN;
    args->normals[index].z = fitted ? turned.z : NAN;
    args->curvatures[index] = fitted ? fit.curvature : NAN;
}

PORTABLE void count_unfitted(const NormalArgs *args, uint32_t index) {
    if (isnan(args->curvatures[index]) && vec3_is_finite(args->positions[index])) {
        atomic_add(args->unfitted, 1);
    }
}
