#pragma once

#include "pointcloud/mesh/fan.h"
#include "pointcloud/union_find.h"

enum {
    MAX_CONTOUR_FAN = 20, /* Four cubes of five triangles. */
    CRUMB_SHARE = 100,    /* A piece is a crumb if the largest has so many times its measured triangles, */
    MAX_CRUMB = 1000,     /* and it has fewer than these. */
    MAX_SHELLS = 256,     /* That are tested for lying within another. */
};

typedef struct {
    uint64_t volume; /* Exact in two's complement, whatever the sum overflows on the way. */
    uint32_t measured;
    uint32_t depth; /* How many other shells it lies in. */
} Piece;

typedef struct {
    uint32_t changes, largest;
} TidyCounters;

typedef struct {
    Fans fans;
    const Vec3 *positions;
    const uint8_t *filled;
    uint8_t *was_kept; /* Later, which vertices stand for a shell. */
    uint8_t *keep;
    uint32_t *parents;
    Piece *pieces; /* By root. */
    TidyCounters *counters;
    const uint32_t *shells; /* Their roots. */
    uint32_t shell_count;
    uint32_t is_closed;
    float steps_per_unit;
    uint32_t unused;
} TidyArgs;
ASSERT_SIZE(TidyArgs, 104);

PORTABLE void drop_pinched(const TidyArgs *args, uint32_t vertex) {
    const uint32_t size = args->was_kept[vertex] ? fan_size(&args->fans, vertex) : 0;
    Blade blades[MAX_CONTOUR_FAN];
    uint32_t count = 0;
    for (uint32_t i = 0; i < size && count < MAX_CONTOUR_FAN; i++) {
        blades[count] = fan_blade(&args->fans, vertex, i);
        count += args->was_kept[blades[count].next] && args->was_kept[blades[count].previous];
    }
    uint32_t joints = 0;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < count; j++) {
            joints += blades[i].next == blades[j].previous;
        }
    }
    args->keep[vertex] = count > 0 && count - joints <= 1;
    if (args->keep[vertex] != args->was_kept[vertex]) {
        atomic_write(&args->counters->changes, 1);
    }
}

PORTABLE void start_piece(const TidyArgs *args, uint32_t vertex) {
    args->parents[vertex] = vertex;
}

/* NULL if one of them is dropped. */
PORTABLE const uint32_t *kept_corners(const TidyArgs *args, uint32_t triangle) {
    const uint32_t *corners = &args->fans.corners[(size_t)3 * triangle];
    return args->keep[corners[0]] && args->keep[corners[1]] && args->keep[corners[2]] ? corners : NULL;
}

PORTABLE void join_piece(const TidyArgs *args, uint32_t triangle) {
    const uint32_t *corners = kept_corners(args, triangle);
    if (corners) {
        unite(args->parents, unite(args->parents, corners[0], corners[1]), corners[2]);
    }
}

PORTABLE uint64_t in_steps(const TidyArgs *args, float coordinate) {
    return (uint64_t)(int64_t)(coordinate * args->steps_per_unit);
}

PORTABLE uint64_t prism_volume(const TidyArgs *args, Vec3 a, Vec3 b, Vec3 c) {
    const uint64_t x = in_steps(args, a.x);
    const uint64_t y = in_steps(args, a.y);
    const uint64_t shadow = (in_steps(args, b.x) - x) * (in_steps(args, c.y) - y) -
                            (in_steps(args, c.x) - x) * (in_steps(args, b.y) - y);
    return shadow * (in_steps(args, a.z) + in_steps(args, b.z) + in_steps(args, c.z));
}

PORTABLE void weigh_piece(const TidyArgs *args, uint32_t triangle) {
    const uint32_t *corners = kept_corners(args, triangle);
    if (!corners) {
        return;
    }
    Piece *piece = &args->pieces[find_root(args->parents, corners[0])];
    if (!args->filled || !(args->filled[corners[0]] | args->filled[corners[1]] | args->filled[corners[2]])) {
        atomic_add_together(&piece->measured, 1);
    }
    if (args->is_closed) {
        const Vec3 *positions = args->positions;
        atomic_add64(&piece->volume,
                     prism_volume(args, positions[corners[0]], positions[corners[1]], positions[corners[2]]));
    }
}

PORTABLE bool is_cavity(const TidyArgs *args, const Piece *piece) {
    return args->is_closed && (int64_t)piece->volume <= 0;
}

PORTABLE void find_largest(const TidyArgs *args, uint32_t vertex) {
    if (args->pieces[vertex].measured > 0 && !is_cavity(args, &args->pieces[vertex])) {
        atomic_max(&args->counters->largest, args->pieces[vertex].measured);
    }
}

PORTABLE void drop_pieces(const TidyArgs *args, uint32_t vertex) {
    const Piece *piece = &args->pieces[find_root(args->parents, vertex)];
    const bool is_crumb =
        piece->measured < MAX_CRUMB && piece->measured * CRUMB_SHARE <= args->counters->largest;
    if (is_crumb || is_cavity(args, piece) || piece->depth != 0) {
        args->keep[vertex] = false;
    }
}

PORTABLE void mark_shell(const TidyArgs *args, uint32_t vertex) {
    args->was_kept[vertex] = args->keep[vertex] && args->parents[vertex] == vertex;
}

/* As seen along a ray that passes no two nodes of the grid. */
PORTABLE Vec3 along_ray(Vec3 point, Vec3 start) {
    const Vec3 offset = vec3_sub(point, start);
    return vec3(offset.x - 0.2137f * offset.z, offset.y - 0.3571f * offset.z, offset.z);
}

/* Counts where a ray from each shell leaves other shells, less where it enters them. */
PORTABLE void cross_shells(const TidyArgs *args, uint32_t triangle) {
    const uint32_t *corners = kept_corners(args, triangle);
    const uint32_t root = corners ? find_root(args->parents, corners[0]) : 0;
    for (uint32_t i = 0; corners && i < args->shell_count; i++) {
        const Vec3 start = args->positions[args->shells[i]];
        const Vec3 a = along_ray(args->positions[corners[0]], start);
        const Vec3 b = along_ray(args->positions[corners[1]], start);
        const Vec3 c = along_ray(args->positions[corners[2]], start);
        const Vec3 shares = vec3(b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x);
        const bool leaves = shares.x > 0.0f && shares.y > 0.0f && shares.z > 0.0f;
        const bool enters = shares.x < 0.0f && shares.y < 0.0f && shares.z < 0.0f;
        const float ahead = vec3_dot(shares, vec3(a.z, b.z, c.z));
        if (root != args->shells[i] && ((leaves && ahead > 0.0f) || (enters && ahead < 0.0f))) {
            atomic_add(&args->pieces[args->shells[i]].depth, leaves ? 1 : UINT32_MAX);
        }
    }
}
