#include "pointcloud/measure/triangle_tree.h"

#include "gpu/kernel.h"
#include "gpu/sort.h"
#include "pointcloud/measure/triangle_tree_kernel.h"

KERNEL(triangle_tree, key_triangle, TreeArgs)
KERNEL(triangle_tree, pack_triangle, TreeArgs)
KERNEL(triangle_tree, bound_child, TreeArgs)

/* Returns how many nodes there are in all. */
static uint32_t plan_levels(TriangleTree *tree, uint32_t leaf_count) {
    uint32_t total = 0;
    uint32_t count = leaf_count;
    do {
        count = divide_up(count, TREE_WIDTH);
        tree->level_first[++tree->top_level] = total;
        total += count;
    } while (count > 1);
    return total;
}

TriangleTree triangle_tree_build(Scratch *scratch, MeshView mesh, Vec3 centre, float reach) {
    Device *device = scratch->device;
    const uint32_t leaf_count = divide_up(mesh.triangle_count, TREE_WIDTH);
    TriangleTree tree = {0};
    TreeNode *nodes = scratch_alloc(scratch, plan_levels(&tree, leaf_count) * sizeof *nodes);
    TreeArgs args = {
        .mesh = mesh,
        .keys = device_alloc(device, mesh.triangle_count * sizeof *args.keys),
        .triangles = scratch_alloc(scratch, mesh.triangle_count * sizeof *args.triangles),
        .leaves = scratch_alloc(scratch, leaf_count * sizeof *args.leaves),
        .centre = centre,
        .reach = reach,
        .child_count = leaf_count,
    };
    LAUNCH(key_triangle, device, mesh.triangle_count, &args);
    sort_pairs64(device, args.keys, args.triangles, mesh.triangle_count, MORTON_BITS);
    device_free(device, args.keys);
    LAUNCH(pack_triangle, device, leaf_count * TREE_WIDTH, &args);
    for (uint32_t level = 1; nodes && level <= tree.top_level; level++) {
        const uint32_t count = divide_up(args.child_count, TREE_WIDTH);
        args.nodes = nodes + tree.level_first[level];
        LAUNCH(bound_child, device, count * TREE_WIDTH, &args);
        args.children = args.nodes;
        args.child_count = count;
    }
    tree.leaves = args.leaves;
    tree.nodes = nodes;
    tree.triangles = args.triangles;
    return tree;
}
