/* Turns the sites into a Response: one block for each phase group. */
#pragma once

#include "scanner/decode/survey_noise.h"
#include "scanner/decode/survey_ripple.h"

/* A 16-bit file may use 8, 10, 12, 14 or all of its bits. */
PORTABLE float find_full_scale(const SurveyArgs *args, SurveyShared *shared) {
    float full_scale = 255.0f;
    if (args->view.has_16_bits) {
        FOR_BLOCK (site, SITES) {
            block_max(&shared->peak_bits, float_bits(args->sites->peaks[site]));
        }
        while (full_scale < float_from_bits(shared->peak_bits)) {
            full_scale = 4.0f * full_scale + 3.0f;
        }
    }
    return full_scale;
}

PORTABLE void survey_group(const SurveyArgs *args, SurveyShared *shared, uint32_t group) {
    FOR_BLOCK (only, 1) {
        shared->peak_bits = 0;
    }
    const float full_scale = find_full_scale(args, shared);
    /* Some cameras stop a few counts short of full scale. */
    const Survey survey = {args, shared, full_scale - floorf(full_scale / 256.0f),
                           args->min_contrast * full_scale};
    FOR_BLOCK (only, group == 0) {
        args->response->full_scale = full_scale;
        args->response->clip_level = survey.clip_level;
    }
    if (group < args->code.frequencies) {
        const Ripple ripple = fit_ripple(&survey, group);
        fill_table(&survey, group, &ripple);
        measure_near_lines(&survey, group, &ripple);
    }
}
