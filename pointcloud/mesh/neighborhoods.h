/* Each point's nearest others, kept for the stages that prepare a bare cloud for meshing. */
#pragma once

#include "gpu/scratch.h"
#include "pointcloud/cloud.h"
#include "pointcloud/mesh/neighborhood.h"

/* The cloud has normals, no missing point, and more than NEIGHBORHOOD points. The lists live in `scratch`. */
bool neighborhoods_find(Scratch *scratch, const Cloud *cloud, Neighborhoods *found, Error *error);

/* Removes the points that stand off the plane of their `neighbors` nearest, or float alone. */
bool cloud_drop_strays(Cloud *cloud, uint32_t neighbors, double spacing, Error *error);

/* A new cloud of points `step` apart on the smooth surface between those of `cloud`, wherever these are
 * sparser than that. It does not reach past borders or across holes. */
bool cloud_fill_between(Cloud *added, const Cloud *cloud, Neighborhoods around, double step, Error *error);

/* A new cloud of the finite points, each place once, without faces. The caller frees it, whatever the
 * outcome. */
bool cloud_distinct_points(Cloud *distinct, const Cloud *cloud, Error *error);
