/* Clearing up after marching cubes. */
#pragma once

#include "pointcloud/cloud.h"

/* Removes vertices that have no triangle or that join two fans, and then crumbs: pieces with few measured
 * triangles beside the largest. Of a closed mesh it also removes every shell that lies within another. */
bool mesh_tidy(Cloud *mesh, double voxel, bool is_closed, Error *error);
