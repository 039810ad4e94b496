/* Finding where a mesh passes through itself. */
#pragma once

#include "pointcloud/cloud.h"

/* Counts the triangles that cross one with which they share no vertex. `marks`, on the mesh's device, may be
 * NULL; otherwise it gets a 1 for each of their vertices and a 0 for all others. */
bool mesh_find_crossings(const Cloud *mesh, uint8_t *marks, uint32_t *count, Error *error);
