/* The voxels along a ray, after Amanatides and Woo. Every rounding is OctoMap's, float32 here and float64
 * there, because where a ray grazes an edge the last bit decides which voxel it visits. */
#pragma once

#include "base/vector.h"

#include <float.h>

enum {
    GRID_BITS = 16,
    GRID_SIDE = 1 << GRID_BITS, /* Voxels along each axis; coordinate 0 is in the middle. */
    VOXEL_FIELD_BITS = 20,
};

/* Three indices in one word, x lowest. A step off the grid shows in the spare bits between them. */
typedef uint64_t Voxel;

#define EACH_AXIS(value) ((uint64_t)(value) * (1 | 1ULL << VOXEL_FIELD_BITS | 1ULL << 2 * VOXEL_FIELD_BITS))
#define OFF_GRID (~EACH_AXIS(GRID_SIDE - 1))

PORTABLE Voxel voxel_along(int axis, int64_t index) {
    return (uint64_t)index << axis * VOXEL_FIELD_BITS;
}

PORTABLE uint32_t voxel_index(Voxel voxel, int axis) {
    return (uint32_t)(voxel >> axis * VOXEL_FIELD_BITS) & (GRID_SIDE - 1);
}

PORTABLE float coordinate(Vec3 point, int axis) {
    return axis == 0 ? point.x : axis == 1 ? point.y : point.z;
}

/* Has OFF_GRID bits if the point is outside, or not finite. */
PORTABLE Voxel voxel_at(Vec3 point, double resolution) {
    Voxel voxel = 0;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const double index = floor(coordinate(point, axis) * (1.0 / resolution)) + 0.5 * GRID_SIDE;
        voxel |= index >= 0.0 && index < GRID_SIDE ? voxel_along(axis, (int32_t)index) : OFF_GRID;
    }
    return voxel;
}

PORTABLE double voxel_middle(Voxel voxel, int axis, double resolution) {
    return ((double)voxel_index(voxel, axis) - 0.5 * (GRID_SIDE - 1)) * resolution;
}

PORTABLE Vec3d voxel_center(Voxel voxel, double resolution) {
    return vec3d(voxel_middle(voxel, 0, resolution), voxel_middle(voxel, 1, resolution),
                 voxel_middle(voxel, 2, resolution));
}

PORTABLE Vec3 vec3_divide(Vec3 v, float divisor) {
    return vec3(v.x / divisor, v.y / divisor, v.z / divisor);
}

typedef struct {
    Voxel voxel;
    Voxel strides[3];    /* What a step along each axis adds. */
    double crossings[3]; /* The distance at which the ray next steps along each axis. */
    double spacings[3];  /* Between those crossings. */
} VoxelWalk;

/* `direction` is of unit length. OctoMap rounds `half_voxel` to float32 for scans but not for queries. */
PORTABLE VoxelWalk walk_begin(Voxel start, Vec3 origin, Vec3 direction, double resolution,
                              double half_voxel) {
    VoxelWalk walk;
    walk.voxel = start;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const double along = coordinate(direction, axis);
        const double border =
            voxel_middle(start, axis, resolution) + (along > 0.0 ? half_voxel : -half_voxel);
        walk.strides[axis] = voxel_along(axis, along > 0.0 ? 1 : -1);
        walk.crossings[axis] = along == 0.0 ? DBL_MAX : (border - coordinate(origin, axis)) / along;
        walk.spacings[axis] = along == 0.0 ? DBL_MAX : resolution / fabs(along);
    }
    return walk;
}

/* The distance at which the ray leaves its voxel. */
PORTABLE double walk_exit(const VoxelWalk *walk) {
    return MIN(MIN(walk->crossings[0], walk->crossings[1]), walk->crossings[2]);
}

PORTABLE uint64_t all_bits_if(bool condition) {
    return -(uint64_t)condition;
}

/* Ties go to z, then y. A GPU is quicker with branches; without them, the CPU steps rays in vector lanes. */
#ifdef __CUDACC__

PORTABLE void walk_step_along(VoxelWalk *walk, int axis) {
    walk->voxel += walk->strides[axis];
    walk->crossings[axis] += walk->spacings[axis];
}

PORTABLE void walk_to_next_voxel(VoxelWalk *walk) {
    const double *next = walk->crossings;
    if (!(MIN(next[0], next[1]) < next[2])) {
        walk_step_along(walk, 2);
    } else if (next[0] < next[1]) {
        walk_step_along(walk, 0);
    } else {
        walk_step_along(walk, 1);
    }
}

#else

PORTABLE void walk_step_masked(VoxelWalk *walk, int axis, uint64_t mask) {
    walk->voxel += walk->strides[axis] & mask;
    walk->crossings[axis] += double_from_bits(double_bits(walk->spacings[axis]) & mask);
}

PORTABLE void walk_to_next_voxel(VoxelWalk *walk) {
    const double *next = walk->crossings;
    const uint64_t z_is_later = all_bits_if(next[0] < next[2]) | all_bits_if(next[1] < next[2]);
    const uint64_t y_is_later = all_bits_if(next[0] < next[1]);
    walk_step_masked(walk, 0, z_is_later & y_is_later);
    walk_step_masked(walk, 1, z_is_later & ~y_is_later);
    walk_step_masked(walk, 2, ~z_is_later);
}

#endif

PORTABLE double power_of_two_above(double positive) {
    const uint64_t fraction = (1ULL << (DBL_MANT_DIG - 1)) - 1;
    return double_from_bits((double_bits(positive) | fraction) + 1);
}

/* Adds `spacing` until `*sum` reaches `limit`, with the roundings of one addition at a time, and returns how
 * often. Between two powers of two every addition after the first rounds alike, so those are one product. */
PORTABLE int32_t add_until(double *sum, double spacing, double limit) {
    int32_t additions = 0;
    while (*sum < limit) {
        const double ceiling = *sum > 0.0 ? MIN(power_of_two_above(*sum), limit) : 0.0;
        *sum += spacing;
        additions++;
        const double rounded_spacing = (*sum + spacing) - *sum;
        if (*sum + 4.0 * spacing < ceiling) {
            const int32_t many = (int32_t)((ceiling - *sum) / rounded_spacing - 0.5);
            *sum += many * rounded_spacing;
            additions += many;
        }
    }
    return additions;
}

/* The distance at which the ray leaves the box of voxels from `low` to `high`, up to rounding. */
PORTABLE double walk_exit_from_box(const VoxelWalk *walk, Voxel low, Voxel high) {
    double exit = DBL_MAX;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const bool rises = walk->strides[axis] == voxel_along(axis, 1);
        const uint32_t room = voxel_index(rises ? high - walk->voxel : walk->voxel - low, axis);
        exit = MIN(exit, walk->crossings[axis] + room * walk->spacings[axis]);
    }
    return exit;
}

/* Takes all the steps that come before `distance`, in logarithmic time and with the very same result. */
PORTABLE void walk_leap(VoxelWalk *walk, double distance) {
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        walk->voxel +=
            walk->strides[axis] * (uint64_t)add_until(&walk->crossings[axis], walk->spacings[axis], distance);
    }
}
