/* The distance field as kernels see it: blocks of 4x4x4 nodes, a voxel apart.
 *
 * A block's nodes stand at the centres of the eight-block neighbourhood of cells whose lowest block has the
 * same key. So those eight hold every cell within FIELD_RADIUS of any of its nodes. */
#pragma once

#include "gpu/block.h"
#include "pointcloud/color.h"
#include "pointcloud/fusion/block_table.h"

#define FIELD_RADIUS 2.5f /* In voxels. It truncates the distances, and places a block's first node. */

/* An item of a kernel over nodes is so many of them, which the CPU takes in its vector lanes. */
enum {
    CPU_NODE_LANES = 16,
#ifdef __CUDACC__
    NODE_LANES = 1,
#else
    NODE_LANES = CPU_NODE_LANES,
#endif
};

typedef struct __attribute__((aligned(16))) {
    float distance; /* In voxels; negative inside the material, and NaN where it is unknown. */
    Color color;
    int16_t normal[3];
    uint8_t is_filled;
    uint8_t is_fringe; /* At the very border of what was seen. */
} FieldNode;
ASSERT_SIZE(FieldNode, 16);

typedef struct {
    uint64_t known, inside; /* The second lies within the first. */
} Signs;

typedef struct {
    BlockTable table;
    FieldNode *nodes; /* By block number and voxel. */
    Signs *signs;     /* By block number. */
} FieldNodes;
ASSERT_SIZE(FieldNodes, 56);

PORTABLE FieldNode unknown_node(void) {
    const uint8_t grey = 160;
    const FieldNode node = {NAN, {grey, grey, grey, 255}, {0, 0, 0}, 0, 0};
    return node;
}

typedef struct {
    float x[NODE_LANES], y[NODE_LANES], z[NODE_LANES];
} LaneVectors;

PORTABLE Vec3 lane_vector(const LaneVectors *vectors, int32_t lane) {
    return vec3(vectors->x[lane], vectors->y[lane], vectors->z[lane]);
}

PORTABLE void set_lane_vector(LaneVectors *vectors, int32_t lane, Vec3 value) {
    vectors->x[lane] = value.x;
    vectors->y[lane] = value.y;
    vectors->z[lane] = value.z;
}

PORTABLE void add_to_lane(LaneVectors *vectors, int32_t lane, Vec3 value, float weight) {
    set_lane_vector(vectors, lane, vec3_add(lane_vector(vectors, lane), vec3_scale(value, weight)));
}

/* In voxels from the anchor. */
PORTABLE Vec3 first_node_place(BlockKey key) {
    return vec3_add(block_corner(key), vec3(FIELD_RADIUS, FIELD_RADIUS, FIELD_RADIUS));
}

/* 0 for a negative value. A comparison here would keep GCC from vectorising the loops over lanes. */
PORTABLE float above_zero(float value) {
#ifdef __CUDACC__
    return fmaxf(value, 0.0f);
#else
    return 0.5f * (value + fabsf(value));
#endif
}

/* Adds an item's nodes to their block's signs, in which they are clear. */
PORTABLE void note_signs(const FieldNodes *field, uint32_t number, uint32_t first) {
    uint64_t known = 0;
    uint64_t inside = 0;
    for (uint32_t voxel = first; voxel < first + NODE_LANES; voxel++) {
        const float distance = field->nodes[(size_t)number * BLOCK_VOXELS + voxel].distance;
        known |= (uint64_t)is_number(distance) << voxel;
        inside |= (uint64_t)(distance < 0.0f) << voxel;
    }
#ifdef __CUDACC__ /* A whole warp is here, with half a block. */
    const uint32_t known_half = __ballot_sync(~0U, known != 0);
    const uint32_t inside_half = __ballot_sync(~0U, inside != 0);
    known = first % 32 ? 0 : (uint64_t)known_half << first;
    inside = (uint64_t)inside_half << first;
#endif
    if (known) {
        atomic_or64(&field->signs[number].known, known);
        atomic_or64(&field->signs[number].inside, inside);
    }
}

/* Each bit of `own` replaced by that of the next node along an axis, which may be in the `next` block. */
PORTABLE uint64_t next_along(uint64_t own, uint64_t next, int axis) {
    const uint64_t last = axis == 0   ? 0x8888888888888888ULL
                          : axis == 1 ? 0xF000F000F000F000ULL
                                      : 0xFFFFULL << 48;
    const int stride = 1 << 2 * axis;
    return (own >> stride & ~last) | (next << 3 * stride & last);
}

/* The 64 cubes whose lowest corners are one block's nodes. */
typedef struct {
    uint32_t blocks[8]; /* The numbers of that block and those above it, or NO_BLOCK. */
    Signs corners[8];   /* A bit for each cube. */
} Cubes;

PORTABLE void find_cubes(const FieldNodes *field, BlockKey key, Cubes *cubes) {
    Signs *corners = cubes->corners;
    UNROLL
    for (int corner = 0; corner < 8; corner++) {
        const uint32_t number = find_block(&field->table, key + corner_step(corner));
        cubes->blocks[corner] = number;
        corners[corner].known = number == NO_BLOCK ? 0 : field->signs[number].known;
        corners[corner].inside = number == NO_BLOCK ? 0 : field->signs[number].inside;
    }
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        UNROLL
        for (int corner = 0; corner < 8; corner++) {
            if (corner >> axis & 1) {
                const Signs own = corners[corner ^ 1 << axis];
                corners[corner].known = next_along(own.known, corners[corner].known, axis);
                corners[corner].inside = next_along(own.inside, corners[corner].inside, axis);
            }
        }
    }
}

/* Those with known corners on both sides of the surface. */
PORTABLE uint64_t crossed_cubes(const Cubes *cubes) {
    uint64_t inside = 0;
    uint64_t outside = 0;
    for (int corner = 0; corner < 8; corner++) {
        inside |= cubes->corners[corner].inside;
        outside |= cubes->corners[corner].known & ~cubes->corners[corner].inside;
    }
    return inside & outside;
}

/* A corner of one of those cubes. */
typedef struct {
    uint32_t above; /* Which of the eight blocks it is in. */
    uint32_t voxel;
} CubeCorner;

PORTABLE CubeCorner cube_corner(uint32_t cube, uint32_t corner) {
    const uint32_t x = (cube & 3) + (corner & 1);
    const uint32_t y = (cube >> 2 & 3) + (corner >> 1 & 1);
    const uint32_t z = (cube >> 4) + (corner >> 2);
    const CubeCorner found = {x / 4 + y / 4 * 2 + z / 4 * 4, x % 4 + y % 4 * 4 + z % 4 * 16};
    return found;
}
