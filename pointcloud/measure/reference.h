/* The surface that a scan is compared with, and the signed distance of points from it.
 *
 * From a mesh the distance is exact, and positive on the side that its triangles face. At edges and corners
 * the side is that of the angle-weighted pseudonormal (Baerentzen and Aanaes, 2005). A cloud stands for a
 * small disc at each point, across its normal. Both devices give the same bits. */
#pragma once

#include "pointcloud/measure/mesh_size.h"
#include "pointcloud/measure/triangle_tree.h"
#include "pointcloud/octree/tree.h"

typedef struct {
    MeshView mesh;
    TriangleTree tree;
    const uint32_t *merged;
    const Vec3 *side_normals;
    const uint32_t *vertex_normals; /* Three for each merged vertex, in signed fixed point. */
    float outward;                  /* -1 if the mesh is inside out; else 1. */
} MeshReference;
ASSERT_SIZE(MeshReference, 136);

typedef struct {
    Octree tree;
    const Vec3 *normals;
    const uint8_t *filled; /* May be NULL. */
    float disc_radius;
} CloudReference;
ASSERT_SIZE(CloudReference, 48);

typedef struct {
    const Cloud *cloud;
    Scratch scratch;
    Vec3 centre; /* Of its bounds, from its origin, */
    float reach; /* and half their longest side. */
    MeshSize size;
    MeshReference of_mesh;
    CloudReference of_cloud;
} Reference;

/* `cloud` is a mesh or has normals, and outlives the reference. Close it whatever the outcome. */
bool reference_open(Reference *reference, const Cloud *cloud, Error *error);
/* Accepts a zeroed reference. */
void reference_close(Reference *reference);

typedef struct {
    const Cloud *points; /* On the reference's device, as the results are. */
    Pose reference_from_points;
    double max_distance; /* May be INFINITY. */
    float *deviations;   /* NaN for a point that is missing, filled, too far, or nearest to filled surface. */
    Vec3 *directions;    /* In which each deviation grows fastest. May be NULL. */
} Probing;

/* Does not wait for the device. */
void reference_probe(const Reference *reference, const Probing *probing);
