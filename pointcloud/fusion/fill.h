/* Closing the holes of a field's surface. */
#pragma once

#include "pointcloud/fusion/field.h"

/* Gives unknown nodes a side by the winding number of what was measured, and marks them as filled. It
 * follows the surface outward from each border until every cube that it crosses is known, so the work grows
 * with the area of the holes, and the contour is closed. The field is of no other use afterwards. */
bool field_fill_holes(DistanceField *field, Device *device, Error *error);
