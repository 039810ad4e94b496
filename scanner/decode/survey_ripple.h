/* The survey's fit of the projector's ripple, and the table that removes it. */
#pragma once

#include "scanner/decode/survey_sums.h"

enum {
    RIPPLE_PASSES = 3,
    MIN_RIPPLE_SITES = 96, /* A dozen for each term. */
};

/* By more than 11 degrees: over less, a ripple is too straight to show against the noise. */
PORTABLE bool phase_moves(Phasor from, Phasor to) {
    const float dot = from.real * to.real + from.imaginary * to.imaginary;
    const float cross = from.real * to.imaginary - from.imaginary * to.real;
    return fabsf(cross) > 0.2f * dot;
}

PORTABLE uint32_t mark_ripple_sites(const Survey *survey, uint32_t group) {
    SurveyShared *shared = survey->shared;
    FOR_BLOCK (lane, SUM_LANES) {
        float count = 0.0f;
        UNROLL_BY_4
        for (int32_t site = lane; site < SITES; site += SUM_LANES) {
            Phasor line[3];
            const bool is_usable = load_line(survey, group, site, TAP_FAR_BEFORE, line);
            const bool shows = is_usable && phase_moves(line[0], line[1]) && phase_moves(line[1], line[2]);
            shared->shows_ripple[site] = shows ? 1.0f : 0.0f;
            count += shared->shows_ripple[site];
        }
        put_lane_sums(shared, lane, &count, 1);
    }
    return (uint32_t)total_lane_sums(shared, 1)[0];
}

/* The normal equations of the first `sites` sites. */
PORTABLE const float *sum_equations(const Survey *survey, uint32_t group, const Ripple *ripple,
                                    float scale_turns, int32_t sites) {
    SurveyShared *shared = survey->shared;
    const uint32_t steps = survey->args->code.fringes[group].steps;
    FOR_BLOCK_LANES (lane, SUM_LANES) {
        const float zeros[RIPPLE_SUMS] = {0.0f};
        put_lane_sums(shared, lane, zeros, RIPPLE_SUMS);
    }
    for (int32_t first = 0; first < sites; first += SUM_LANES) {
        FOR_BLOCK_LANES (lane, SUM_LANES) {
            Phasor line[3];
            float row[RIPPLE_TERMS + 1];
            load_line(survey, group, first + lane, TAP_FAR_BEFORE, line);
            const float length = (float)far_units(first + lane) * (2.0f / MOST_FAR_UNITS);
            const float weight = line_equation(ripple, steps, line, length, scale_turns, row);
            add_equation(shared->lane_sums, lane, row, weight * shared->shows_ripple[first + lane]);
        }
    }
    return total_lane_sums(shared, RIPPLE_SUMS);
}

/* The early passes only find the edges and a rough fit, for which some of the sites will do. */
PORTABLE Ripple fit_marked_sites(const Survey *survey, uint32_t group, uint32_t marked) {
    const float scale_per_rms = 3.0f;
    const float least_scale_turns = 0.002f;
    const int32_t fewest_sites = marked >= SITES / 2 ? SITES / 4 : marked >= SITES / 4 ? SITES / 2 : SITES;
    Ripple ripple = {{0.0f}};
    float scale_turns = 0.25f; /* Wide enough for a gamma of 3 at 3 steps. */
    float rms_turns = 0.0f;
    for (int passes_left = RIPPLE_PASSES - 1; passes_left >= 0; passes_left--) {
        const int32_t sites = MAX(SITES >> passes_left, fewest_sites);
        rms_turns = improve_ripple(&ripple, sum_equations(survey, group, &ripple, scale_turns, sites));
        scale_turns = MAX(scale_per_rms * rms_turns, least_scale_turns);
    }
    shrink_ripple(&ripple, survey->shared->sums, rms_turns);
    return ripple;
}

/* Fringes too coarse to show their ripple along a line borrow the non-linearity of the finest ones. */
PORTABLE Ripple fit_ripple(const Survey *survey, uint32_t group) {
    const Fringes *fringes = survey->args->code.fringes;
    uint32_t marked = mark_ripple_sites(survey, group);
    const bool shows_own = marked >= MIN_RIPPLE_SITES;
    if (!shows_own && group > 0 && fringes[0].steps == fringes[group].steps) {
        marked = mark_ripple_sites(survey, 0);
    }
    const Ripple none = {{0.0f}};
    if (marked < MIN_RIPPLE_SITES) {
        return none;
    }
    Ripple ripple = fit_marked_sites(survey, shows_own ? group : 0, marked);
    /* Beyond this the frames are not what the sequence says, and are left for the diagnosis to see. */
    const float max_term_turns = 0.08f;
    bool is_plausible = true;
    UNROLL
    for (uint32_t i = 0; i < RIPPLE_CURVATURE; i++) {
        is_plausible &= fabsf(ripple.terms[i]) < max_term_turns;
        ripple.terms[i] = shows_own || i >= RIPPLE_HARMONICS ? ripple.terms[i] : 0.0f;
    }
    return is_plausible ? ripple : none;
}

PORTABLE void fill_table(const Survey *survey, uint32_t group, const Ripple *ripple) {
    const Fringes *fringes = &survey->args->code.fringes[group];
    FOR_BLOCK (i, PHASE_TABLE_SIZE + 1) {
        const float measured = (float)i / PHASE_TABLE_SIZE - 0.5f;
        const CorrectedPhase phase = correct_phase(ripple, fringes->steps, measured);
        const float slope = MAX(phase.slope, MIN_PHASE_SLOPE);
        const PhaseLine line = {phase.turns - fringes->offset_turns - slope * measured, slope};
        survey->args->response->groups[group].table[i] = line;
    }
}
