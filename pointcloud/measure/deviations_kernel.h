/* Deviations are summed in stripes, and sorted: ranks and bins are then a few binary searches. */
#pragma once

#include "gpu/stripes.h"
#include "pointcloud/measure/deviations.h"

/* All doubles, so that they add up as a row. */
typedef struct {
    double count, sum, squares, magnitudes;
} DeviationSums;

enum {
    RANK_MIN,
    RANK_MEDIAN,
    RANK_MAX,
    RANK_ABSOLUTE_50,
    RANK_ABSOLUTE_95,
    RANK_ABSOLUTE_99,
    RANK_COUNT,
};

typedef struct {
    const float *deviations;
    DeviationSums *sums;
    uint32_t *keys; /* Once sorted, those of the compared points come first. */
    float *values;  /* Found by find_rank, or given to count_below. */
    uint32_t *counts;
    Color *colors;
    DeviationScale scale;
    uint32_t count;
    uint32_t compared;
} DeviationArgs;
ASSERT_SIZE(DeviationArgs, 64);

/* Keys are in the order of the numbers, with NaN last. */
PORTABLE uint32_t ordered_key(float value) {
    const uint32_t bits = float_bits(value + 0.0f);
    return !is_number(value) ? UINT32_MAX : bits >> 31 ? ~bits : bits | 1U << 31;
}

PORTABLE float value_of_key(uint32_t key) {
    return float_from_bits(key >> 31 ? key & ~(1U << 31) : ~key);
}

PORTABLE void sum_deviations(const DeviationArgs *args, uint32_t stripe) {
    DeviationSums sums = {0, 0, 0, 0};
    for (uint32_t i = stripe_first(stripe); i < stripe_end(stripe, args->count); i += STRIPE_STEP) {
        const float deviation = args->deviations[i];
        args->keys[i] = ordered_key(deviation);
        if (is_number(deviation)) {
            sums.count += 1.0;
            sums.sum += deviation;
            sums.squares += (double)deviation * deviation;
            sums.magnitudes += fabsf(deviation);
        }
    }
    args->sums[stripe] = sums;
}

/* The least magnitude that `wanted` values are within. They are a run, which slides up for as long as the
 * value that it would gain is nearer to zero than the one that it would lose. */
PORTABLE float magnitude_of_nearest(const DeviationArgs *args, uint32_t wanted) {
    uint32_t low = 0;
    for (uint32_t high = args->compared - wanted; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (-value_of_key(args->keys[middle]) > value_of_key(args->keys[middle + wanted])) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return MAX(fabsf(value_of_key(args->keys[low])), fabsf(value_of_key(args->keys[low + wanted - 1])));
}

PORTABLE void find_rank(const DeviationArgs *args, uint32_t rank) {
    const uint64_t percent = rank == RANK_ABSOLUTE_50 ? 50 : rank == RANK_ABSOLUTE_95 ? 95 : 99;
    args->values[rank] = rank <= RANK_MAX
                             ? value_of_key(args->keys[(args->compared - 1) * rank / RANK_MAX])
                             : magnitude_of_nearest(args, (uint32_t)((percent * args->compared + 99) / 100));
}

PORTABLE void count_below(const DeviationArgs *args, uint32_t i) {
    const uint32_t key = ordered_key(args->values[i]);
    uint32_t low = 0;
    for (uint32_t high = args->compared; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (args->keys[middle] < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    args->counts[i] = low;
}

PORTABLE void paint_deviation(const DeviationArgs *args, uint32_t i) {
    args->colors[i] = deviation_color(args->scale, args->deviations[i]);
}
