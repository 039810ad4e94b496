/* A reference's pseudonormals, and each point's distance from it. */
#pragma once

#include "gpu/atomics.h"
#include "pointcloud/measure/nearest_triangle.h"
#include "pointcloud/measure/reference.h"
#include "pointcloud/octree/morton.h"
#include "pointcloud/octree/nearest.h"

enum {
    PROBE_ORDER_BITS = 24,
    /* Whole numbers add up alike in any order. A vertex may have 127 turns of angle about it. */
    FIXED_TURN = 1 << 24,
};

typedef struct {
    MeshView mesh;
    MeshEdges edges;
    Vec3 *face_normals;
    Vec3 *side_normals;
    uint32_t *vertex_normals;
} PseudonormalArgs;
ASSERT_SIZE(PseudonormalArgs, 88);

typedef struct {
    MeshReference of_mesh;
    CloudReference of_cloud;
    const Vec3 *positions;
    const uint8_t *filled;
    uint32_t *keys;
    uint32_t *order;
    float *deviations;
    Vec3 *directions;
    Pose pose; /* Takes positions to the reference's own. */
    Vec3 centre;
    float reach;
    float limit;
} ProbeArgs;
ASSERT_SIZE(ProbeArgs, 352);

typedef struct {
    float deviation;
    Vec3 direction;
} Probe;

PORTABLE void weigh_corners(const PseudonormalArgs *args, uint32_t triangle) {
    const Corners t = corners_of(&args->mesh, triangle);
    const Vec3d across = area_normal(t);
    const bool has_area = corners_are_finite(t) && vec3d_length(across) > 0.0;
    const Vec3 normal = has_area ? vec3d_narrow(vec3d_normalized(across)) : vec3(0, 0, 0);
    args->face_normals[triangle] = normal;
    const Vec3 edges[3] = {vec3_normalized(vec3_sub(t.b, t.a)), vec3_normalized(vec3_sub(t.c, t.b)),
                           vec3_normalized(vec3_sub(t.a, t.c))};
    UNROLL
    for (uint32_t k = 0; k < 3; k++) {
        const Vec3 before = edges[(k + 2) % 3];
        const float turns =
            atan2_turns(vec3_length(vec3_cross(before, edges[k])), -vec3_dot(before, edges[k]));
        const Vec3 weighted = vec3_scale(normal, has_area && is_number(turns) ? turns * FIXED_TURN : 0.0f);
        uint32_t *sum = args->vertex_normals +
                        3 * (size_t)side_vertex(&args->mesh, args->edges.merged, 3 * triangle + k, 0);
        atomic_add(&sum[0], (uint32_t)(int32_t)weighted.x);
        atomic_add(&sum[1], (uint32_t)(int32_t)weighted.y);
        atomic_add(&sum[2], (uint32_t)(int32_t)weighted.z);
    }
}

PORTABLE void sum_edge_normal(const PseudonormalArgs *args, uint32_t place) {
    const uint32_t count = sides_of_edge_at(&args->edges, place);
    const uint32_t *sides = args->edges.sides + place;
    Vec3 sum = vec3(0, 0, 0);
    for (uint32_t k = 0; k < count; k++) {
        sum = vec3_add(sum, args->face_normals[sides[k] / 3]);
    }
    for (uint32_t k = 0; k < count; k++) {
        args->side_normals[sides[k]] = sum;
    }
}

PORTABLE Vec3d probe_place(const ProbeArgs *args, uint32_t point) {
    return pose_apply(args->pose, vec3_widen(args->positions[point]));
}

/* Close points go together, so that their walks through the tree are alike. */
PORTABLE void key_probe(const ProbeArgs *args, uint32_t point) {
    const uint64_t code = morton_code(vec3d_narrow(probe_place(args, point)), args->centre, args->reach);
    args->keys[point] = (uint32_t)(code >> (MORTON_BITS - PROBE_ORDER_BITS));
    args->order[point] = point;
}

/* Of the edge, or of the corner at its start or end, by how far along it the nearest place is. */
PORTABLE Vec3 rim_normal(const MeshReference *reference, uint32_t side, double along) {
    if (along > 0.0 && along < 1.0) {
        return reference->side_normals[side];
    }
    const uint32_t vertex = side_vertex(&reference->mesh, reference->merged, side, along > 0.0);
    const uint32_t *sum = reference->vertex_normals + 3 * (size_t)vertex;
    return vec3((float)(int32_t)sum[0], (float)(int32_t)sum[1], (float)(int32_t)sum[2]);
}

/* The search has found the triangle in float32. This measures to it in float64. */
PORTABLE Probe probe_triangle(const MeshReference *reference, uint32_t triangle, Vec3d place) {
    const Corners t = corners_of(&reference->mesh, triangle);
    const Vec3d corners[3] = {vec3_widen(t.a), vec3_widen(t.b), vec3_widen(t.c)};
    const Vec3d across = area_normal(t);
    Vec3d gap = vec3d(INFINITY, 0, 0);
    double gap_along = 0.0;
    uint32_t gap_side = NO_SLOT;
    /* The nearest place is on the face, or on an edge that the point is outside of. */
    UNROLL
    for (uint32_t k = 0; k < 3; k++) {
        const Vec3d edge = vec3d_sub(corners[(k + 1) % 3], corners[k]);
        const Vec3d offset = vec3d_sub(place, corners[k]);
        if (vec3d_dot(vec3d_cross(across, edge), offset) < 0.0) {
            const double along = vec3d_dot(offset, edge) / vec3d_dot(edge, edge);
            const Vec3d to_edge = vec3d_sub(offset, vec3d_scale(edge, CLAMP(along, 0.0, 1.0)));
            if (vec3d_dot(to_edge, to_edge) < vec3d_dot(gap, gap)) {
                gap = to_edge;
                gap_along = along;
                gap_side = 3 * triangle + k;
            }
        }
    }
    const Vec3d normal = vec3d_normalized(across);
    Probe probe = {(float)vec3d_dot(normal, vec3d_sub(place, corners[0])), vec3d_narrow(normal)};
    if (gap_side != NO_SLOT && vec3d_dot(gap, gap) > 0.0) {
        const double side = vec3d_dot(gap, vec3_widen(rim_normal(reference, gap_side, gap_along)));
        const double deviation = side < 0.0 ? -vec3d_length(gap) : vec3d_length(gap);
        probe.deviation = (float)deviation;
        probe.direction = vec3d_narrow(vec3d_scale(gap, 1.0 / deviation));
    }
    probe.deviation *= reference->outward;
    probe.direction = vec3_scale(probe.direction, reference->outward);
    return probe;
}

PORTABLE bool is_to_be_probed(const ProbeArgs *args, uint32_t point) {
    return vec3_is_finite(args->positions[point]) && !(args->filled && args->filled[point]);
}

PORTABLE void store_probe(const ProbeArgs *args, uint32_t point, Probe probe) {
    args->deviations[point] = fabsf(probe.deviation) <= args->limit ? probe.deviation : NAN;
    if (args->directions) {
        args->directions[point] = probe.direction;
    }
}

PORTABLE void probe_mesh(const ProbeArgs *args, uint32_t item) {
    const MeshReference *reference = &args->of_mesh;
    const uint32_t point = args->order[item];
    const Vec3d place = probe_place(args, point);
    const uint32_t slot =
        is_to_be_probed(args, point)
            ? find_nearest_triangle(&reference->tree, vec3d_narrow(place), square(1.01f * args->limit))
            : NO_SLOT;
    Probe probe = {NAN, {0, 0, 0}};
    if (slot != NO_SLOT && !triangle_is_filled(&reference->mesh, reference->tree.triangles[slot])) {
        probe = probe_triangle(reference, reference->tree.triangles[slot], place);
    }
    store_probe(args, point, probe);
}

/* `offset` is from the disc's middle. Without a normal, the distance is to that. */
PORTABLE Probe probe_disc(Vec3 offset, Vec3 given_normal, float radius) {
    const Vec3 unit = vec3_normalized(given_normal);
    const Vec3 normal = vec3_is_finite(unit) ? unit : vec3(0, 0, 0);
    const float height = vec3_dot(offset, normal);
    const Vec3 aside = vec3_sub(offset, vec3_scale(normal, height));
    const float past_rim = vec3_length(aside) - (vec3_is_finite(unit) ? radius : 0.0f);
    Probe probe = {height, normal};
    if (past_rim > 0.0f) {
        const Vec3 gap = vec3_add(vec3_scale(normal, height), vec3_scale(vec3_normalized(aside), past_rim));
        probe.deviation = height < 0.0f ? -vec3_length(gap) : vec3_length(gap);
        probe.direction = vec3_scale(gap, 1.0f / probe.deviation);
    }
    return probe;
}

PORTABLE void probe_cloud(const ProbeArgs *args, uint32_t item) {
    const CloudReference *reference = &args->of_cloud;
    const uint32_t point = args->order[item];
    const Query query = query_at_double(probe_place(args, point));
    const float limit2 = square(1.01f * (args->limit + reference->disc_radius));
    Neighbor nearest;
    Probe probe = {NAN, {0, 0, 0}};
    if (is_to_be_probed(args, point) && find_nearest(&reference->tree, query, limit2, 1, &nearest)) {
        const OctreePoint found = reference->tree.points[nearest.slot];
        if (!(reference->filled && reference->filled[found.index])) {
            probe = probe_disc(vec3_scale(query_offset(query, found.position), -1.0f),
                               reference->normals[found.index], reference->disc_radius);
        }
    }
    store_probe(args, point, probe);
}
