/* Laying a scan on its reference, from wherever it is. */
#pragma once

#include "pointcloud/measure/reference.h"

/* A scan that is nearly in place is fitted from there, so that a symmetric part keeps its side. Fails if the
 * scan fits nowhere. */
bool place_on_reference(const Reference *reference, const Cloud *scan, double max_distance,
                        Pose *reference_from_scan, Warnings *warnings, Error *error);
