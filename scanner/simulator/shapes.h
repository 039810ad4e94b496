/* The shapes of a scene as kernels hold them, and where a ray meets them. */
#pragma once

#include "gpu/block.h"
#include "scanner/simulator/truth.h"

enum {
    BVH_WIDTH = 4,
    MAX_BVH_DEPTH = 32,
};

typedef struct {
    Vec3 center;
    float radius;
} Ball;

/* Open at both ends, which scenes hide. */
typedef struct {
    Vec3 middle;
    Vec3 axis;
    float half_length;
    float radius;
} Rod;

typedef struct {
    Vec3 corners[3];
} Facet;

typedef struct {
    uint32_t first; /* A leaf's first facet, or a node. */
    uint32_t count; /* Of facets; 0 unless this is a leaf. */
} BvhChild;

/* A node of a bounding volume hierarchy. The CPU tests its children's boxes as one vector. */
typedef struct {
    float sides[2][3][BVH_WIDTH]; /* Low or high, axis, child. An absent child's box is inside out. */
    BvhChild children[BVH_WIDTH];
} BvhNode;
ASSERT_SIZE(BvhNode, 128);

typedef struct {
    const BvhNode *nodes; /* NULL without a mesh. */
    const Facet *facets;  /* In the board's frame, where the faces of most parts are square to their boxes. */
    Mat3 board_from_first;
    Vec3 board_origin;
    uint32_t has_board;
    uint32_t ball_count;
    uint32_t rod_count;
    Ball balls[MAX_SPHERES];
    Rod rods[MAX_RODS];
    uint32_t padding;
} Shapes;
ASSERT_SIZE(Shapes, 320);

typedef enum {
    SURFACE_NONE,
    SURFACE_BOARD,
    SURFACE_BALL,
    SURFACE_ROD,
    SURFACE_MESH,
} Surface;

/* Each meet_ function shortens the ray to its shape, if that is nearer than what it has met so far. */
typedef struct {
    Vec3 origin;
    Vec3 direction; /* Of unit length. */
    float length;
    Surface surface;
    Vec3 normal; /* Of any length, and either sign. */
} SceneRay;

PORTABLE void stop_ray(SceneRay *ray, float length, Surface surface, Vec3 normal) {
    if (length > 0.0f && length < ray->length) {
        ray->length = length;
        ray->surface = surface;
        ray->normal = normal;
    }
}

PORTABLE Vec3 advance(Vec3 from, Vec3 direction, float length) {
    return vec3_add(from, vec3_scale(direction, length));
}

PORTABLE void meet_board(const Shapes *shapes, SceneRay *ray) {
    const Vec3 normal = shapes->board_from_first.rows[2];
    const float height = vec3_dot(normal, vec3_sub(shapes->board_origin, ray->origin));
    stop_ray(ray, height / vec3_dot(normal, ray->direction), SURFACE_BOARD, normal);
}

/* Works from the ray's closest approach: the usual discriminant cancels most of float32's digits. */
PORTABLE void meet_ball(const Ball *ball, SceneRay *ray) {
    const Vec3 start = vec3_sub(ray->origin, ball->center);
    const float along = -vec3_dot(start, ray->direction);
    const Vec3 closest = advance(start, ray->direction, along);
    const float inside = square(ball->radius) - vec3_dot(closest, closest);
    if (inside > 0.0f) {
        const float back = sqrtf(inside);
        stop_ray(ray, along - back, SURFACE_BALL, advance(closest, ray->direction, -back));
    }
}

/* The same, seen along the rod's axis. */
PORTABLE void meet_rod(const Rod *rod, SceneRay *ray) {
    const Vec3 offset = vec3_sub(ray->origin, rod->middle);
    const float height = vec3_dot(offset, rod->axis);
    const float climb = vec3_dot(ray->direction, rod->axis);
    const Vec3 start = advance(offset, rod->axis, -height);
    const Vec3 across = advance(ray->direction, rod->axis, -climb);
    const float speed_squared = vec3_dot(across, across);
    const float along = -vec3_dot(start, across) / speed_squared;
    const Vec3 closest = advance(start, across, along);
    const float inside = square(rod->radius) - vec3_dot(closest, closest);
    if (inside > 0.0f) {
        const float back = sqrtf(inside / speed_squared);
        if (fabsf(height + climb * (along - back)) <= rod->half_length) {
            stop_ray(ray, along - back, SURFACE_ROD, advance(closest, across, -back));
        }
    }
}

/* Two facets compute the side of their shared edge with exactly opposite signs, so no ray slips between. */
PORTABLE void meet_facet(const Facet *facet, SceneRay *ray) {
    const Vec3 a = vec3_sub(facet->corners[0], ray->origin);
    const Vec3 b = vec3_sub(facet->corners[1], ray->origin);
    const Vec3 c = vec3_sub(facet->corners[2], ray->origin);
    const float side_ab = vec3_dot(ray->direction, vec3_cross(a, b));
    const float side_bc = vec3_dot(ray->direction, vec3_cross(b, c));
    const float side_ca = vec3_dot(ray->direction, vec3_cross(c, a));
    if (MIN(side_ab, MIN(side_bc, side_ca)) >= 0.0f || MAX(side_ab, MAX(side_bc, side_ca)) <= 0.0f) {
        const Vec3 normal = vec3_cross(vec3_sub(facet->corners[1], facet->corners[0]),
                                       vec3_sub(facet->corners[2], facet->corners[0]));
        stop_ray(ray, vec3_dot(normal, a) / vec3_dot(normal, ray->direction), SURFACE_MESH, normal);
    }
}

/* Where the ray enters each child's box; infinite if it does not. `inverse` is 1 / direction. */
PORTABLE void enter_boxes(const BvhNode *node, const SceneRay *ray, Vec3 inverse, float *entries) {
    const int x = inverse.x < 0.0f;
    const int y = inverse.y < 0.0f;
    const int z = inverse.z < 0.0f;
    const Vec3 from = ray->origin;
    FOR_FEW_LANES (child, BVH_WIDTH) {
        const float in_x = (node->sides[x][0][child] - from.x) * inverse.x;
        const float in_y = (node->sides[y][1][child] - from.y) * inverse.y;
        const float in_z = (node->sides[z][2][child] - from.z) * inverse.z;
        const float out_x = (node->sides[1 - x][0][child] - from.x) * inverse.x;
        const float out_y = (node->sides[1 - y][1][child] - from.y) * inverse.y;
        const float out_z = (node->sides[1 - z][2][child] - from.z) * inverse.z;
        const float entry = MAX(MAX(in_x, in_y), MAX(in_z, 0.0f));
        entries[child] = entry <= MIN(MIN(out_x, out_y), out_z) ? entry : INFINITY;
    }
}

/* Depth first, and the nearest child first. */
PORTABLE void walk_bvh(const Shapes *shapes, SceneRay *ray) {
    const Vec3 inverse = vec3(1.0f / ray->direction.x, 1.0f / ray->direction.y, 1.0f / ray->direction.z);
    struct {
        BvhChild child;
        float entry;
    } waiting[(BVH_WIDTH - 1) * MAX_BVH_DEPTH + 1];
    memset(&waiting[0], 0, sizeof waiting[0]); /* The root. */
    for (int count = 1; count > 0;) {
        const BvhChild next = waiting[--count].child;
        if (waiting[count].entry >= ray->length) {
            continue;
        }
        if (next.count > 0) {
            for (uint32_t i = 0; i < next.count; i++) {
                meet_facet(&shapes->facets[next.first + i], ray);
            }
            continue;
        }
        const BvhNode *node = &shapes->nodes[next.first];
        float entries[BVH_WIDTH];
        enter_boxes(node, ray, inverse, entries);
        const int siblings = count;
        for (int child = 0; child < BVH_WIDTH; child++) {
            if (entries[child] < ray->length) {
                int place = count++;
                for (; place > siblings && waiting[place - 1].entry < entries[child]; place--) {
                    waiting[place] = waiting[place - 1];
                }
                waiting[place].child = node->children[child];
                waiting[place].entry = entries[child];
            }
        }
    }
}

PORTABLE void meet_mesh(const Shapes *shapes, SceneRay *ray) {
    const Vec3 *axes = shapes->board_from_first.rows;
    SceneRay local = *ray;
    local.origin = mat3_apply(shapes->board_from_first, vec3_sub(ray->origin, shapes->board_origin));
    local.direction = mat3_apply(shapes->board_from_first, ray->direction);
    walk_bvh(shapes, &local);
    const Vec3 n = local.normal;
    stop_ray(ray, local.length, SURFACE_MESH,
             advance(advance(vec3_scale(axes[0], n.x), axes[1], n.y), axes[2], n.z));
}

PORTABLE SceneRay cast_ray(const Shapes *shapes, Vec3 origin, Vec3 direction, float length) {
    SceneRay ray = {origin, direction, length, SURFACE_NONE, {0.0f, 0.0f, 0.0f}};
    if (shapes->has_board) {
        meet_board(shapes, &ray);
    }
    for (uint32_t i = 0; i < shapes->ball_count; i++) {
        meet_ball(&shapes->balls[i], &ray);
    }
    for (uint32_t i = 0; i < shapes->rod_count; i++) {
        meet_rod(&shapes->rods[i], &ray);
    }
    if (shapes->nodes && !isnan(direction.x)) {
        meet_mesh(shapes, &ray);
    }
    return ray;
}
