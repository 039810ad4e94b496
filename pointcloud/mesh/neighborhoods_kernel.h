#pragma once

#include "gpu/atomics.h"
#include "pointcloud/mesh/neighborhood.h"
#include "pointcloud/mesh/quadric.h"
#include "pointcloud/octree/nearest_lists_kernel.h"

#define STRAY_DEVIATIONS 3.5f /* Of its neighbours about their plane. */
#define SHAPELESS 0.06f       /* A curvature that a sparse neighbourhood has only if it is no surface. */
#define SPARSE 2.5f           /* Times the usual radius of a neighbourhood, */
#define ALONE 12.0f           /* as is this. */

enum {
    MAX_STEPS_OUT = 40 /* From a point, for those added about it. */
};

typedef struct {
    NearestLists nearest;
    Neighborhoods around;
    uint8_t *keep;
    uint32_t *starts; /* Of each point's additions; their counts at first. */
    uint64_t *total;
    uint32_t *sources; /* NULL while they are counted. */
    Vec3 *new_positions, *new_normals;
    float usual_radius;
    float step;
} NeighborhoodArgs;
ASSERT_SIZE(NeighborhoodArgs, 168);

PORTABLE void keep_neighbors(const NeighborhoodArgs *args, uint32_t item) {
    const OctreePoint *points = args->nearest.tree.points;
    const Neighbor *neighbors = nearest_list(&args->nearest, item);
    uint32_t *list = neighbors_of(&args->around, points[args->nearest.first + item].index);
    for (int i = 0; i < NEIGHBORHOOD; i++) {
        list[i] = points[neighbors[i + 1].slot].index;
    }
}

/* Points at one place share a leaf. */
PORTABLE void keep_distinct(const NeighborhoodArgs *args, uint32_t at) {
    const OctreeNode *leaf = &args->nearest.tree.nodes[at];
    const OctreePoint *points = args->nearest.tree.points;
    const uint32_t end = leaf->children ? leaf->begin : node_is_pile(leaf) ? leaf->begin + 1 : leaf->end;
    for (uint32_t slot = leaf->begin; slot < end; slot++) {
        bool is_first = true;
        for (uint32_t other = leaf->begin; other < end; other++) {
            const Vec3 offset = vec3_sub(points[other].position, points[slot].position);
            is_first &= vec3_dot(offset, offset) > 0.0f || points[other].index >= points[slot].index;
        }
        args->keep[points[slot].index] = is_first;
    }
}

PORTABLE void judge_point(const NeighborhoodArgs *args, uint32_t item) {
    const OctreePoint *points = args->nearest.tree.points;
    const OctreePoint point = points[args->nearest.first + item];
    const Neighbor *neighbors = nearest_list(&args->nearest, item);
    Moments moments = moments_none();
    Vec3 offset = vec3(0.0f, 0.0f, 0.0f);
    for (uint32_t i = 1; i < args->nearest.wanted; i++) {
        offset = vec3_sub(points[neighbors[i].slot].position, point.position);
        moments = moments_add(moments, offset, 1.0f);
    }
    const float radius = vec3_length(offset);
    const Scatter scatter = moments_scatter(moments);
    const PlaneFit plane = fit_scatter(scatter);
    const float deviation = sqrtf(plane.curvature * scatter_trace(scatter) / moments.count);
    const float height = fabsf(vec3_dot(plane.normal, moments_mean(moments)));
    const bool stands_off =
        height > 0.6f * radius || (height > 0.2f * radius && height > STRAY_DEVIATIONS * deviation);
    const bool floats = radius > (plane.curvature > SHAPELESS ? SPARSE : ALONE) * args->usual_radius;
    args->keep[point.index] = !stands_off && !floats;
}

/* Whether a place at `offset` from a point is nearest to that one, and either close or short of another. */
PORTABLE bool is_between(const Neighborhoods *around, uint32_t point, Vec3 offset, float radius) {
    const float distance2 = vec3_dot(offset, offset);
    bool is_enclosed = distance2 < square(0.2f * radius);
    for (int i = 0; i < NEIGHBORHOOD; i++) {
        const Vec3 other =
            vec3_sub(around->positions[neighbors_of(around, point)[i]], around->positions[point]);
        const float along = vec3_dot(other, offset);
        if (2.0f * along > vec3_dot(other, other)) {
            return false;
        }
        is_enclosed |= along > distance2 && square(along) > 0.5f * distance2 * vec3_dot(other, other);
    }
    return is_enclosed;
}

/* Moves a place on a point's tangent plane to the surface, by the formula of fusion/field_kernel.h. */
PORTABLE void add_on_surface(const NeighborhoodArgs *args, uint32_t point, Vec3 offset, float radius,
                             uint32_t index) {
    const Neighborhoods *around = &args->around;
    Vec3 from[NEIGHBORHOOD + 1];
    Vec3 normals[NEIGHBORHOOD + 1];
    float weights[NEIGHBORHOOD + 1];
    Vec3 normal = vec3(0.0f, 0.0f, 0.0f);
    for (int i = 0; i <= NEIGHBORHOOD; i++) {
        const uint32_t other = i < NEIGHBORHOOD ? neighbors_of(around, point)[i] : point;
        const bool is_alike = vec3_dot(around->normals[other], around->normals[point]) > 0.5f;
        from[i] = vec3_add(offset, vec3_sub(around->positions[point], around->positions[other]));
        normals[i] = around->normals[is_alike ? other : point];
        const float close = 1.0f - vec3_dot(from[i], from[i]) / square(radius);
        weights[i] = is_alike && close > 0.0f ? square(close) * close : 0.0f;
        normal = vec3_add(normal, vec3_scale(normals[i], weights[i]));
    }
    normal = vec3_normalized(normal);
    float height = 0.0f;
    float weight = 0.0f;
    for (int i = 0; i <= NEIGHBORHOOD; i++) {
        height += weights[i] * vec3_dot(vec3_add(normals[i], normal), from[i]);
        weight += weights[i] * (1.0f + vec3_dot(normals[i], normal));
    }
    args->sources[index] = point;
    args->new_normals[index] = normal;
    args->new_positions[index] =
        vec3_add(around->positions[point], vec3_sub(offset, vec3_scale(normal, height / weight)));
}

/* Whether most of a point's neighbours continue its surface, as those of a stray do not. */
PORTABLE bool is_on_sheet(const Neighborhoods *around, uint32_t point) {
    int alike = 0;
    for (int i = 0; i < NEIGHBORHOOD; i++) {
        const uint32_t other = neighbors_of(around, point)[i];
        const Vec3 step = vec3_sub(around->positions[other], around->positions[point]);
        const Vec3 both = vec3_add(around->normals[other], around->normals[point]);
        alike += vec3_dot(both, both) > 3.0f && square(vec3_dot(both, step)) < vec3_dot(step, step);
    }
    return alike > NEIGHBORHOOD / 2;
}

/* Counts a point's additions, or writes them. */
PORTABLE void add_between(const NeighborhoodArgs *args, uint32_t point) {
    const Vec3 normal = args->around.normals[point];
    const float radius = neighborhood_radius(&args->around, point);
    const bool is_sparse =
        radius * sqrtf(PI_F / NEIGHBORHOOD) > args->step && is_on_sheet(&args->around, point);
    const float reach = is_sparse ? MIN(0.7f * radius / args->step, (float)MAX_STEPS_OUT) : 0.0f;
    const Vec3 side = fabsf(normal.x) < 0.6f ? vec3(1.0f, 0.0f, 0.0f) : vec3(0.0f, 1.0f, 0.0f);
    const Vec3 across = vec3_scale(vec3_normalized(vec3_cross(normal, side)), args->step);
    const Vec3 down = vec3_cross(vec3_normalized(normal), across);
    uint32_t count = 0;
    for (int32_t v = -(int32_t)reach; v <= (int32_t)reach; v++) {
        for (int32_t u = -(int32_t)reach; u <= (int32_t)reach; u++) {
            const Vec3 offset = vec3_add(vec3_scale(across, (float)u), vec3_scale(down, (float)v));
            if ((u || v) && (float)(u * u + v * v) <= reach * reach &&
                is_between(&args->around, point, offset, radius)) {
                if (args->sources) {
                    add_on_surface(args, point, offset, radius, args->starts[point] + count);
                }
                count++;
            }
        }
    }
    if (!args->sources) {
        args->starts[point] = count;
        if (count) {
            atomic_add64(args->total, count);
        }
    }
}
