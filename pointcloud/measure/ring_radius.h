/* How far apart a cloud's points are. */
#pragma once

#include "pointcloud/octree/octree.h"

/* The median distance from a point to its sixth neighbour: discs of this radius leave no gaps in a surface. 0
 * for fewer than two points. `tree` is the cloud's. */
bool find_ring_radius(const Cloud *cloud, Octree tree, float *radius, Error *error);
