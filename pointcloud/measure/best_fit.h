/* The last step of laying a scan on its reference: least squares on the deviations themselves. */
#pragma once

#include "pointcloud/measure/reference.h"

typedef struct {
    double max_distance; /* Farther points are left out. May be INFINITY. */
    double max_misfit;   /* A start that is worse is left as it is. Likewise. */
} BestFitLimits;

typedef struct {
    Pose reference_from_scan;
    double misfit; /* The deviation that 80% of the points are within; infinite if none is in reach. */
} BestFit;

/* Improves a pose that is roughly right. Points far beyond the typical deviation have no weight, so that a
 * dent or a fixture does not pull the rest. Along a motion that changes no deviation, the scan stays put. */
bool best_fit(const Reference *reference, const Cloud *scan, const BestFitLimits *limits, BestFit *fit,
              Error *error);
