/* A sample of a surface whose points know their neighbours, for the host to walk over. */
#pragma once

#include "pointcloud/measure/surface_sample.h"
#include "pointcloud/octree/octree.h"

enum {
    GRAPH_POINTS = 50000,
    GRAPH_NEIGHBORS = 14, /* Nearest first, and so beginning with the point itself. */
};

typedef struct {
    const Cloud *cloud;
    Scratch on_device;
    Cloud device_sample;
    Octree tree; /* Of that. */

    Scratch on_host;
    Cloud sample; /* On the CPU. Its normals are those of planes fitted to the neighbourhoods. */
    const Vec3 *positions;
    const Vec3 *normals;
    const float *roughness; /* The RMS distance of each neighbourhood from its plane. */
    const uint32_t *neighbors;
    uint32_t count;
    bool has_sides; /* The normals point out of the part; otherwise towards the sensor. */
    double noise;   /* The median roughness. */
    double reach;   /* The median distance to the farthest neighbour. */
    double size;    /* The diameter of the ball that holds all but stray points. */
} SurfaceGraph;

/* Fails if there are too few points for neighbourhoods. Free the graph whatever the outcome. */
bool surface_graph_build(SurfaceGraph *graph, const Cloud *cloud, const Sampling *sampling, Device *cpu,
                         Error *error);
void surface_graph_free(SurfaceGraph *graph);

/* `place` is from the cloud's origin. */
uint32_t surface_graph_nearest(const SurfaceGraph *graph, Vec3 place);

static inline const uint32_t *neighbors_of(const SurfaceGraph *graph, uint32_t point) {
    return graph->neighbors + (size_t)point * GRAPH_NEIGHBORS;
}
