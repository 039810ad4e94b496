/* How a mesh's triangles join, once vertices at the same place are taken as one. */
#pragma once

#include "gpu/scratch.h"
#include "pointcloud/measure/mesh_view.h"

enum {
    MAX_MEASURED_TRIANGLES = 300000000
};

/* Side 3 t + k runs from corner k of triangle t to the next corner. Sides along one edge are adjacent. */
typedef struct {
    const uint32_t *merged; /* By vertex: the first vertex at its place. */
    const uint64_t *keys;   /* Ascending, and the same for all sides along an edge. */
    const uint32_t *sides;  /* In the order of `keys`. */
    uint32_t count;
} MeshEdges;
ASSERT_SIZE(MeshEdges, 32);

/* The key of the sides of a triangle that has a missing corner, or two corners at one place. */
#define NO_EDGE 0

/* They live in `scratch`, on the mesh's device. */
bool mesh_edges(Scratch *scratch, const Cloud *mesh, MeshEdges *edges, Error *error);

/* The merged vertices at a side's start (0) and end (1). */
PORTABLE uint32_t side_vertex(const MeshView *mesh, const uint32_t *merged, uint32_t side, uint32_t end) {
    return merged[mesh->triangles[side / 3].corners[(side + end) % 3]];
}

/* How many sides the edge has whose first is at `place`; 0 at any other place. */
PORTABLE uint32_t sides_of_edge_at(const MeshEdges *edges, uint32_t place) {
    const uint64_t key = edges->keys[place];
    if (key == NO_EDGE || (place > 0 && edges->keys[place - 1] == key)) {
        return 0;
    }
    uint32_t end = place + 1;
    while (end < edges->count && edges->keys[end] == key) {
        end++;
    }
    return end - place;
}
