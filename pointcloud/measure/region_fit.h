/* The final fit of a region that was found in a sample: on all the cloud's points, on its device. */
#pragma once

#include "pointcloud/measure/surface_region.h"

/* Geometric least squares on the measured points or vertices within the grower's best region, less its rim.
 * Unless a threshold was given, those beyond 4.5 times the RMS distance are left out too. */
bool region_fit(const Grower *grower, PartFeature *feature, Error *error);
