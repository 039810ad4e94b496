/* Several clouds as one. */
#pragma once

#include "pointcloud/cloud.h"

/* Of clouds on the CPU: their points and faces in order, with the columns that all of them have, and the
 * first one's origin and sensor. */
bool clouds_merge(Cloud *merged, const Cloud *parts, int count, Warnings *warnings, Error *error);
