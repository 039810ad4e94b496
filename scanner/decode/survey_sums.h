/* What the steps of a survey share: their block's memory, its sums, and the sites' lines. */
#pragma once

#include "scanner/decode/ripple_kernel.h"

/* A fitted slope near 0 would claim a phase without noise. */
#define MIN_PHASE_SLOPE 0.3f

typedef enum {
    NEAR_COUNT, /* These two for each slant of the line. */
    NEAR_LOG_STEP = NEAR_COUNT + 2,
    NEAR_LOG_NOISE = NEAR_LOG_STEP + 2,
    NEAR_LEVEL,
    NEAR_HARMONIC,
    NEAR_HARMONIC_POWER,
    NEAR_SUMS,
} NearSum;

typedef struct {
    union {
        LaneSums lane_sums[RIPPLE_SUMS];
        struct {
            LaneSums still_in_use[NEAR_SUMS];
            float noise[SITES]; /* Each site's one-sample estimate of the noise; negative if it has none. */
            float levels[SITES];
        };
    };
    float part_sums[RIPPLE_SUMS][SUM_PARTS];
    float sums[RIPPLE_SUMS];
    float shows_ripple[SITES]; /* 1 or 0. */
    uint32_t peak_bits;
} SurveyShared;
static_assert(sizeof(SurveyShared) <= 64 << 10, "more than a Turing card has");

typedef struct {
    const SurveyArgs *args;
    SurveyShared *shared;
    float clip_level;
    float min_amplitude;
} Survey;

PORTABLE void put_lane_sums(SurveyShared *shared, int32_t lane, const float *sums, uint32_t count) {
    UNROLL
    for (uint32_t i = 0; i < count; i++) {
        shared->lane_sums[i][lane] = sums[i];
    }
}

/* Adds up the lanes into shared->sums, in the same order on both devices. */
PORTABLE const float *total_lane_sums(SurveyShared *shared, uint32_t count) {
    FOR_BLOCK (i, count * SUM_PARTS) {
        float sum = 0.0f;
        UNROLL
        for (int32_t k = 0; k < SUM_LANES / SUM_PARTS; k++) {
            sum += shared->lane_sums[i / SUM_PARTS][k * SUM_PARTS + i % SUM_PARTS];
        }
        shared->part_sums[i / SUM_PARTS][i % SUM_PARTS] = sum;
    }
    FOR_BLOCK (i, count) {
        const float *parts = shared->part_sums[i];
        shared->sums[i] = (parts[0] + parts[1]) + (parts[2] + parts[3]);
    }
    return shared->sums;
}

/* The taps `before`, centre and `before` + 1. False if one is dark or clipped. */
PORTABLE bool load_line(const Survey *survey, uint32_t group, int32_t site, uint32_t before, Phasor line[3]) {
    bool is_usable = true;
    UNROLL
    for (uint32_t i = 0; i < 3; i++) {
        const TapSamples *taps =
            &survey->args->sites->taps[group][i == 1 ? (uint32_t)TAP_CENTRE : before + i / 2];
        line[i].real = taps->real[site];
        line[i].imaginary = taps->imaginary[site];
        line[i].mean = taps->mean[site];
        const float amplitude_squared = square(line[i].real) + square(line[i].imaginary);
        is_usable &=
            (taps->peak[site] < survey->clip_level) & (amplitude_squared > square(survey->min_amplitude));
    }
    return is_usable;
}
