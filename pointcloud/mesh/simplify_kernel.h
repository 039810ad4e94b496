/* A round of simplifying. Each vertex offers its cheapest edge to a higher vertex; those under a limit that
 * are sound compete for their neighbourhoods; and the winners, which share no triangle, collapse at once. */
#pragma once

#include "gpu/atomics.h"
#include "pointcloud/color.h"
#include "pointcloud/mesh/collapse.h"

#define BORDER_STIFFNESS 10.0f
/* The weight of the distance to the vertices themselves, which keeps triangles even where all is flat. */
#define EVENNESS 1e-5f

typedef struct {
    Vec3 place;
    uint32_t partner;
} Offer;

typedef enum {
    ROUND_IDLE,
    ROUND_OFFERING,
    ROUND_WON,
} RoundState;

typedef struct {
    Collapsible mesh;
    Color *colors; /* May be NULL. */
    float *costs;  /* NaN where no edge can go. */
    uint8_t *is_stale;
    uint8_t *states;
    uint8_t *is_taken; /* In the neighbourhood of a winner. */
    Offer *offers;
    uint32_t *claims;
    uint32_t *lost; /* Triangles that go with each winner; then their prefix sum. */
    uint32_t *triangle_places;
    uint32_t *new_corners;
    uint32_t *heirs; /* The vertex that each has merged into, or itself. */
    uint8_t *is_pinned;
    uint32_t *new_pins;
    float limit;
    uint32_t excess;
    uint32_t seed;
    uint32_t unused;
} SimplifyArgs;
ASSERT_SIZE(SimplifyArgs, 192);

PORTABLE bool blade_is_filled(const Collapsible *mesh, uint32_t vertex, Blade blade) {
    return mesh->filled && (mesh->filled[vertex] | mesh->filled[blade.next] | mesh->filled[blade.previous]);
}

/* Whether the edge from a vertex to `end`, in this blade, borders the mesh or its measured part. */
PORTABLE bool is_outline(const Collapsible *mesh, uint32_t vertex, const Fan *fan, Blade blade,
                         uint32_t end) {
    for (uint32_t i = 0; i < fan->size; i++) {
        const Blade other = fan->blades[i];
        if (end == (end == blade.next ? other.previous : other.next)) {
            return !blade_is_filled(mesh, vertex, blade) && blade_is_filled(mesh, vertex, other);
        }
    }
    return fan->size < MAX_FAN;
}

PORTABLE void start_quadric(const SimplifyArgs *args, uint32_t vertex) {
    const Collapsible *mesh = &args->mesh;
    Fan fan;
    load_fan(&mesh->fans, vertex, &fan);
    Scatter curve = moments_none().scatter;
    for (uint32_t i = 0; i < fan_size(&mesh->fans, vertex); i++) {
        const Blade blade = fan_blade(&mesh->fans, vertex, i);
        const Vec3 normal = blade_normal(mesh->positions, mesh->positions[vertex], blade, mesh->scale);
        curve = add_plane(curve, normal, 1.0f);
        for (int side = 0; side < 2; side++) {
            const uint32_t end = side ? blade.previous : blade.next;
            if (is_outline(mesh, vertex, &fan, blade, end)) {
                const Vec3 edge = scaled_offset(mesh, vertex, mesh->positions[end]);
                const Vec3 across = vec3_cross(edge, vec3_scale(normal, 1.0f / (vec3_length(normal) + TINY)));
                curve = add_plane(curve, across, BORDER_STIFFNESS * vec3_length(edge));
            }
        }
    }
    const float even = EVENNESS * scatter_trace(curve);
    curve.squares = vec3_add(curve.squares, vec3(even, even, even));
    const Quadric quadric = {curve, {0.0f, 0.0f, 0.0f}, 0.0f};
    mesh->quadrics[vertex] = quadric;
    mesh->areas[vertex] = fan_area(&mesh->fans, mesh->positions, vertex, mesh->scale);
}

PORTABLE void start_vertex(const SimplifyArgs *args, uint32_t vertex) {
    args->mesh.kinds[vertex] = VERTEX_FIXED;
    args->is_stale[vertex] = true;
    args->heirs[vertex] = vertex;
}

/* Collapses keep a sound vertex's kind, so only a fixed one is looked at again. */
PORTABLE void classify_vertex(const SimplifyArgs *args, uint32_t vertex) {
    if (args->is_stale[vertex] && args->mesh.kinds[vertex] == VERTEX_FIXED && !args->is_pinned[vertex]) {
        Fan fan;
        load_fan(&args->mesh.fans, vertex, &fan);
        args->mesh.kinds[vertex] = (uint8_t)kind_of_vertex(&args->mesh, vertex, &fan);
    }
}

/* The cheapest edge that comes after `partner` at `cost`, in the order of costs and then of partners. */
PORTABLE void next_edge(const Collapsible *mesh, uint32_t vertex, const Fan *fan, float *cost,
                        uint32_t *partner) {
    float best_cost = INFINITY;
    uint32_t best = 0;
    for (uint32_t i = 0; i < fan->size + (mesh->kinds[vertex] == VERTEX_BORDER); i++) {
        const uint32_t other = i < fan->size ? fan->blades[i].next : last_neighbor(fan);
        const float own = other > vertex ? collapse_cost(mesh, vertex, other) : INFINITY;
        if ((own > *cost || (own == *cost && other > *partner)) &&
            (own < best_cost || (own == best_cost && other < best))) {
            best_cost = own;
            best = other;
        }
    }
    *cost = best_cost < INFINITY ? best_cost : NAN;
    *partner = best;
}

PORTABLE void price_vertex(const SimplifyArgs *args, uint32_t vertex) {
    if (!args->is_stale[vertex]) {
        return;
    }
    args->is_stale[vertex] = false;
    args->costs[vertex] = NAN;
    if (args->mesh.kinds[vertex] != VERTEX_FIXED) {
        Fan fan;
        load_fan(&args->mesh.fans, vertex, &fan);
        args->costs[vertex] = -INFINITY;
        next_edge(&args->mesh, vertex, &fan, &args->costs[vertex], &args->offers[vertex].partner);
    }
}

/* Distinct for each vertex, and shuffled anew in each round. */
PORTABLE uint32_t priority_of(const SimplifyArgs *args, uint32_t vertex) {
    const uint32_t product = (vertex + args->seed) * 0x9E3779B1U;
    return (product ^ product >> 15) * 0x85EBCA6BU;
}

PORTABLE void claim_around(const SimplifyArgs *args, uint32_t vertex, uint32_t priority) {
    const bool is_border = args->mesh.kinds[vertex] == VERTEX_BORDER;
    for (uint32_t i = 0; i < fan_size(&args->mesh.fans, vertex); i++) {
        const Blade blade = fan_blade(&args->mesh.fans, vertex, i);
        atomic_min(&args->claims[blade.next], priority);
        if (is_border) {
            atomic_min(&args->claims[blade.previous], priority);
        }
    }
}

PORTABLE void claim_edge(const SimplifyArgs *args, uint32_t vertex) {
    if (args->states[vertex] != ROUND_OFFERING) {
        return;
    }
    const uint32_t partner = args->offers[vertex].partner;
    if (args->is_taken[vertex] || args->is_taken[partner]) {
        args->states[vertex] = ROUND_IDLE;
        return;
    }
    claim_around(args, vertex, priority_of(args, vertex));
    claim_around(args, partner, priority_of(args, vertex));
}

PORTABLE void take_around(const SimplifyArgs *args, uint32_t vertex) {
    for (uint32_t i = 0; i < fan_size(&args->mesh.fans, vertex); i++) {
        const Blade blade = fan_blade(&args->mesh.fans, vertex, i);
        args->is_taken[blade.next] = true;
        args->is_taken[blade.previous] = true;
    }
}

/* An edge that would win is tested, and if it is unsound makes way for its vertex's next. */
PORTABLE void settle_edge(const SimplifyArgs *args, uint32_t vertex) {
    if (args->states[vertex] != ROUND_OFFERING) {
        return;
    }
    const Collapsible *mesh = &args->mesh;
    Offer *offer = &args->offers[vertex];
    const uint32_t partner = offer->partner;
    const uint32_t priority = priority_of(args, vertex);
    if (args->claims[vertex] != priority || args->claims[partner] != priority) {
        return;
    }
    Fan own;
    Fan other;
    load_fan(&mesh->fans, vertex, &own);
    load_fan(&mesh->fans, partner, &other);
    const uint32_t lost = triangles_lost(mesh, vertex, &own, partner, &other);
    bool is_sound = false;
    for (int attempt = 0; lost && !is_sound && attempt < 2; attempt++) {
        offer->place = meeting_place(mesh, vertex, partner, attempt == 0);
        is_sound = fan_survives(mesh, vertex, &own, partner, offer->place) &&
                   fan_survives(mesh, partner, &other, vertex, offer->place);
    }
    if (is_sound) {
        args->states[vertex] = ROUND_WON;
        args->lost[vertex] = lost;
        take_around(args, vertex);
        take_around(args, partner);
    } else {
        next_edge(mesh, vertex, &own, &args->costs[vertex], &offer->partner);
        args->states[vertex] = args->costs[vertex] <= args->limit ? ROUND_OFFERING : ROUND_IDLE;
    }
}

PORTABLE void offer_edge(const SimplifyArgs *args, uint32_t vertex) {
    args->states[vertex] = args->costs[vertex] <= args->limit ? ROUND_OFFERING : ROUND_IDLE;
    args->is_taken[vertex] = false;
    args->lost[vertex] = 0;
}

PORTABLE uint8_t blend(uint8_t from, uint8_t to, float share) {
    return (uint8_t)((float)from + (float)(to - from) * share + 0.5f);
}

PORTABLE void collapse_edge(const SimplifyArgs *args, uint32_t vertex) {
    args->is_stale[vertex] = args->is_taken[vertex];
    if (args->states[vertex] != ROUND_WON || args->lost[vertex] >= args->excess) {
        return;
    }
    const Collapsible *mesh = &args->mesh;
    const Offer offer = args->offers[vertex];
    const uint32_t gone = offer.partner;
    const Vec3 moved = scaled_offset(mesh, vertex, offer.place);
    if (args->colors) {
        const Vec3 edge = scaled_offset(mesh, vertex, mesh->positions[gone]);
        const float along = vec3_dot(moved, edge) / (vec3_dot(edge, edge) + TINY);
        const float share = CLAMP(along, 0.0f, 1.0f);
        Color *color = &args->colors[vertex];
        color->red = blend(color->red, args->colors[gone].red, share);
        color->green = blend(color->green, args->colors[gone].green, share);
        color->blue = blend(color->blue, args->colors[gone].blue, share);
    }
    mesh->quadrics[vertex] = quadric_about(edge_quadric(mesh, vertex, gone), moved);
    mesh->areas[vertex] = vec3_add(mesh->areas[vertex], mesh->areas[gone]);
    mesh->positions[vertex] = offer.place;
    mesh->kinds[vertex] = MAX(mesh->kinds[vertex], mesh->kinds[gone]);
    mesh->kinds[gone] = VERTEX_FIXED;
    args->heirs[gone] = vertex;
    for (uint32_t i = mesh->fans.starts[gone]; i < mesh->fans.starts[gone + 1]; i++) {
        mesh->fans.corners[mesh->fans.uses[i]] = vertex;
    }
}

PORTABLE void count_triangle(const SimplifyArgs *args, uint32_t triangle) {
    const uint32_t *corners = &args->mesh.fans.corners[(size_t)3 * triangle];
    args->triangle_places[triangle] =
        corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0];
}

PORTABLE void pack_triangle(const SimplifyArgs *args, uint32_t triangle) {
    const uint32_t place = args->triangle_places[triangle];
    for (size_t i = 0; place != args->triangle_places[triangle + 1] && i < 3; i++) {
        args->new_corners[(size_t)3 * place + i] = args->mesh.fans.corners[(size_t)3 * triangle + i];
    }
}

PORTABLE void mark_used(const SimplifyArgs *args, uint32_t vertex) {
    args->is_taken[vertex] = fan_size(&args->mesh.fans, vertex) > 0;
}

/* Pins what has merged into a vertex that `is_taken` marks. */
PORTABLE void pin_vertex(const SimplifyArgs *args, uint32_t vertex) {
    uint32_t heir = vertex;
    while (args->heirs[heir] != heir) {
        heir = args->heirs[heir];
    }
    if (args->is_taken[heir] && !args->is_pinned[vertex]) {
        args->is_pinned[vertex] = true;
        atomic_add(args->new_pins, 1);
    }
}
