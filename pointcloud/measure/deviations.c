#include "pointcloud/measure/deviations.h"

#include "base/statistics.h"
#include "gpu/kernel.h"
#include "gpu/row_sums.h"
#include "gpu/scratch.h"
#include "gpu/sort.h"
#include "pointcloud/measure/deviations_kernel.h"

const ColumnType DEVIATION_COLUMN = {"deviation", SCALAR_F32, 1};

/* For a scan that is its own reference. */
static const double LEAST_RANGE = 1e-9;

KERNEL(deviations, sum_deviations, DeviationArgs)
KERNEL(deviations, find_rank, DeviationArgs)
KERNEL(deviations, count_below, DeviationArgs)
KERNEL(deviations, paint_deviation, DeviationArgs)

static void add_up(Scratch *scratch, DeviationArgs *args, DeviationSummary *summary) {
    const uint32_t stripes = stripe_count(args->count);
    args->sums = scratch_alloc(scratch, stripes * sizeof *args->sums);
    LAUNCH(sum_deviations, scratch->device, stripes, args);
    double totals[sizeof(DeviationSums) / sizeof(double)];
    sum_rows(scratch->device, (const double *)args->sums, stripes, COUNT_OF(totals), totals);
    DeviationSums sums;
    memcpy(&sums, totals, sizeof sums);
    summary->compared = args->compared = (uint32_t)sums.count;
    summary->mean = sums.sum / sums.count;
    summary->rms = sqrt(sums.squares / sums.count);
    summary->mean_absolute = sums.magnitudes / sums.count;
    summary->standard_deviation = sqrt(fabs(sums.squares / sums.count - summary->mean * summary->mean));
}

static void find_ranks(Scratch *scratch, DeviationArgs *args, DeviationSummary *summary) {
    float ranks[RANK_COUNT] = {NAN, NAN, NAN, NAN, NAN, NAN};
    if (args->compared > 0) {
        args->values = scratch_alloc(scratch, sizeof ranks);
        LAUNCH(find_rank, scratch->device, RANK_COUNT, args);
        device_download(scratch->device, ranks, args->values, sizeof ranks);
    }
    summary->min = ranks[RANK_MIN];
    summary->median = ranks[RANK_MEDIAN];
    summary->max = ranks[RANK_MAX];
    summary->absolute_50 = ranks[RANK_ABSOLUTE_50];
    summary->absolute_95 = ranks[RANK_ABSOLUTE_95];
    summary->absolute_99 = ranks[RANK_ABSOLUTE_99];
}

static void count_bins(Scratch *scratch, DeviationArgs *args, DeviationSummary *summary) {
    enum {
        LOWER_TOLERANCE = DEVIATION_BINS + 1,
        UPPER_TOLERANCE,
        LIMIT_COUNT
    };
    const DeviationScale scale = summary->scale;
    float limits[LIMIT_COUNT] = {[0] = -INFINITY,
                                 [DEVIATION_BINS] = INFINITY,
                                 [LOWER_TOLERANCE] = -scale.tolerance,
                                 [UPPER_TOLERANCE] = nextafterf(scale.tolerance, INFINITY)};
    for (int i = 1; i < DEVIATION_BINS; i++) {
        limits[i] = (float)(scale.range * (2.0 * i / DEVIATION_BINS - 1.0));
    }
    uint32_t counts[LIMIT_COUNT];
    args->values = scratch_upload(scratch, limits, sizeof limits);
    args->counts = scratch_alloc(scratch, sizeof counts);
    LAUNCH(count_below, scratch->device, LIMIT_COUNT, args);
    device_download(scratch->device, counts, args->counts, sizeof counts);
    for (int i = 0; i < DEVIATION_BINS; i++) {
        summary->histogram[i] = counts[i + 1] - counts[i];
    }
    if (scale.tolerance > 0.0f) {
        summary->below = counts[LOWER_TOLERANCE];
        summary->above = summary->compared - counts[UPPER_TOLERANCE];
    }
}

bool deviations_summarize(const Cloud *cloud, DeviationScale scale, DeviationSummary *summary, Error *error) {
    *summary = (DeviationSummary){.scale = scale};
    Scratch scratch = {.device = cloud->device};
    DeviationArgs args = {
        .deviations = cloud_column(cloud, &DEVIATION_COLUMN),
        .keys = scratch_alloc(&scratch, cloud->count * sizeof *args.keys),
        .count = cloud->count,
    };
    add_up(&scratch, &args, summary);
    sort_pairs32(cloud->device, args.keys, scratch_zeroed(&scratch, cloud->count * sizeof(uint32_t)),
                 cloud->count, 32);
    find_ranks(&scratch, &args, summary);
    if (scale.range == 0.0f) {
        /* A hair less, so that the tolerance's rounding does not skip a step. */
        const double least = fmax(1.999 * scale.tolerance, LEAST_RANGE);
        summary->scale.range = (float)round_up_for_scale(fmax(summary->absolute_99, least));
    }
    count_bins(&scratch, &args, summary);
    scratch_release(&scratch);
    return device_check(cloud->device, error);
}

bool deviations_paint(Cloud *cloud, DeviationScale scale, Error *error) {
    Color *colors = cloud_add_column(cloud, &COLOR_COLUMN, error);
    if (!colors) {
        return false;
    }
    const DeviationArgs args = {
        .deviations = cloud_column(cloud, &DEVIATION_COLUMN), .colors = colors, .scale = scale};
    LAUNCH(paint_deviation, cloud->device, cloud->count, &args);
    return device_check(cloud->device, error);
}

double share_within_tolerance(const DeviationSummary *summary) {
    return summary->scale.tolerance > 0.0f
               ? 1.0 - (double)(summary->below + summary->above) / summary->compared
               : NAN;
}

double deviation_bin_middle(const DeviationSummary *summary, int bin) {
    return summary->scale.range * ((2.0 * bin + 1.0) / DEVIATION_BINS - 1.0);
}
