/* Whether figures can be those of a real sensor. Messages give the likely mistake. */
#pragma once

#include "base/error.h"
#include "vio/sensors.h"

bool lens_is_plausible(const TrackingLens *lens, Error *error);

/* Takes a row-major 4x4 matrix whose rotation may be rounded to a few digits, and makes that exact. */
bool mounting_from_matrix(const double matrix[16], Pose *pose, Error *error);
