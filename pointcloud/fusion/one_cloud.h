/* The surface of a single cloud: a whole object or one side of one, of any density, with or without normals.
 */
#pragma once

#include "pointcloud/fusion/tsdf.h"

typedef enum {
    NORMALS_AUTO,    /* The cloud's own; or else to the sensor if it has a pixel grid, and outward if not. */
    NORMALS_OUTWARD, /* Estimated anew, and turned to agree with each other. */
    NORMALS_SENSOR,  /* Estimated anew, and turned to the cloud's sensor. */
} NormalSource;

/* A new volume, which the caller frees whatever the outcome. A `voxel` of 0 follows from the spacing and the
 * noise of the points. */
bool tsdf_from_cloud(Tsdf *tsdf, const Cloud *cloud, double voxel, NormalSource source, Error *error);
