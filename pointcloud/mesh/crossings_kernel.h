#pragma once

#include "gpu/atomics.h"
#include "pointcloud/measure/triangle_tree.h"
#include "pointcloud/octree/tree.h"

typedef struct {
    MeshView mesh;
    TriangleTree tree;
    uint8_t *marks;
    uint32_t *count;
} CrossingArgs;
ASSERT_SIZE(CrossingArgs, 120);

/* Whether an edge of `other` passes through the triangle. One that lies in its plane, within rounding, does
 * not. */
PORTABLE bool is_pierced(Corners triangle, Corners other) {
    const Vec3 ends[3] = {other.a, other.b, other.c};
    const Vec3 sides[2] = {vec3_sub(triangle.b, triangle.a), vec3_sub(triangle.c, triangle.a)};
    const Vec3 normal = vec3_cross(sides[0], sides[1]);
    const Vec3 up = vec3_scale(normal, 1.0f / (fabsf(normal.x) + fabsf(normal.y) + fabsf(normal.z)));
    for (int i = 0; i < 3; i++) {
        const Vec3 from = vec3_sub(ends[i], triangle.a);
        const Vec3 edge = vec3_sub(ends[(i + 1) % 3], ends[i]);
        const float height = vec3_dot(from, up);
        const float rise = vec3_dot(edge, up);
        const float share = -height / rise;
        if (!(share >= 0.0f && share <= 1.0f && square(rise) > 1e-10f * vec3_dot(edge, edge))) {
            continue;
        }
        const Vec3 hit = vec3_add(from, vec3_scale(edge, share));
        const float u = vec3_dot(vec3_cross(hit, sides[1]), up);
        const float v = vec3_dot(vec3_cross(sides[0], hit), up);
        if (u >= 0.0f && v >= 0.0f && u + v <= vec3_dot(normal, up)) {
            return true;
        }
    }
    return false;
}

PORTABLE bool triangles_cross(const MeshView *mesh, uint32_t own, uint32_t other) {
    for (int i = 0; i < 9; i++) {
        if (mesh->triangles[own].corners[i / 3] == mesh->triangles[other].corners[i % 3]) {
            return false;
        }
    }
    return is_pierced(corners_of(mesh, own), corners_of(mesh, other)) ||
           is_pierced(corners_of(mesh, other), corners_of(mesh, own));
}

PORTABLE bool spans_overlap(Vec3 own, float low, float high) {
    return (own.x <= high || own.y <= high || own.z <= high) &&
           (own.x >= low || own.y >= low || own.z >= low);
}

PORTABLE bool reaches_box(Corners own, Vec3 low, Vec3 high) {
    return spans_overlap(vec3(own.a.x, own.b.x, own.c.x), low.x, high.x) &&
           spans_overlap(vec3(own.a.y, own.b.y, own.c.y), low.y, high.y) &&
           spans_overlap(vec3(own.a.z, own.b.z, own.c.z), low.z, high.z);
}

PORTABLE bool crosses_leaf(const CrossingArgs *args, uint32_t triangle, Corners own, uint32_t number) {
    const TreeLeaf *leaf = &args->tree.leaves[number];
    for (int32_t lane = 0; lane < TREE_WIDTH; lane++) {
        const Vec3 a = lane_of(&leaf->a, lane);
        const Vec3 b = lane_of(&leaf->b, lane);
        const Vec3 c = lane_of(&leaf->c, lane);
        if (is_number(a.x) &&
            reaches_box(own, lower_corner(a, lower_corner(b, c)), upper_corner(a, upper_corner(b, c))) &&
            triangles_cross(&args->mesh, triangle,
                            args->tree.triangles[number * TREE_WIDTH + (uint32_t)lane])) {
            return true;
        }
    }
    return false;
}

/* The tree has no links, so the walk needs no stack: `child` counts along the level below `level`. */
PORTABLE void find_crossing(const CrossingArgs *args, uint32_t item) {
    const TriangleTree *tree = &args->tree;
    const uint32_t triangle = tree->triangles[item];
    const Corners own = corners_of(&args->mesh, triangle);
    for (uint32_t level = tree->top_level, child = 0; level <= tree->top_level;) {
        mind_watchdog();
        const TreeNode *node = &tree->nodes[tree->level_first[level] + child / TREE_WIDTH];
        const int32_t lane = (int32_t)(child % TREE_WIDTH);
        const bool is_near = reaches_box(own, lane_of(&node->low, lane), lane_of(&node->high, lane));
        if (is_near && level > 1) {
            level--;
            child *= TREE_WIDTH;
            continue;
        }
        if (is_near && crosses_leaf(args, triangle, own, child)) {
            atomic_add(args->count, 1);
            for (int i = 0; args->marks && i < 3; i++) {
                args->marks[args->mesh.triangles[triangle].corners[i]] = true;
            }
            return;
        }
        for (child++; child % TREE_WIDTH == 0; child /= TREE_WIDTH) {
            level++;
        }
    }
}
