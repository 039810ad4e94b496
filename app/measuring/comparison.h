/* Comparing a scan with its reference, from units to colours: what the command and Studio share. */
#pragma once

#include "pointcloud/measure/deviations.h"

typedef enum {
    UNIT_UNKNOWN,
    UNIT_MM,
    UNIT_CM,
    UNIT_M,
    UNIT_INCH,
} LengthUnit;

/* By LengthUnit, then NULL: "same", "mm", "cm", "m" and "inch". */
extern const char *const UNIT_CHOICES[];
/* "millimetres"; for an unknown one, "the scan's unit". */
const char *unit_in_words(LengthUnit unit);

/* Lengths are in the scan's unit. */
typedef struct {
    double tolerance;    /* NaN for none. */
    double range;        /* Of the colours; NaN to follow the deviations. */
    double max_distance; /* May be INFINITY. */
    bool fits_first;
    LengthUnit scan_unit;      /* If unknown while the reference's is known, millimetres. */
    LengthUnit reference_unit; /* If unknown, the scan's. */
} ComparisonSettings;

#define COMPARISON_DEFAULTS \
    { .tolerance = NAN, .range = NAN, .max_distance = INFINITY }

typedef struct {
    ComparisonSettings settings; /* With the scan's unit as it was taken. */
    DeviationSummary summary;
    uint32_t points; /* Of the scan, less the missing. Those not compared are filled, or too far. */
    Pose reference_from_scan;
    double reference_scale;
    LengthUnit suspected_unit; /* What the reference seems to be in, if it does not fit as it was taken. */
} Comparison;

DeviationScale comparison_scale(const ComparisonSettings *settings);

/* An ERROR_USAGE if they contradict each other. */
bool comparison_check(const ComparisonSettings *settings, Error *error);

/* Both are on one device, and both change. The scan is moved by any best fit, and gets the deviation column
 * and its colours. The reference is scaled to the scan's unit, and gets normals if it is a cloud without. */
bool compare_with_reference(Cloud *scan, Cloud *reference, const ComparisonSettings *settings,
                            Comparison *comparison, Warnings *warnings, Error *error);
