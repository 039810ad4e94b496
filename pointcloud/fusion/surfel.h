/* A surfel is a cell's mean point, normal and colour. */
#pragma once

#include "pointcloud/fusion/cell_sums.h"

/* A cell with so many points has a full say in which surface is nearest, however many the far side has. */
#define FULL_SAY 4.0f

typedef struct __attribute__((aligned(16))) {
    Vec3 place; /* In voxels from its block's corner. */
    float say;  /* Its points, up to FULL_SAY. */
    Vec3 normal;
    float weight;
    Vec3 color;
    float has_color; /* 1 or 0. */
} Surfel;
ASSERT_SIZE(Surfel, 48);

/* Those of one block of cells, as a block of nodes sees them. */
typedef struct __attribute__((aligned(16))) {
    Vec3 shift; /* From the first node to that block's corner. */
    uint32_t first;
} SurfelRun;
ASSERT_SIZE(SurfelRun, 16);

PORTABLE Vec3 signed_sums(const uint64_t sums[3]) {
    return vec3((float)(int64_t)sums[0], (float)(int64_t)sums[1], (float)(int64_t)sums[2]);
}

PORTABLE Surfel surfel_of(const CellSums *sums, uint32_t voxel) {
    const float weight = (float)(int64_t)(sums->weight_count & ((1ULL << WEIGHT_BITS) - 1));
    const float points = (float)(uint32_t)(sums->weight_count >> WEIGHT_BITS);
    const float colored = (float)(uint32_t)(sums->blue_count >> 32);
    const Vec3 color = vec3((float)(uint32_t)sums->red_green, (float)(uint32_t)(sums->red_green >> 32),
                            (float)(uint32_t)sums->blue_count);
    const Surfel surfel = {vec3_add(place_in_block(voxel),
                                    vec3_scale(signed_sums(sums->offset), 1.0f / (weight * OFFSET_STEPS))),
                           MIN(points, FULL_SAY),
                           vec3_normalized(signed_sums(sums->normal)),
                           weight,
                           vec3_scale(color, 1.0f / MAX(colored, 1.0f)),
                           MIN(colored, 1.0f)};
    return surfel;
}
