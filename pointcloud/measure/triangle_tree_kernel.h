/* Ordering triangles, and packing them into leaves and nodes. */
#pragma once

#include "pointcloud/measure/triangle_tree.h"
#include "pointcloud/octree/morton.h"

typedef struct {
    MeshView mesh;
    uint64_t *keys;
    uint32_t *triangles;
    TreeLeaf *leaves;
    const TreeNode *children;
    TreeNode *nodes; /* Of the level in hand. */
    Vec3 centre;
    float reach;
    uint32_t child_count;
} TreeArgs;
ASSERT_SIZE(TreeArgs, 96);

/* Thinner than this share of its length, float32 cannot tell a triangle's inside from its outside. */
#define SLIVER_ASPECT 1e-5

/* Skilling, "Programming the Hilbert curve", 2004. */
PORTABLE uint64_t hilbert_code(uint32_t x, uint32_t y, uint32_t z) {
    uint32_t axes[3] = {x, y, z};
    UNROLL
    for (int level = MORTON_LEVELS - 1; level > 0; level--) {
        const uint32_t below = (1U << level) - 1;
        UNROLL
        for (int i = 0; i < 3; i++) {
            const uint32_t is_set = -(axes[i] >> level & 1);
            const uint32_t swapped = (axes[0] ^ axes[i]) & below & ~is_set;
            axes[0] ^= swapped | (below & is_set);
            axes[i] ^= swapped;
        }
    }
    uint64_t code = spread_bits(axes[0]) << 2 | spread_bits(axes[1]) << 1 | spread_bits(axes[2]);
    UNROLL
    for (int shift = 1; shift < MORTON_BITS; shift *= 2) {
        code ^= code >> shift;
    }
    return code;
}

PORTABLE void key_triangle(const TreeArgs *args, uint32_t triangle) {
    const Corners t = corners_of(&args->mesh, triangle);
    const Vec3 middle =
        box_centre(lower_corner(t.a, lower_corner(t.b, t.c)), upper_corner(t.a, upper_corner(t.b, t.c)));
    const Vec3 offset = corners_are_finite(t) ? vec3_sub(middle, args->centre) : vec3(0, 0, 0);
    args->keys[triangle] =
        hilbert_code(morton_cell(offset.x, args->reach), morton_cell(offset.y, args->reach),
                     morton_cell(offset.z, args->reach));
    args->triangles[triangle] = triangle;
}

PORTABLE void set_lane(Vec3Lanes *lanes, uint32_t lane, Vec3 value) {
    lanes->x[lane] = value.x;
    lanes->y[lane] = value.y;
    lanes->z[lane] = value.z;
}

PORTABLE void pack_triangle(const TreeArgs *args, uint32_t slot) {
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
