/* Merging vertices through a hash table, and naming each side's edge. */
#pragma once

#include "gpu/atomics.h"
#include "pointcloud/measure/shared_edges.h"

#define EMPTY_SLOT UINT32_MAX

typedef struct {
    MeshView mesh;
    uint32_t *slots; /* Each holds the lowest vertex seen at one place. At most half are full. */
    uint32_t *merged;
    uint64_t *keys;
    uint32_t *sides;
    uint32_t slot_mask;
    uint32_t vertex_bits;
} EdgeArgs;
ASSERT_SIZE(EdgeArgs, 72);

/* Adding zero makes -0 equal to 0. */
PORTABLE uint32_t hash_of_place(Vec3 place) {
    const uint64_t odd = 0x9E3779B97F4A7C15ULL;
    uint64_t hash = float_bits(place.x + 0.0f) * odd;
    hash = ((hash ^ hash >> 32) + float_bits(place.y + 0.0f)) * odd;
    hash = ((hash ^ hash >> 32) + float_bits(place.z + 0.0f)) * odd;
    return (uint32_t)((hash ^ hash >> 32) * odd >> 32);
}

/* Leaves the vertex's slot in `merged`. */
PORTABLE void claim_place(const EdgeArgs *args, uint32_t vertex) {
    const Vec3 place = args->mesh.positions[vertex];
    args->merged[vertex] = EMPTY_SLOT;
    for (uint32_t probe = hash_of_place(place); vec3_is_finite(place); probe++) {
        uint32_t *slot = &args->slots[probe & args->slot_mask];
        const uint32_t holder = atomic_swap_if(slot, EMPTY_SLOT, vertex);
        const Vec3 held = holder == EMPTY_SLOT ? place : args->mesh.positions[holder];
        if (held.x == place.x && held.y == place.y && held.z == place.z) {
            atomic_min(slot, vertex);
            args->merged[vertex] = probe & args->slot_mask;
            return;
        }
    }
}

PORTABLE void merge_vertex(const EdgeArgs *args, uint32_t vertex) {
    const uint32_t slot = args->merged[vertex];
    args->merged[vertex] = slot == EMPTY_SLOT ? vertex : args->slots[slot];
}

PORTABLE void name_sides(const EdgeArgs *args, uint32_t triangle) {
    const Triangle t = args->mesh.triangles[triangle];
    const uint32_t v[3] = {args->merged[t.corners[0]], args->merged[t.corners[1]],
                           args->merged[t.corners[2]]};
    const bool is_proper =
        v[0] != v[1] && v[1] != v[2] && v[2] != v[0] && corners_are_finite(corners_of(&args->mesh, triangle));
    UNROLL
    for (uint32_t k = 0; k < 3; k++) {
        const uint32_t from = v[k];
        const uint32_t to = v[(k + 1) % 3];
        const uint32_t side = 3 * triangle + k;
        args->keys[side] = is_proper ? (uint64_t)MIN(from, to) << args->vertex_bits | MAX(from, to) : NO_EDGE;
        args->sides[side] = side;
    }
}
