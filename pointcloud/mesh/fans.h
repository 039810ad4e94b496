/* Listing the triangles about each vertex. */
#pragma once

#include "gpu/scratch.h"
#include "pointcloud/cloud.h"
#include "pointcloud/mesh/fan.h"

/* They live in `scratch`, and refer to the mesh's own triangles. */
Fans fans_build(Scratch *scratch, const Cloud *mesh);

/* The same into arrays that are large enough, for triangles that have changed. */
void fans_rebuild(Device *device, const Fans *fans, uint32_t vertices, uint32_t triangles);

/* Adds the "normal" column, from the faces weighted by their areas. */
bool mesh_add_normals(Cloud *mesh, Error *error);
