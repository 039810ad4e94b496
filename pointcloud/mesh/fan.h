/* The triangles about each vertex of a mesh, as kernels see them. */
#pragma once

#include "base/vector.h"

typedef struct {
    uint32_t *corners; /* The mesh's, three to a triangle. */
    uint32_t *starts;  /* By vertex, and one more. */
    uint32_t *uses;    /* Each vertex's places in `corners`, ascending. */
} Fans;
ASSERT_SIZE(Fans, 24);

/* The other two corners of a triangle about a vertex, anticlockwise. */
typedef struct {
    uint32_t next, previous;
} Blade;

PORTABLE uint32_t fan_size(const Fans *fans, uint32_t vertex) {
    return fans->starts[vertex + 1] - fans->starts[vertex];
}

PORTABLE Blade fan_blade(const Fans *fans, uint32_t vertex, uint32_t i) {
    const uint32_t use = fans->uses[fans->starts[vertex] + i];
    const uint32_t corner = use % 3;
    const Blade blade = {fans->corners[corner == 2 ? use - 2 : use + 1],
                         fans->corners[corner == 0 ? use + 2 : use - 1]};
    return blade;
}

/* Outward, and as long as twice the triangle's area. */
PORTABLE Vec3 blade_normal(const Vec3 *positions, Vec3 apex, Blade blade, float scale) {
    return vec3_cross(vec3_scale(vec3_sub(positions[blade.next], apex), scale),
                      vec3_scale(vec3_sub(positions[blade.previous], apex), scale));
}

/* Outward, and as long as the vertex's third of its triangles' area. */
PORTABLE Vec3 fan_area(const Fans *fans, const Vec3 *positions, uint32_t vertex, float scale) {
    Vec3 sum = vec3(0.0f, 0.0f, 0.0f);
    for (uint32_t i = 0; i < fan_size(fans, vertex); i++) {
        sum = vec3_add(sum, blade_normal(positions, positions[vertex], fan_blade(fans, vertex, i), scale));
    }
    return vec3_scale(sum, 1.0f / 6.0f);
}
