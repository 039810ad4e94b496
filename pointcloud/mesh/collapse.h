/* Collapsing one edge of a mesh: what it costs, and whether it keeps the mesh sound. */
#pragma once

#include "pointcloud/mesh/fan.h"
#include "pointcloud/mesh/quadric.h"

enum {
    MAX_FAN = 32 /* A vertex with more triangles waits until its neighbours have merged. */
};

#define MIN_TURN_COSINE 0.3f /* Of the angle that one collapse may turn a triangle by. */
#define TRUE_COSINE 0.8f     /* A sliver may turn any way if it then follows the original surface so well. */
#define MIN_SHAPE 0.02f      /* Twice the area over the sides' squares, which is 0.29 at best. */

typedef enum {
    VERTEX_INNER,
    VERTEX_BORDER,
    VERTEX_FIXED, /* Not manifold, unused or too crowded. */
} VertexKind;

typedef struct {
    Fans fans;
    Vec3 *positions;
    Quadric *quadrics; /* Over offsets times `scale`. */
    Vec3 *areas;       /* Of the original surface that each vertex stands for, pointing outward. */
    uint8_t *kinds;
    const uint8_t *filled; /* May be NULL. */
    float scale;           /* Brings the mesh's size to a thousand. */
    uint32_t unused;
} Collapsible;
ASSERT_SIZE(Collapsible, 72);

typedef struct {
    Blade blades[MAX_FAN];
    uint32_t size;
} Fan;

PORTABLE void load_fan(const Fans *fans, uint32_t vertex, Fan *fan) {
    fan->size = MIN(fan_size(fans, vertex), (uint32_t)MAX_FAN);
    for (uint32_t i = 0; i < fan->size; i++) {
        fan->blades[i] = fan_blade(fans, vertex, i);
    }
}

PORTABLE uint32_t count_as_next(const Fan *fan, uint32_t vertex) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < fan->size; i++) {
        count += fan->blades[i].next == vertex;
    }
    return count;
}

PORTABLE uint32_t count_as_previous(const Fan *fan, uint32_t vertex) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < fan->size; i++) {
        count += fan->blades[i].previous == vertex;
    }
    return count;
}

/* The neighbours are every blade's `next`, and at a border this one too. */
PORTABLE uint32_t last_neighbor(const Fan *fan) {
    for (uint32_t i = 0; i < fan->size; i++) {
        if (!count_as_next(fan, fan->blades[i].previous)) {
            return fan->blades[i].previous;
        }
    }
    return 0;
}

PORTABLE VertexKind kind_of_vertex(const Collapsible *surface, uint32_t vertex, const Fan *fan) {
    uint32_t open_ends = 0;
    bool is_sound = fan->size > 0 && fan->size == fan_size(&surface->fans, vertex) &&
                    is_number(scatter_trace(surface->quadrics[vertex].curve));
    for (uint32_t i = 0; is_sound && i < fan->size; i++) {
        const Blade blade = fan->blades[i];
        is_sound = blade.next != vertex && blade.next != blade.previous &&
                   count_as_next(fan, blade.next) == 1 && count_as_previous(fan, blade.previous) == 1;
        open_ends += !count_as_previous(fan, blade.next);
    }
    return !is_sound || open_ends > 1 ? VERTEX_FIXED : open_ends ? VERTEX_BORDER : VERTEX_INNER;
}

PORTABLE Vec3 scaled_offset(const Collapsible *surface, uint32_t from, Vec3 to) {
    return vec3_scale(vec3_sub(to, surface->positions[from]), surface->scale);
}

/* Of both ends, about `a`. */
PORTABLE Quadric edge_quadric(const Collapsible *surface, uint32_t a, uint32_t b) {
    return quadric_add(surface->quadrics[a],
                       quadric_about(surface->quadrics[b], scaled_offset(surface, b, surface->positions[a])));
}

/* Where on the edge its ends should meet. A border stays where it is. */
PORTABLE float meeting_share(const Collapsible *surface, uint32_t a, uint32_t b, Quadric quadric, Vec3 edge) {
    return surface->kinds[a] == surface->kinds[b] ? least_along(quadric, edge)
                                                  : (float)(surface->kinds[b] == VERTEX_BORDER);
}

PORTABLE float collapse_cost(const Collapsible *surface, uint32_t a, uint32_t b) {
    if (surface->kinds[b] == VERTEX_FIXED || (surface->filled && surface->filled[a] != surface->filled[b])) {
        return INFINITY;
    }
    const Quadric quadric = edge_quadric(surface, a, b);
    const Vec3 edge = scaled_offset(surface, a, surface->positions[b]);
    return quadric_about(quadric, vec3_scale(edge, meeting_share(surface, a, b, quadric, edge))).value;
}

PORTABLE Vec3 meeting_place(const Collapsible *surface, uint32_t a, uint32_t b, bool may_leave_edge) {
    if (surface->kinds[a] != surface->kinds[b]) {
        return surface->positions[surface->kinds[a] == VERTEX_BORDER ? a : b];
    }
    const Quadric quadric = edge_quadric(surface, a, b);
    const Vec3 edge = scaled_offset(surface, a, surface->positions[b]);
    const Vec3 on_edge = vec3_scale(edge, least_along(quadric, edge));
    const Vec3 offset =
        may_leave_edge ? vec3_add(on_edge, least_nearby(quadric_about(quadric, on_edge))) : on_edge;
    return vec3_add(surface->positions[a], vec3_scale(offset, 1.0f / surface->scale));
}

/* How many triangles go with the edge, or 0 if its collapse would change the topology: the ends may have no
 * neighbour in common but the corners opposite the edge. */
PORTABLE uint32_t triangles_lost(const Collapsible *surface, uint32_t a, const Fan *of_a, uint32_t b,
                                 const Fan *of_b) {
    const uint32_t shared = count_as_next(of_a, b) + count_as_previous(of_a, b);
    const uint32_t borders = (surface->kinds[a] == VERTEX_BORDER) + (surface->kinds[b] == VERTEX_BORDER);
    const uint32_t neighbors = of_a->size + (surface->kinds[a] == VERTEX_BORDER);
    uint32_t common = 0;
    for (uint32_t i = 0; i < neighbors; i++) {
        const uint32_t neighbor = i < of_a->size ? of_a->blades[i].next : last_neighbor(of_a);
        common += count_as_next(of_b, neighbor) || count_as_previous(of_b, neighbor);
    }
    const uint32_t left = of_a->size + of_b->size - 2 * shared;
    const bool is_sound = common == shared && (borders < 2 || shared == 1) && left >= (borders ? 1U : 3U);
    return is_sound && left <= MAX_FAN ? shared : 0;
}

PORTABLE float triangle_shape(const Collapsible *surface, Vec3 apex, Blade blade, float twice_area) {
    const Vec3 a = scaled_offset(surface, blade.next, apex);
    const Vec3 b = scaled_offset(surface, blade.previous, apex);
    return twice_area / (2.0f * (vec3_dot(a, a) + vec3_dot(b, b) - vec3_dot(a, b)) + TINY);
}

/* Whether moving a vertex to `place` flips or crushes none of the triangles that it does not share with
 * `other`. Small turns could add up, so each is also held against the original surface. */
PORTABLE bool fan_survives(const Collapsible *surface, uint32_t vertex, const Fan *fan, uint32_t other,
                           Vec3 place) {
    const Vec3 old_place = surface->positions[vertex];
    const Vec3 merged_area = vec3_add(surface->areas[vertex], surface->areas[other]);
    for (uint32_t i = 0; i < fan->size; i++) {
        const Blade blade = fan->blades[i];
        if (blade.next == other || blade.previous == other) {
            continue;
        }
        const Vec3 before = blade_normal(surface->positions, old_place, blade, surface->scale);
        const Vec3 after = blade_normal(surface->positions, place, blade, surface->scale);
        const float area_before = vec3_length(before);
        const float area_after = vec3_length(after);
        const Vec3 original =
            vec3_add(merged_area, vec3_add(surface->areas[blade.next], surface->areas[blade.previous]));
        const float shape = triangle_shape(surface, place, blade, area_after);
        const float facing = vec3_dot(after, original) / (area_after * vec3_length(original) + TINY);
        const bool turns_little = vec3_dot(before, after) >= MIN_TURN_COSINE * area_before * area_after &&
                                  (facing >= MIN_TURN_COSINE || vec3_dot(after, original) * area_before >=
                                                                    vec3_dot(before, original) * area_after);
        const bool is_crushed =
            shape < MIN_SHAPE && shape < 0.5f * triangle_shape(surface, old_place, blade, area_before);
        if (is_crushed || !(turns_little || facing > TRUE_COSINE)) {
            return false;
        }
    }
    return true;
}
