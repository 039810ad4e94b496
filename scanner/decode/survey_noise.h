/* The survey's measure of the noise, and of how fast the phase moves from pixel to pixel. */
#pragma once

#include "scanner/decode/survey_sums.h"

enum {
    MIN_NOISE_SITES = 32
};

/* Piecewise linear, and each other's inverse: good enough for geometric means. */
PORTABLE float rough_log2(float value) {
    return (float)(int32_t)float_bits(value) * 0x1p-23f - 127.0f;
}

PORTABLE float rough_exp2(float exponent) {
    return float_from_bits((uint32_t)(int32_t)((exponent + 127.0f) * 0x1p23f));
}

/* The noise that rounding to grey levels leaves, in a GroupResponse's unit. */
PORTABLE float rounding_noise(uint32_t steps) {
    return 1.0f / 12.0f / (2.0f * PI_F * PI_F * (float)steps);
}

PORTABLE void add_near_line(const Survey *survey, uint32_t group, const Ripple *ripple, int32_t site,
                            float sums[NEAR_SUMS]) {
    const uint32_t steps = survey->args->code.fringes[group].steps;
    Phasor line[3];
    survey->shared->noise[site] = -1.0f;
    if (!load_line(survey, group, site, TAP_NEAR_BEFORE, line)) {
        return;
    }
    float turns[3];
    float gain = 0.0f;
    UNROLL
    for (uint32_t i = 0; i < 3; i++) {
        const CorrectedPhase phase = correct_phasor(ripple, steps, line[i]);
        const float slope = (i == 1 ? 2.0f : 1.0f) * MAX(phase.slope, MIN_PHASE_SLOPE);
        turns[i] = phase.turns;
        gain += square(slope) * reciprocal(square(line[i].real) + square(line[i].imaginary));
    }
    const float noise = square(wrap_turns(turns[0] - 2.0f * turns[1] + turns[2])) / gain;
    const float step_turns = 0.5f * fabsf(wrap_turns(turns[1] - turns[0]) + wrap_turns(turns[2] - turns[1]));
    const Vec2 harmonic = survey->args->sites->second_harmonic[group][site];
    survey->shared->noise[site] = noise;
    survey->shared->levels[site] = line[1].mean;
    UNROLL
    for (int32_t slant = 0; slant < 2; slant++) {
        sums[NEAR_COUNT + slant] += site % 2 == slant ? 1.0f : 0.0f;
        sums[NEAR_LOG_STEP + slant] += site % 2 == slant ? rough_log2(step_turns + 1e-4f) : 0.0f;
    }
    sums[NEAR_LOG_NOISE] += rough_log2(noise + 0.1f * rounding_noise(steps));
    sums[NEAR_LEVEL] += line[1].mean;
    sums[NEAR_HARMONIC] += survey->clip_level < INFINITY ? harmonic.x : 0.0f; /* Clipping fakes one. */
    sums[NEAR_HARMONIC_POWER] += harmonic.y;
}

typedef struct {
    float floor, per_level;
} NoiseLine;

/* Fits noise against brightness, without the sites that lie 3 sigma off the line so far: edges. */
PORTABLE NoiseLine improve_noise(SurveyShared *shared, NoiseLine line, float mean_level) {
    const float variance_within_3_sigma = 0.9733f;
    const float max_shot_share = 0.9f;
    const float least_spread = 0.2f; /* Of the level. With less, the slope is left to fade. */
    FOR_BLOCK (lane, SUM_LANES) {
        float sums[5] = {0.0f};
        for (int32_t site = lane; site < SITES; site += SUM_LANES) {
            const float noise = shared->noise[site];
            if (noise >= 0.0f && noise < 9.0f * (line.floor + line.per_level * shared->levels[site])) {
                const float level = shared->levels[site] - mean_level;
                sums[0] += 1.0f;
                sums[1] += level;
                sums[2] += level * level;
                sums[3] += noise;
                sums[4] += noise * level;
            }
        }
        put_lane_sums(shared, lane, sums, 5);
    }
    const float *sums = total_lane_sums(shared, 5);
    const float count = sums[0] + 1e-6f;
    const float offset = sums[1] / count;
    const float level = mean_level + offset + 1e-3f;
    const float noise = sums[3] / count / variance_within_3_sigma;
    const float spread = sums[2] / count - offset * offset + square(least_spread * level);
    const float slope = (sums[4] / count / variance_within_3_sigma - noise * offset) / spread;
    const float per_level = CLAMP(slope, 0.0f, max_shot_share * noise / level);
    const NoiseLine improved = {noise - per_level * level, per_level};
    return improved;
}

/* Where nearly all is overexposed, clipped lines have to serve; they overstate the noise. */
PORTABLE const float *sum_near_lines(Survey survey, uint32_t group, const Ripple *ripple) {
    const float *totals = NULL;
    for (int attempt = 0; attempt < 2; attempt++) {
        FOR_BLOCK (lane, SUM_LANES) {
            float sums[NEAR_SUMS] = {0.0f};
            for (int32_t site = lane; site < SITES; site += SUM_LANES) {
                add_near_line(&survey, group, ripple, site, sums);
            }
            put_lane_sums(survey.shared, lane, sums, NEAR_SUMS);
        }
        totals = total_lane_sums(survey.shared, NEAR_SUMS);
        if (totals[NEAR_COUNT] + totals[NEAR_COUNT + 1] >= (float)MIN_NOISE_SITES) {
            break;
        }
        survey.clip_level = INFINITY;
    }
    return totals;
}

PORTABLE void measure_near_lines(const Survey *survey, uint32_t group, const Ripple *ripple) {
    SurveyShared *shared = survey->shared;
    const Fringes *fringes = &survey->args->code.fringes[group];
    const float *sums = sum_near_lines(*survey, group, ripple);
    const float count = sums[NEAR_COUNT] + sums[NEAR_COUNT + 1] + 1e-6f;
    const float mean_level = sums[NEAR_LEVEL] / count;
    const float second_harmonic =
        fringes->steps > 3 ? sums[NEAR_HARMONIC] / (sums[NEAR_HARMONIC_POWER] + 1.0f) : 0.0f;
    const float step_turns = rough_exp2(MAX(sums[NEAR_LOG_STEP] / (sums[NEAR_COUNT] + 1e-6f),
                                            sums[NEAR_LOG_STEP + 1] / (sums[NEAR_COUNT + 1] + 1e-6f)));
    /* A squared normal variable's mean is 3.56 times its geometric mean, which outliers hardly move. */
    NoiseLine noise = {3.56f * rough_exp2(sums[NEAR_LOG_NOISE] / count), 0.0f};
    for (int pass = 0; pass < 2; pass++) {
        noise = improve_noise(shared, noise, mean_level);
    }
    FOR_BLOCK (only, 1) {
        GroupResponse *response = &survey->args->response->groups[group];
        response->leak_real = ripple_leak(ripple).x;
        response->leak_imaginary = ripple_leak(ripple).y;
        response->noise_floor = MAX(noise.floor, rounding_noise(fringes->steps));
        response->noise_per_level = noise.per_level;
        response->second_harmonic = second_harmonic;
        response->step_px = step_turns / (fringes->frequency * (float)survey->args->near_px);
        response->sites = count;
    }
}
