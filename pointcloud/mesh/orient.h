/* Turning normals so that they agree with their neighbours and face outward, with no viewpoint to go by. */
#pragma once

#include "pointcloud/mesh/neighborhoods.h"

/* The host does the work. Where a piece is so flat that it has no outside, it faces the cloud's sensor. */
bool cloud_orient_normals(Cloud *cloud, Neighborhoods around, Error *error);
