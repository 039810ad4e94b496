/* The winding number of an open surface about a place: the share of all directions in which it is seen from
 * behind. It is 1 deep inside and 0 far outside, and passes 1/2 on a smooth membrane across each hole.
 *
 * The surface is a set of dipoles in an octree. From afar a node stands for all of its own by a second-order
 * expansion (Barill and others, 2018). It fades into its children as the place comes nearer, for a sudden
 * change would show as a step in the membrane. */
#pragma once

#include "pointcloud/fusion/nodes.h"
#include "pointcloud/mesh/quadric.h"
#include "pointcloud/octree/climb.h"
#include "pointcloud/octree/tree.h"

#define REACH_IN_RADII 3.0f /* A node begins to fade there, */
#define FADED_AT 0.6f       /* and is gone at this share of that. */
#define SOFTENING 0.25f     /* Added to squared distances, in voxels: a dipole stands for a patch. */

typedef struct {
    Vec3 centre;
    float reach;     /* It takes in those of its children. */
    Moments axes[3]; /* About the centre, weighted by each component of the dipoles. */
} Pole;
ASSERT_SIZE(Pole, 136);

typedef struct {
    Octree tree;
    Vec3 *dipoles; /* By slot: outward, and as long as the area. */
    Pole *poles;   /* By node. */
} Winding;
ASSERT_SIZE(Winding, 40);

/* Adds moments that were taken about a place at `offset`. */
PORTABLE Moments add_shifted(Moments sum, Moments part, Vec3 offset) {
    const Vec3 s = part.sum;
    const Scatter mixed = {
        {2.0f * s.x * offset.x, 2.0f * s.y * offset.y, 2.0f * s.z * offset.z},
        {s.y * offset.z + s.z * offset.y, s.z * offset.x + s.x * offset.z, s.x * offset.y + s.y * offset.x}};
    sum = moments_add(sum, offset, part.count);
    sum.sum = vec3_add(sum.sum, s);
    sum.scatter = scatter_add(sum.scatter, scatter_add(part.scatter, mixed));
    return sum;
}

PORTABLE Pole empty_pole(const OctreeNode *node) {
    const Vec3 half = vec3_scale(vec3_sub(node->high, node->low), 0.5f);
    const Pole pole = {vec3_add(node->low, half),
                       REACH_IN_RADII * vec3_length(half) + 0.5f,
                       {moments_none(), moments_none(), moments_none()}};
    return pole;
}

/* Run on every node, this fills `poles`. `meetings` has a zero for each. */
PORTABLE void store_poles(const Winding *winding, uint32_t at, uint32_t *meetings) {
    OctreeNode node = winding->tree.nodes[at];
    if (node.children) {
        return;
    }
    Pole pole = empty_pole(&node);
    for (uint32_t slot = node.begin; slot < node.end; slot++) {
        const Vec3 offset = vec3_sub(winding->tree.points[slot].position, pole.centre);
        pole.axes[0] = moments_add(pole.axes[0], offset, winding->dipoles[slot].x);
        pole.axes[1] = moments_add(pole.axes[1], offset, winding->dipoles[slot].y);
        pole.axes[2] = moments_add(pole.axes[2], offset, winding->dipoles[slot].z);
    }
    for (;;) {
        winding->poles[at] = pole;
        if (at == ROOT_NODE || !meet_sibling(&meetings[node.parent], 1)) {
            return;
        }
        at = node.parent;
        node = winding->tree.nodes[at];
        pole = empty_pole(&node);
        for (uint32_t child = node.children; child < node.children + 2; child++) {
            const Pole part = winding->poles[child];
            const Vec3 offset = vec3_sub(part.centre, pole.centre);
            pole.reach = MAX(pole.reach, 1.01f * (part.reach + vec3_length(offset)));
            for (int axis = 0; axis < 3; axis++) {
                pole.axes[axis] = add_shifted(pole.axes[axis], part.axes[axis], offset);
            }
        }
    }
}

/* 0 beyond its reach, and 1 where it has given way to its children. */
PORTABLE float openness(Vec3 centre, float reach, Vec3 place) {
    const Vec3 offset = vec3_sub(centre, place);
    const float ramp =
        (1.0f - vec3_dot(offset, offset) * (1.0f / square(reach))) * (1.0f / (1.0f - FADED_AT * FADED_AT));
    return 1.0f - above_zero(1.0f - above_zero(ramp));
}

/* The solid angle of a pole's dipoles, which lie at `r` from the place: the Taylor series of n . r / |r|^3.
 */
PORTABLE float pole_angle(const Pole *pole, Vec3 r) {
    const Moments x = pole->axes[0];
    const Moments y = pole->axes[1];
    const Moments z = pole->axes[2];
    const Vec3 turned = vec3(x.scatter.squares.x + y.scatter.products.z + z.scatter.products.y,
                             x.scatter.products.z + y.scatter.squares.y + z.scatter.products.x,
                             x.scatter.products.y + y.scatter.products.x + z.scatter.squares.z);
    const Vec3 spread = vec3(scatter_trace(x.scatter), scatter_trace(y.scatter), scatter_trace(z.scatter));
    const float over3 = vec3_dot(vec3(x.count, y.count, z.count), r) + (x.sum.x + y.sum.y + z.sum.z);
    const float over5 = vec3_dot(r, vec3_add(vec3(vec3_dot(x.sum, r), vec3_dot(y.sum, r), vec3_dot(z.sum, r)),
                                             vec3_add(turned, vec3_scale(spread, 0.5f))));
    const Vec3 squares = vec3(r.x * r.x, r.y * r.y, r.z * r.z);
    const Vec3 products = vec3_scale(vec3(r.y * r.z, r.z * r.x, r.x * r.y), 2.0f);
    const float over7 =
        vec3_dot(r, vec3(vec3_dot(x.scatter.squares, squares) + vec3_dot(x.scatter.products, products),
                         vec3_dot(y.scatter.squares, squares) + vec3_dot(y.scatter.products, products),
                         vec3_dot(z.scatter.squares, squares) + vec3_dot(z.scatter.products, products)));
    const float inverse2 = 1.0f / (squares.x + squares.y + squares.z + SOFTENING);
    return inverse2 * sqrtf(inverse2) * (over3 + inverse2 * (7.5f * inverse2 * over7 - 3.0f * over5));
}

PORTABLE void add_leaf_angles(const Winding *winding, const OctreeNode *leaf, const LaneVectors *places,
                              const float *open, float *angles) {
    for (uint32_t slot = leaf->begin; slot < leaf->end; slot++) {
        const Vec3 position = winding->tree.points[slot].position;
        const Vec3 dipole = winding->dipoles[slot];
        FOR_FEW_LANES (lane, NODE_LANES) {
            const Vec3 r = vec3_sub(position, lane_vector(places, lane));
            const float inverse2 = 1.0f / (vec3_dot(r, r) + SOFTENING);
            angles[lane] += open[lane] * (inverse2 * sqrtf(inverse2) * vec3_dot(dipole, r));
        }
    }
}

/* A node counts by how much more open its parent is than itself, which adds up to 1 along any branch. */
PORTABLE void find_winding(const Winding *winding, const LaneVectors *places, float numbers[NODE_LANES]) {
    float angles[NODE_LANES] = {0.0f};
    uint32_t at = ROOT_NODE;
    do {
        const OctreeNode *node = &winding->tree.nodes[at];
        const Pole *pole = &winding->poles[at];
        const Vec3 parent_centre = winding->poles[at == ROOT_NODE ? at : node->parent].centre;
        const float parent_reach = at == ROOT_NODE ? 1e15f : winding->poles[node->parent].reach;
        float open[NODE_LANES];
        float share[NODE_LANES];
        int32_t opened = 0;
        int32_t counted = 0;
        FOR_FEW_LANES (lane, NODE_LANES) {
            open[lane] = openness(pole->centre, pole->reach, lane_vector(places, lane));
            share[lane] = openness(parent_centre, parent_reach, lane_vector(places, lane)) - open[lane];
            opened += open[lane] > 0.0f;
            counted += share[lane] != 0.0f;
        }
        if (counted) {
            FOR_FEW_LANES (lane, NODE_LANES) {
                angles[lane] +=
                    share[lane] * pole_angle(pole, vec3_sub(pole->centre, lane_vector(places, lane)));
            }
        }
        if (opened && !node->children) {
            add_leaf_angles(winding, node, places, open, angles);
        }
        at = opened && node->children ? node->children : node->next;
    } while (at != ROOT_NODE);
    for (int32_t lane = 0; lane < NODE_LANES; lane++) {
        numbers[lane] = angles[lane] * (0.25f / PI_F);
    }
}
