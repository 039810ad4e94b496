/* What a column of deviations amounts to, and its colour map. Both devices give the same bits. */
#pragma once

#include "pointcloud/cloud.h"
#include "pointcloud/measure/deviation_colors.h"

enum {
    DEVIATION_BINS = 40
};

/* "deviation": a float, the signed distance from a reference; NaN for a point that was not compared. */
extern const ColumnType DEVIATION_COLUMN;

/* Without a compared point, the lengths are NaN. */
typedef struct {
    uint32_t compared;
    double mean, rms, standard_deviation, mean_absolute;
    double min, median, max;
    double absolute_50, absolute_95, absolute_99; /* So many percent are no farther, on either side. */
    DeviationScale scale;
    uint32_t below, above; /* Beyond the tolerance, if there is one. */
    /* Equal bins from -range to range. The first and the last also hold all that is beyond. */
    uint32_t histogram[DEVIATION_BINS];
} DeviationSummary;

/* Of the cloud's deviation column. A `range` of 0 in the scale is chosen to show 99% of the points. */
bool deviations_summarize(const Cloud *cloud, DeviationScale scale, DeviationSummary *summary, Error *error);

/* Replaces the cloud's colours. */
bool deviations_paint(Cloud *cloud, DeviationScale scale, Error *error);

/* The share of the compared points that are within the tolerance; NaN without one. */
double share_within_tolerance(const DeviationSummary *summary);

double deviation_bin_middle(const DeviationSummary *summary, int bin);
