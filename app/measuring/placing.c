#include "app/measuring/placing.h"

#include "pointcloud/align/align.h"
#include "pointcloud/measure/best_fit.h"

/* Misfits, as shares of the reference's half-width: of a scan that is worth fitting from where it lies, of a
 * fit that needs no rival, and of one that can be believed. */
static const double NEAR_MISFIT = 0.25;
static const double TIGHT_MISFIT = 0.004;
static const double LOOSE_MISFIT = 0.03;
/* Another side of the part must fit this much better than the one that the scan came with. */
static const double CLEARLY_BETTER = 1.5;

static bool search_everywhere(const Reference *reference, const Cloud *scan, AlignedPair *pair,
                              Error *error) {
    AlignView *fixed = align_view_create(reference->cloud, NULL, error);
    AlignView *moving = fixed ? align_view_create(scan, NULL, error) : NULL;
    const bool searched = moving ? align_pair(fixed, moving, pair, error)
                                 : FAIL_IN(error, "the %s", fixed ? "scan" : "reference");
    align_view_free(fixed);
    align_view_free(moving);
    return searched;
}

/* Points that are not the part's have no say in the fit, but they count in the misfit. */
static bool polish(const Reference *reference, const Cloud *scan, double max_distance, BestFit *fit,
                   Error *error) {
    return best_fit(reference, scan, &(BestFitLimits){max_distance, INFINITY}, fit, error) &&
           best_fit(reference, scan, &(BestFitLimits){INFINITY, 0.0}, fit, error);
}

bool place_on_reference(const Reference *reference, const Cloud *scan, double max_distance,
                        Pose *reference_from_scan, Warnings *warnings, Error *error) {
    const double reach = reference->reach;
    const double loose = LOOSE_MISFIT * reach;
    BestFit near = {.reference_from_scan.rotation = mat3d_identity()};
    BestFit rival = near;
    AlignedPair pair = {.grade = GRADE_REFUSED};
    if (!best_fit(reference, scan, &(BestFitLimits){INFINITY, NEAR_MISFIT * reach}, &near, error) ||
        (near.misfit > TIGHT_MISFIT * reach && !search_everywhere(reference, scan, &pair, error))) {
        return false;
    }
    const bool is_found = pair.grade != GRADE_REFUSED;
    if (is_found) {
        rival.reference_from_scan = pair.fit.fixed_from_moving;
    } else if (near.misfit <= loose) {
        *reference_from_scan = near.reference_from_scan;
        return true;
    } else if (!isfinite(max_distance)) {
        return FAIL(error, "the scan fits nowhere on the reference");
    }
    if (!polish(reference, scan, fmin(max_distance, is_found ? loose : INFINITY), &rival, error)) {
        return false;
    }
    const bool keeps_near = near.misfit <= loose && near.misfit <= CLEARLY_BETTER * rival.misfit;
    *reference_from_scan = keeps_near ? near.reference_from_scan : rival.reference_from_scan;
    if (!is_found) {
        warnings_add(warnings,
                     "the search found no place for the scan, so it was only fitted from where it lay");
    } else if (!keeps_near && pair.is_ambiguous) {
        warnings_add(warnings,
                     "the scan fits the reference in more than one way; check that this is the right one");
    }
    return true;
}
