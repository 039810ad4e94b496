/* An item is a block, in the order of the keys. It owns the three lines that lead up from each of its nodes.
 */
#pragma once

#include "pointcloud/fusion/cube_cases.h"
#include "pointcloud/fusion/nodes.h"

/* A vertex keeps this share of a voxel away from the nodes, so that no two coincide; or more, if four steps
 * of float32 are more. Past the maximum, float32 cannot hold the mesh anyway. */
#define MIN_MARGIN (1.0f / 64)
#define MAX_MARGIN 0.25f

typedef struct {
    uint64_t lines[3]; /* That the surface crosses, by axis. The block's vertices are in this order. */
    uint32_t rank;
    uint32_t unused;
} Crossings;
ASSERT_SIZE(Crossings, 32);

typedef struct {
    FieldNodes field;
    const uint32_t *order;
    const CubeCase *cases;   /* NULL without triangles. */
    Crossings *crossings;    /* By number. */
    uint32_t *vertex_starts; /* By rank; counts at first. */
    uint32_t *triangle_starts;
    Vec3 *positions, *normals;
    Color *colors;
    uint8_t *filled;
    uint32_t *corners;
    Vec3d anchor; /* From the cloud's origin. */
    double voxel;
    Vec3 true_anchor; /* In voxels. */
    uint32_t unused;
} ContourArgs;
ASSERT_SIZE(ContourArgs, 184);

PORTABLE uint64_t whole_cubes(const Cubes *cubes) {
    uint64_t whole = crossed_cubes(cubes);
    for (int corner = 0; corner < 8; corner++) {
        whole &= cubes->corners[corner].known;
    }
    return whole;
}

PORTABLE const CubeCase *case_of(const ContourArgs *args, const Cubes *cubes, uint32_t cube) {
    uint32_t inside = 0;
    for (int corner = 0; corner < 8; corner++) {
        inside |= (uint32_t)(cubes->corners[corner].inside >> cube & 1) << corner;
    }
    return &args->cases[inside];
}

PORTABLE void count_contour(const ContourArgs *args, uint32_t rank) {
    const uint32_t number = args->order[rank];
    Cubes cubes;
    find_cubes(&args->field, args->field.table.keys[number], &cubes);
    uint32_t vertices = 0;
    for (int axis = 0; axis < 3; axis++) {
        const Signs low = cubes.corners[0];
        const Signs high = cubes.corners[1 << axis];
        const uint64_t lines = low.known & high.known & (low.inside ^ high.inside);
        args->crossings[number].lines[axis] = lines;
        vertices += count_voxels(lines);
    }
    uint32_t triangles = 0;
    for (uint64_t rest = args->cases ? whole_cubes(&cubes) : 0; rest; rest &= rest - 1) {
        triangles += case_of(args, &cubes, first_voxel(rest))->count;
    }
    args->crossings[number].rank = rank;
    args->vertex_starts[rank] = vertices;
    args->triangle_starts[rank] = triangles;
}

PORTABLE float mix(float low, float high, float share) {
    return low + (high - low) * share;
}

PORTABLE void write_vertex(const ContourArgs *args, uint32_t index, Vec3 place, int axis, FieldNode low,
                           FieldNode high) {
    const Vec3 far = vec3_add(args->true_anchor, place);
    const float steps = 0x1p-21f * MAX(fabsf(far.x), MAX(fabsf(far.y), fabsf(far.z)));
    const float margin = !args->cases ? 0.0f : steps > MAX_MARGIN ? MIN_MARGIN : MAX(steps, MIN_MARGIN);
    const float exact = low.distance / (low.distance - high.distance);
    const float share = CLAMP(exact, margin, 1.0f - margin);
    const Vec3d along = vec3d(axis == 0 ? share : 0.0f, axis == 1 ? share : 0.0f, axis == 2 ? share : 0.0f);
    args->positions[index] =
        vec3d_narrow(vec3d_add(args->anchor, vec3d_scale(vec3d_add(vec3_widen(place), along), args->voxel)));
    if (args->normals) {
        /* The small step outward settles it where the two normals cancel. */
        const float outward = low.distance < 0.0f ? 1.0f : -1.0f;
        args->normals[index] =
            vec3_normalized(vec3(mix(low.normal[0], high.normal[0], share) + (axis == 0 ? outward : 0.0f),
                                 mix(low.normal[1], high.normal[1], share) + (axis == 1 ? outward : 0.0f),
                                 mix(low.normal[2], high.normal[2], share) + (axis == 2 ? outward : 0.0f)));
    }
    if (args->colors) {
        const Color color = {(uint8_t)(mix(low.color.red, high.color.red, share) + 0.5f),
                             (uint8_t)(mix(low.color.green, high.color.green, share) + 0.5f),
                             (uint8_t)(mix(low.color.blue, high.color.blue, share) + 0.5f), 255};
        args->colors[index] = color;
    }
    if (args->filled) {
        args->filled[index] = (uint8_t)(low.is_filled | high.is_filled);
    }
}

PORTABLE uint32_t vertices_before_axis(const Crossings *crossings, uint32_t axis) {
    return (axis > 0 ? count_voxels(crossings->lines[0]) : 0) +
           (axis > 1 ? count_voxels(crossings->lines[1]) : 0);
}

/* Here an item is one axis of a block. */
PORTABLE void write_vertices(const ContourArgs *args, uint32_t item) {
    const uint32_t number = args->order[item / 3];
    const uint32_t axis = item % 3;
    const Crossings *crossings = &args->crossings[number];
    if (!crossings->lines[axis]) {
        return;
    }
    const BlockKey key = args->field.table.keys[number];
    const uint32_t next = find_block(&args->field.table, key + corner_step(1 << axis));
    uint32_t index = args->vertex_starts[item / 3] + vertices_before_axis(crossings, axis);
    for (uint64_t rest = crossings->lines[axis]; rest; rest &= rest - 1) {
        const uint32_t voxel = first_voxel(rest);
        const CubeCorner high = cube_corner(voxel, 1U << axis);
        write_vertex(args, index++, vec3_add(first_node_place(key), place_in_block(voxel)), (int)axis,
                     args->field.nodes[(size_t)number * BLOCK_VOXELS + voxel],
                     args->field.nodes[(size_t)(high.above ? next : number) * BLOCK_VOXELS + high.voxel]);
    }
}

PORTABLE void write_triangles(const ContourArgs *args, uint32_t rank) {
    if (args->triangle_starts[rank] == args->triangle_starts[rank + 1]) {
        return;
    }
    Cubes cubes;
    find_cubes(&args->field, args->field.table.keys[args->order[rank]], &cubes);
    uint32_t *corners = args->corners + (size_t)3 * args->triangle_starts[rank];
    for (uint64_t rest = whole_cubes(&cubes); rest; rest &= rest - 1) {
        const uint32_t cube = first_voxel(rest);
        const CubeCase *found = case_of(args, &cubes, cube);
        for (int i = 0; i < 3 * found->count; i++) {
            const uint32_t axis = found->edges[i] / 8U;
            const CubeCorner low = cube_corner(cube, found->edges[i] % 8U);
            const Crossings *owner = &args->crossings[cubes.blocks[low.above]];
            *corners++ = args->vertex_starts[owner->rank] + vertices_before_axis(owner, axis) +
                         voxels_before(owner->lines[axis], low.voxel);
        }
    }
}
