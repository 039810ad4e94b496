/* Unknown voxels that lie between free space and the surface: where a hole in the model begins. */
#pragma once

#include "pointcloud/occupancy/brick_table.h"

enum {
    FRONTIER_SIDE = 64 /* Voxels across the ball that is searched. */
};

typedef struct {
    BrickTable table;
    Voxel corner; /* Of the cube around that ball. */
    double resolution;
    Vec3 *positions, *normals; /* For each voxel of the cube; NaN off the frontier. */
} FrontierArgs;
ASSERT_SIZE(FrontierArgs, 64);

typedef enum {
    VOXEL_UNKNOWN,
    VOXEL_FREE,
    VOXEL_OCCUPIED,
} VoxelState;

PORTABLE Voxel voxel_beside(Voxel voxel, int x, int y, int z) {
    return voxel + voxel_along(0, x) + voxel_along(1, y) + voxel_along(2, z);
}

PORTABLE VoxelState state_of(const BrickTable *table, Voxel voxel) {
    const Brick *brick = find_brick(table, brick_key(voxel, 0));
    const uint64_t bit = cell_bit(voxel, 0);
    return !brick || !(brick->cells.known & bit) ? VOXEL_UNKNOWN
           : brick->cells.occupied & bit         ? VOXEL_OCCUPIED
                                                 : VOXEL_FREE;
}

PORTABLE void find_frontier(const FrontierArgs *args, uint32_t i) {
    const int x = (int)(i % FRONTIER_SIDE);
    const int y = (int)(i / FRONTIER_SIDE % FRONTIER_SIDE);
    const int z = (int)(i / (FRONTIER_SIDE * FRONTIER_SIDE));
    const int half = FRONTIER_SIDE / 2;
    const Voxel voxel = voxel_beside(args->corner, x, y, z);
    args->positions[i] = args->normals[i] = vec3(NAN, NAN, NAN);
    if ((x - half) * (x - half) + (y - half) * (y - half) + (z - half) * (z - half) >= half * half ||
        state_of(&args->table, voxel) != VOXEL_UNKNOWN) {
        return;
    }
    Vec3 open = vec3(0.0f, 0.0f, 0.0f);
    bool faces_free = false;
    bool touches_surface = false;
    for (int k = 0; k < 27; k++) {
        const int dx = k % 3 - 1;
        const int dy = k / 3 % 3 - 1;
        const int dz = k / 9 - 1;
        const VoxelState state = state_of(&args->table, voxel_beside(voxel, dx, dy, dz));
        touches_surface |= state == VOXEL_OCCUPIED;
        if (state == VOXEL_FREE) {
            open = vec3_add(open, vec3((float)dx, (float)dy, (float)dz));
            faces_free |= dx * dx + dy * dy + dz * dz == 1;
        }
    }
    if (faces_free && touches_surface && vec3_dot(open, open) > 0.0f) {
        args->positions[i] = vec3d_narrow(voxel_center(voxel, args->resolution));
        args->normals[i] = vec3_normalized(open);
    }
}
