/* An oriented cloud with each point's nearest others, as kernels see it. */
#pragma once

#include "base/vector.h"

enum {
    NEIGHBORHOOD = 16
};

typedef struct {
    const Vec3 *positions;
    Vec3 *normals;
    uint32_t *lists; /* By point: NEIGHBORHOOD indices, nearest first. */
} Neighborhoods;
ASSERT_SIZE(Neighborhoods, 24);

PORTABLE uint32_t *neighbors_of(const Neighborhoods *around, uint32_t point) {
    return &around->lists[(size_t)point * NEIGHBORHOOD];
}

PORTABLE float neighborhood_radius(const Neighborhoods *around, uint32_t point) {
    const uint32_t farthest = neighbors_of(around, point)[NEIGHBORHOOD - 1];
    return vec3_length(vec3_sub(around->positions[farthest], around->positions[point]));
}
