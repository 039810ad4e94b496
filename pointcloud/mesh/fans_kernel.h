#pragma once

#include "gpu/atomics.h"
#include "pointcloud/mesh/fan.h"

typedef struct {
    Fans fans;
    uint32_t *ranks; /* Of each corner among those of its vertex, in any order. */
    const Vec3 *positions;
    Vec3 *normals;
} FanArgs;
ASSERT_SIZE(FanArgs, 48);

PORTABLE void count_use(const FanArgs *args, uint32_t use) {
    args->ranks[use] = atomic_add(&args->fans.starts[args->fans.corners[use]], 1);
}

PORTABLE void list_use(const FanArgs *args, uint32_t use) {
    args->fans.uses[args->fans.starts[args->fans.corners[use]] + args->ranks[use]] = use;
}

/* Shell's sort: for the usual six, plain insertion. */
PORTABLE void sort_uses(const FanArgs *args, uint32_t vertex) {
    uint32_t *uses = &args->fans.uses[args->fans.starts[vertex]];
    const uint32_t size = fan_size(&args->fans, vertex);
    for (uint32_t gap = size / 8 + 1; gap > 0; gap = gap > 1 ? gap / 3 + 1 : 0) {
        for (uint32_t i = gap; i < size; i++) {
            const uint32_t use = uses[i];
            uint32_t place = i;
            for (; place >= gap && uses[place - gap] > use; place -= gap) {
                uses[place] = uses[place - gap];
            }
            uses[place] = use;
        }
    }
}

PORTABLE void find_vertex_normal(const FanArgs *args, uint32_t vertex) {
    const Vec3 area = fan_area(&args->fans, args->positions, vertex, 1.0f);
    const float size = fabsf(area.x) + fabsf(area.y) + fabsf(area.z);
    args->normals[vertex] =
        size > TINY ? vec3_normalized(vec3_scale(area, 1.0f / size)) : vec3(NAN, NAN, NAN);
}
