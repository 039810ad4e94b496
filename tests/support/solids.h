/* Clouds of simple solids, and a check that a mesh is sound. */
#pragma once

#include "pointcloud/cloud.h"

typedef struct {
    Vec3d centre;
    double radius;
    uint32_t count; /* On the whole sphere. */
    double cut;     /* The share of its height that is missing at the bottom. */
    float sigma;    /* For a sigma column, if it is not 0. */
    Color color;
} Ball;

/* Evenly spread points with exact normals. Like all below, it is on the CPU device. */
Cloud ball_cloud(const Ball *ball);

/* The six faces of a box about zero, with points about `spacing` apart and exact normals. */
Cloud box_cloud(Vec3d size, double spacing);

typedef struct {
    uint32_t border_edges;
    int euler; /* Vertices less edges plus triangles: 2 for a ball, and 1 for a disc. */
    double volume;
} MeshShape;

/* Fails the test unless every edge and vertex is manifold, and all triangles turn the same way. */
MeshShape check_manifold(const Cloud *mesh);
