/* Simplifying a mesh by collapsing the edges whose loss moves its surface least. */
#pragma once

#include "pointcloud/cloud.h"

/* Down to at most `budget` triangles, with the same topology, borders and filled region, and with no face
 * flipped or made to cross another. Colours are blended and normals renewed; other columns come from one of
 * the merged vertices. If no more edges can go, it stops above the budget and warns. On failure the mesh is
 * as it was. */
bool mesh_simplify(Cloud *mesh, uint32_t budget, Warnings *warnings, Error *error);
