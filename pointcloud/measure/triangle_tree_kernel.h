/* Ordering triangles, and packing them into leaves and nodes. */
#pragma once

#include "base/random.h"
#include "pointcloud/measure/triangle_tree.h"
#include "pointcloud/octree/morton.h"

enum {
    RUN_SAMPLES = 32
};

/* Takes a middle to its place along a run's longest side, from 0 to 1. */
typedef struct {
    Vec3 gain;
    float start;
} RunRuler;

typedef struct {
    MeshView mesh;
    Vec3 *middles;       /* By triangle. */
    uint32_t *triangles; /* By slot. */
    uint32_t *keys;
    RunRuler *rulers;
    TreeLeaf *leaves;
    const TreeNode *children;
    TreeNode *nodes;     /* Of the level in hand. */
    uint32_t run_bits;   /* A run has 2 to this power of slots, */
    uint32_t place_bits; /* and its ruler as many marks. */
    uint32_t child_count;
} TreeArgs;
ASSERT_SIZE(TreeArgs, 104);

/* Thinner than this share of its length, float32 cannot tell a triangle's inside from its outside. */
#define SLIVER_ASPECT 1e-5

PORTABLE void find_middle(const TreeArgs *args, uint32_t triangle) {
    const Corners t = corners_of(&args->mesh, triangle);
    const Vec3 middle =
        box_centre(lower_corner(t.a, lower_corner(t.b, t.c)), upper_corner(t.a, upper_corner(t.b, t.c)));
    args->middles[triangle] = corners_are_finite(t) ? middle : vec3(0, 0, 0);
    args->triangles[triangle] = triangle;
}

/* A few of its triangles tell a run's extent well enough. They are drawn at random, as a mesh's order has
 * patterns. */
PORTABLE void choose_ruler(const TreeArgs *args, uint32_t run) {
    const uint32_t first = run << args->run_bits;
    const uint32_t count = MIN(1U << args->run_bits, args->mesh.triangle_count - first);
    Random random = {run};
    Box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (uint32_t i = 0; i < MIN(count, (uint32_t)RUN_SAMPLES); i++) {
        const Vec3 middle =
            args->middles[args->triangles[first + (count > RUN_SAMPLES ? random_below(&random, count) : i)]];
        box.low = lower_corner(box.low, middle);
        box.high = upper_corner(box.high, middle);
    }
    const Vec3 size = vec3_sub(box.high, box.low);
    const Vec3 axis = size.x >= float_max(size.y, size.z) ? vec3(1, 0, 0)
                      : size.y >= size.z                  ? vec3(0, 1, 0)
                                                          : vec3(0, 0, 1);
    const Vec3 gain = vec3_scale(axis, 1.0f / (vec3_dot(size, axis) + TINY));
    const RunRuler ruler = {gain, vec3_dot(box.low, gain)};
    args->rulers[run] = ruler;
}

PORTABLE void key_slot(const TreeArgs *args, uint32_t slot) {
    const uint32_t run = slot >> args->run_bits;
    const RunRuler ruler = args->rulers[run];
    const float share = vec3_dot(args->middles[args->triangles[slot]], ruler.gain) - ruler.start;
    const float last_mark = (float)((1U << args->place_bits) - 1);
    args->keys[slot] =
        run << args->place_bits | (uint32_t)(share > 0.0f ? MIN(share, 1.0f) * last_mark : 0.0f);
}

PORTABLE void set_lane(Vec3Lanes *lanes, uint32_t lane, Vec3 value) {
    lanes->x[lane] = value.x;
    lanes->y[lane] = value.y;
    lanes->z[lane] = value.z;
}

PORTABLE void pack_into_leaf(const TreeArgs *args, uint32_t slot) {
    const Vec3 missing = vec3(NAN, NAN, NAN);
    const Corners none = {missing, missing, missing};
    Corners t = slot < args->mesh.triangle_count ? corners_of(&args->mesh, args->triangles[slot]) : none;
    const Vec3d normal = area_normal(t);
    const double twice_area = vec3d_length(normal);
    const double length = vec3_length(vec3_sub(t.b, t.a)) + vec3_length(vec3_sub(t.c, t.a));
    t = corners_are_finite(t) && twice_area > 0.0 ? t : none;
    TreeLeaf *leaf = &args->leaves[slot / TREE_WIDTH];
    set_lane(&leaf->a, slot % TREE_WIDTH, t.a);
    set_lane(&leaf->b, slot % TREE_WIDTH, t.b);
    set_lane(&leaf->c, slot % TREE_WIDTH, t.c);
    set_lane(&leaf->normal, slot % TREE_WIDTH,
             twice_area > SLIVER_ASPECT * length * length
                 ? vec3d_narrow(vec3d_scale(normal, 1.0 / twice_area))
                 : vec3(0, 0, 0));
}

PORTABLE Box box_with(Box box, Vec3 low, Vec3 high) {
    const Box grown = {lower_corner(box.low, low), upper_corner(box.high, high)};
    return grown;
}

/* The children are leaves if `children` is NULL. */
PORTABLE void bound_child(const TreeArgs *args, uint32_t child) {
    Box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (int32_t lane = 0; child < args->child_count && lane < TREE_WIDTH; lane++) {
        if (args->children) {
            const TreeNode *node = &args->children[child];
            box = box_with(box, lane_of(&node->low, lane), lane_of(&node->high, lane));
        } else if (is_number(args->leaves[child].a.x[lane])) {
            const TreeLeaf *leaf = &args->leaves[child];
            const Corners t = {lane_of(&leaf->a, lane), lane_of(&leaf->b, lane), lane_of(&leaf->c, lane)};
            box = box_with(box_with(box_with(box, t.a, t.a), t.b, t.b), t.c, t.c);
        }
    }
    set_lane(&args->nodes[child / TREE_WIDTH].low, child % TREE_WIDTH, box.low);
    set_lane(&args->nodes[child / TREE_WIDTH].high, child % TREE_WIDTH, box.high);
}
