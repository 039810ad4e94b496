#include "app/measuring/placing.h"

#include "pointcloud/measure/best_fit.h"

/* Of the reference's half-width: a scan that deviates by more is not nearly in place, and after the fit it
 * must deviate by less. */
static const double NEAR_PER_REACH = 0.25;
static const double FITTED_PER_REACH = 0.04;

bool place_on_reference(const Reference *reference, const Cloud *scan, double max_distance,
                        Pose *reference_from_scan, Warnings *warnings, Error *error) {
    (void)warnings;
    BestFit near = {.reference_from_scan.rotation = mat3d_identity()};
    if (!best_fit(reference, scan, &(BestFitLimits){max_distance, NEAR_PER_REACH * reference->reach}, &near,
                  error)) {
        return false;
    }
    *reference_from_scan = near.reference_from_scan;
    return near.misfit <= FITTED_PER_REACH * reference->reach ||
           FAIL(error, "the scan does not fit on the reference from where it is");
}
