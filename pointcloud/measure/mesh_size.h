/* The area and volume of a mesh, and whether it is closed. Vertices at the same place count as one, so a soup
 * of triangles is as closed as it looks. Both devices give the same bits. */
#pragma once

#include "pointcloud/measure/shared_edges.h"

typedef struct {
    double area;         /* Filled surface included. */
    double filled_area;  /* Of the triangles that have a filled corner. */
    double volume;       /* Filled surface included. NaN unless the mesh is closed. */
    bool is_closed;      /* Along every edge, as many triangles run one way as the other. */
    bool is_inside_out;  /* It is closed, and its triangles face inwards. The volume is positive all the same.
                          */
    uint32_t open_edges; /* With one triangle. */
    uint32_t flipped_edges;   /* Between two triangles that face opposite ways. */
    uint32_t branching_edges; /* With more than two. */
} MeshSize;

/* Waits for the device. A cloud without faces has no area and is not closed. */
bool mesh_size(const Cloud *mesh, MeshSize *size, Error *error);

/* The same for a caller that has the mesh's edges. */
bool mesh_size_with(const Cloud *mesh, MeshEdges edges, MeshSize *size, Error *error);

/* Why a mesh has no volume, such as "it is open along 12 edges". */
void mesh_size_explain(const MeshSize *size, char *text, size_t capacity);
