#include "app/measuring/comparison.h"

#include "app/measuring/placing.h"
#include "pointcloud/mesh/bare_cloud.h"
#include "pointcloud/mesh/orient.h"
#include "pointcloud/normals.h"
#include "pointcloud/select.h"
#include "pointcloud/summary.h"
#include "pointcloud/transform.h"

#include <stdio.h>

enum {
    NORMAL_NEIGHBORS = 16
};

const char *const UNIT_CHOICES[] = {"same", "mm", "cm", "m", "inch", NULL};
static const double MILLIMETRES[] = {1.0, 1.0, 10.0, 1000.0, 25.4};

/* A scan whose typical deviation is past this share of its size does not lie on its reference. */
static const double APART_PER_SIZE = 0.02;
/* A part of an object is seldom smaller than the whole by more than this. */
static const double SIZES_AGREE_WITHIN = 1.58;

const char *unit_in_words(LengthUnit unit) {
    static const char *const WORDS[] = {"the scan's unit", "millimetres", "centimetres", "metres", "inches"};
    return WORDS[unit];
}

DeviationScale comparison_scale(const ComparisonSettings *settings) {
    return (DeviationScale){(float)fmax(settings->tolerance, 0.0), (float)fmax(settings->range, 0.0)};
}

bool comparison_check(const ComparisonSettings *settings, Error *error) {
    return !((float)settings->range <= (float)settings->tolerance) ||
           FAIL_USAGE(error, "the range of the colours must be above the tolerance");
}

typedef struct {
    double scan, reference;
} Diagonals;

static bool take_stock(const Cloud *scan, const Cloud *reference, Comparison *comparison,
                       Diagonals *diagonals, Error *error) {
    CloudSummary of_scan;
    CloudSummary of_reference;
    if (!cloud_summarize(scan, &of_scan, error) || !cloud_summarize(reference, &of_reference, error)) {
        return false;
    }
    comparison->points = of_scan.finite;
    *diagonals = (Diagonals){vec3_length(vec3_sub(of_scan.max, of_scan.min)),
                             vec3_length(vec3_sub(of_reference.max, of_reference.min))};
    return of_scan.finite > 0 || FAIL(error, "the scan has no points");
}

static bool give_normals(Cloud *reference, Warnings *warnings, Error *error) {
    const NormalSettings settings = {.neighbors = NORMAL_NEIGHBORS,
                                     .viewpoint = reference->cloud_from_sensor.translation};
    Scratch scratch = {.device = reference->device};
    Neighborhoods around;
    uint32_t unfitted;
    bool is_one_view = false;
    const bool given = cloud_is_one_view(reference, &is_one_view, error) &&
                       cloud_drop_missing(reference, error) && cloud_has_enough_points(reference, error) &&
                       cloud_estimate_normals(reference, &settings, &unfitted, error) &&
                       (is_one_view || (neighborhoods_find(&scratch, reference, &around, error) &&
                                        cloud_orient_normals(reference, around, error)));
    scratch_release(&scratch);
    warnings_add(warnings, "the reference has neither faces nor normals, so %s",
                 is_one_view ? "deviations are positive towards its sensor"
                             : "its outside was guessed from its shape");
    return given || FAIL_IN(error, "the reference");
}

static bool prepare_reference(Cloud *reference, double scale, Warnings *warnings, Error *error) {
    const Affine scaling = {mat3d_from_rows(vec3d(scale, 0, 0), vec3d(0, scale, 0), vec3d(0, 0, scale)),
                            {0, 0, 0}};
    if (scale != 1.0 && !cloud_transform(reference, &scaling, error)) {
        return false;
    }
    return reference->triangle_count > 0 || cloud_column(reference, &NORMAL_COLUMN) ||
           give_normals(reference, warnings, error);
}

static void warn_of_faces(const MeshSize *size, Warnings *warnings) {
    if (size->is_inside_out) {
        warnings_add(
            warnings,
            "the reference's triangles face inwards; positive deviations are outside it all the same");
    }
    if (size->flipped_edges > 0) {
        warnings_add(warnings,
                     "the reference's triangles face opposite ways along %u edges, so some signs are wrong",
                     size->flipped_edges);
    }
}

static bool measure_deviations(Cloud *scan, const Reference *reference, Comparison *comparison,
                               Error *error) {
    const ComparisonSettings *settings = &comparison->settings;
    const Pose pose = comparison->reference_from_scan;
    float *deviations = cloud_add_column(scan, &DEVIATION_COLUMN, error);
    if (!deviations) {
        return false;
    }
    reference_probe(reference, &(Probing){scan, pose, settings->max_distance, deviations, NULL});
    return deviations_summarize(scan, comparison_scale(settings), &comparison->summary, error) &&
           (comparison->summary.compared > 0 ||
            FAIL(error, "no measured point of the scan is %s measured surface of the reference",
                 isfinite(settings->max_distance) ? "within the greatest distance of" : "nearest to")) &&
           deviations_paint(scan, comparison->summary.scale, error) &&
           (!settings->fits_first ||
            cloud_transform(scan, &(Affine){pose.rotation, pose.translation}, error));
}

/* The other unit in which the reference would be as large as the scan, if there is one. */
static LengthUnit unit_that_fits(double reference_per_scan, LengthUnit taken) {
    for (LengthUnit unit = UNIT_MM; unit <= UNIT_INCH; unit++) {
        const double ratio = reference_per_scan * MILLIMETRES[unit] / MILLIMETRES[taken];
        if (MILLIMETRES[unit] != MILLIMETRES[taken] && ratio < SIZES_AGREE_WITHIN &&
            ratio > 1.0 / SIZES_AGREE_WITHIN) {
            return unit;
        }
    }
    return UNIT_UNKNOWN;
}

/* Empty unless the sizes point to another unit. */
static void explain_sizes(Comparison *comparison, Diagonals diagonals, char *text, size_t capacity) {
    const ComparisonSettings *settings = &comparison->settings;
    const double ratio = diagonals.reference / diagonals.scan;
    const LengthUnit of_reference =
        unit_that_fits(ratio, settings->reference_unit ? settings->reference_unit : settings->scan_unit);
    const LengthUnit of_scan = unit_that_fits(1.0 / ratio, settings->scan_unit);
    comparison->suspected_unit = of_reference;
    text[0] = '\0';
    if (of_reference) {
        snprintf(text, capacity,
                 "the reference is %.3g times the size of the scan, so it seems to be in %s: set "
                 "the reference unit (--reference-unit %s)",
                 ratio, unit_in_words(of_reference), UNIT_CHOICES[of_reference]);
    } else if (of_scan) {
        snprintf(text, capacity,
                 "the reference is %.3g times the size of the scan, so the scan seems to be in %s: "
                 "set both units (--scan-unit %s --reference-unit mm)",
                 ratio, unit_in_words(of_scan), UNIT_CHOICES[of_scan]);
    }
}

static void diagnose(Comparison *comparison, Diagonals diagonals, bool is_done, Warnings *warnings,
                     Error *error) {
    const double typical = comparison->summary.absolute_50;
    if (is_done ? typical <= APART_PER_SIZE * fmin(diagonals.scan, diagonals.reference)
                : error->kind != ERROR_FAILED) {
        return;
    }
    char cause[MESSAGE_CAPACITY / 2];
    explain_sizes(comparison, diagonals, cause, sizeof cause);
    if (!is_done && cause[0]) {
        const Error failure = *error;
        error_set(error, ERROR_FAILED, "%s; %s", failure.message, cause);
    } else if (cause[0]) {
        warnings_add(warnings, "%s", cause);
    } else if (is_done) {
        warnings_add(warnings, "half of the scan is over %.3g from the reference; %s", typical,
                     comparison->settings.fits_first
                         ? "delete what is not the part, or check that this is its reference"
                         : "if they are not aligned yet, fit first (--best-fit)");
    }
}

bool compare_with_reference(Cloud *scan, Cloud *reference, const ComparisonSettings *settings,
                            Comparison *comparison, Warnings *warnings, Error *error) {
    *comparison =
        (Comparison){*settings, .reference_from_scan.rotation = mat3d_identity(), .reference_scale = 1.0};
    if (settings->reference_unit) {
        comparison->settings.scan_unit = MAX(settings->scan_unit, UNIT_MM);
        comparison->reference_scale =
            MILLIMETRES[settings->reference_unit] / MILLIMETRES[settings->scan_unit];
    }
    Diagonals diagonals;
    if (!comparison_check(settings, error) ||
        !prepare_reference(reference, comparison->reference_scale, warnings, error) ||
        !take_stock(scan, reference, comparison, &diagonals, error)) {
        return false;
    }
    Reference indexed;
    const bool is_done =
        reference_open(&indexed, reference, error) &&
        (!settings->fits_first || place_on_reference(&indexed, scan, settings->max_distance,
                                                     &comparison->reference_from_scan, warnings, error)) &&
        measure_deviations(scan, &indexed, comparison, error);
    warn_of_faces(&indexed.size, warnings);
    diagnose(comparison, diagonals, is_done, warnings, error);
    reference_close(&indexed);
    return is_done;
}
