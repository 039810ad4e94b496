#include "pointcloud/measure/triangle_tree.h"

#include "gpu/kernel.h"
#include "gpu/sort.h"
#include "pointcloud/measure/triangle_tree_kernel.h"

enum {
    PLACE_BITS = 8
};

KERNEL(triangle_tree, find_middle, TreeArgs)
KERNEL(triangle_tree, choose_ruler, TreeArgs)
KERNEL(triangle_tree, key_slot, TreeArgs)
KERNEL(triangle_tree, pack_into_leaf, TreeArgs)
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

/* One sort halves all the runs of one length. */
static void order_triangles(Device *device, TreeArgs *args) {
    Scratch scratch = {.device = device};
    const uint32_t count = args->mesh.triangle_count;
    const uint32_t slot_bits = bit_length(count - 1);
    args->middles = scratch_alloc(&scratch, count * sizeof *args->middles);
    args->keys = scratch_alloc(&scratch, count * sizeof *args->keys);
    args->rulers = scratch_alloc(&scratch, divide_up(count, 2 * TREE_WIDTH) * sizeof *args->rulers);
    LAUNCH(find_middle, device, count, args);
    for (args->run_bits = slot_bits; 1U << args->run_bits > TREE_WIDTH; args->run_bits--) {
        const uint32_t number_bits = slot_bits - args->run_bits;
        args->place_bits = MIN((uint32_t)PLACE_BITS, 32 - number_bits);
        LAUNCH(choose_ruler, device, divide_up(count, 1U << args->run_bits), args);
        LAUNCH(key_slot, device, count, args);
        sort_pairs32(device, args->keys, args->triangles, count, number_bits + args->place_bits);
    }
    scratch_release(&scratch);
}

TriangleTree triangle_tree_build(Scratch *scratch, MeshView mesh) {
    Device *device = scratch->device;
    const uint32_t leaf_count = divide_up(mesh.triangle_count, TREE_WIDTH);
    TriangleTree tree = {0};
    TreeNode *nodes = scratch_alloc(scratch, plan_levels(&tree, leaf_count) * sizeof *nodes);
    TreeArgs args = {
        .mesh = mesh,
        .triangles = scratch_alloc(scratch, mesh.triangle_count * sizeof *args.triangles),
        .leaves = scratch_alloc(scratch, leaf_count * sizeof *args.leaves),
        .child_count = leaf_count,
    };
    order_triangles(device, &args);
    LAUNCH(pack_into_leaf, device, leaf_count * TREE_WIDTH, &args);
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
