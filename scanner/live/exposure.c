/* The exposure assistant. It brackets the scene in white and black light, learns how fast each of a grid of
 * pixels fills, and then picks exposures on paper. */
#include "base/statistics.h"
#include "scanner/live/state.h"

#include <stdlib.h>

enum {
    PROBES_PER_SIDE = 80,
    PROBES_PER_CAMERA = PROBES_PER_SIDE * PROBES_PER_SIDE,
    MAX_PROBES = MAX_CAMERAS * PROBES_PER_CAMERA,
    MAX_CANDIDATES = 96,
    BRACKET_RATIO = 4,
    MAX_PERIODS_IN_STEP = 12,
};

static const double LONGEST_EXPOSURE_MS = 1000.0;
static const double CANDIDATE_RATIO = 1.12;
/* Shares of full scale. */
static const float BRIGHTEST_GOOD = 0.94f;
static const float LEAST_GOOD_SWING = 0.15f; /* From black to white: twice the fringes' amplitude. */
static const float LEAST_LIT_SWING = 0.05f;  /* At the best exposure. Less is shadow, or out of reach. */
/* Another exposure makes every scan slower, and must add this share of the lit view. */
static const double LEAST_GAIN = 0.01;

/* What a millisecond adds to a pixel. */
typedef struct {
    float white, swing;
    bool is_known; /* It was not saturated at some exposure. */
} Probe;

typedef struct {
    Probe probes[MAX_PROBES];
    int probe_count;
    float whites[MAX_PROBES];
    float best[MAX_PROBES];
    double candidates_ms[MAX_CANDIDATES];
    int candidate_count;
} Survey;

/* Lamps flicker at twice the mains' frequency. */
static double find_step_ms(double refresh_hz, double mains_hz, Warnings *warnings) {
    const double most_leftover = 0.02;
    for (int periods = 1; periods <= MAX_PERIODS_IN_STEP; periods++) {
        const double flickers = 2.0 * mains_hz * periods / refresh_hz;
        if (mains_hz == 0.0 || (flickers > 0.5 && fabs(flickers - round(flickers)) <= most_leftover)) {
            return 1e3 * periods / refresh_hz;
        }
    }
    warnings_add(warnings,
                 "no short exposure suits both the projector's %g Hz and the mains' %g Hz; shade the "
                 "scene from the room's lamps",
                 refresh_hz, mains_hz);
    return 1e3 / refresh_hz;
}

static bool list_candidates(const Scanner *scanner, double step_ms, Survey *survey, Error *error) {
    double shortest_ms = step_ms;
    double longest_ms = MAX(LONGEST_EXPOSURE_MS, step_ms);
    for (int i = 0; i < scanner->setup.camera_count; i++) {
        const Camera *camera = scanner->channels[i].camera;
        if (camera->mode.max_exposure_us == 0.0) {
            return FAIL(error, "the exposure of %s cannot be set from here", camera->info.name);
        }
        shortest_ms = MAX(shortest_ms, 1e-3 * camera->mode.min_exposure_us);
        longest_ms = MIN(longest_ms, 1e-3 * camera->mode.max_exposure_us);
    }
    uint32_t steps = (uint32_t)ceil(shortest_ms / step_ms - 1e-6);
    while (steps * step_ms <= longest_ms + 1e-6 && survey->candidate_count < MAX_CANDIDATES) {
        survey->candidates_ms[survey->candidate_count++] = steps * step_ms;
        steps = MAX(steps + 1, (uint32_t)(steps * CANDIDATE_RATIO));
    }
    return survey->candidate_count > 0 ||
           FAIL(error, "the cameras cannot expose for a multiple of %.4g ms", step_ms);
}

static float probe_level(const Scanner *scanner, int probe) {
    const Image *image = &scanner->channels[probe / PROBES_PER_CAMERA].spare;
    const size_t column = (size_t)probe % PROBES_PER_SIDE;
    const size_t row = (size_t)probe % PROBES_PER_CAMERA / PROBES_PER_SIDE;
    const size_t x = (2 * column + 1) * image->width / (2 * PROBES_PER_SIDE);
    const size_t y = (2 * row + 1) * image->height / (2 * PROBES_PER_SIDE);
    return image_level(image, y * image->width + x);
}

/* Exposures come shortest first, so a probe ends with the longest that does not saturate it. */
static bool bracket(Scanner *scanner, double exposure_ms, Survey *survey, Error *error) {
    const double wait_ms = scanner->setup.latency_ms;
    if (!scanner_expose_for(scanner, exposure_ms, error) ||
        !scanner_snap_level(scanner, UINT8_MAX, wait_ms, error)) {
        return false;
    }
    for (int i = 0; i < survey->probe_count; i++) {
        survey->whites[i] = probe_level(scanner, i);
    }
    if (!scanner_snap_level(scanner, 0, wait_ms, error)) {
        return false;
    }
    for (int i = 0; i < survey->probe_count; i++) {
        const float white = survey->whites[i];
        if (white <= SATURATED_LEVEL) {
            const float swing = white - probe_level(scanner, i);
            survey->probes[i] = (Probe){white / (float)exposure_ms, swing / (float)exposure_ms, true};
        }
    }
    return true;
}

static bool survey_scene(Scanner *scanner, Survey *survey, Error *error) {
    const double longest_ms = survey->candidates_ms[survey->candidate_count - 1];
    double exposure_ms = survey->candidates_ms[0];
    survey->probe_count = scanner->setup.camera_count * PROBES_PER_CAMERA;
    bool done = bracket(scanner, exposure_ms, survey, error);
    while (done && exposure_ms < longest_ms) {
        exposure_ms = MIN(BRACKET_RATIO * exposure_ms, longest_ms);
        done = bracket(scanner, exposure_ms, survey, error);
    }
    return done;
}

/* 1 for a pixel that is well exposed, and a little more for a brighter one, which breaks ties. */
static float merit(const Probe *probe, double exposure_ms) {
    const float swing = probe->swing * (float)exposure_ms;
    const bool is_usable = probe->is_known && probe->white * (float)exposure_ms <= BRIGHTEST_GOOD;
    return is_usable ? (float)(swing >= LEAST_GOOD_SWING) + 0.02f * MAX(swing, 0.0f) : 0.0f;
}

/* The candidate that adds most to the others. */
static double best_addition(Survey *survey, const double *chosen_ms, uint32_t count, uint32_t left_out) {
    for (int i = 0; i < survey->probe_count; i++) {
        survey->best[i] = 0.0f;
        for (uint32_t other = 0; other < count; other++) {
            const float own = other == left_out ? 0.0f : merit(&survey->probes[i], chosen_ms[other]);
            survey->best[i] = MAX(survey->best[i], own);
        }
    }
    double best_ms = 0.0;
    double most = -1.0;
    for (int candidate = 0; candidate < survey->candidate_count; candidate++) {
        double total = 0.0;
        for (int i = 0; i < survey->probe_count; i++) {
            const float own = merit(&survey->probes[i], survey->candidates_ms[candidate]);
            total += MAX(survey->best[i], own);
        }
        best_ms = total > most ? survey->candidates_ms[candidate] : best_ms;
        most = MAX(most, total);
    }
    return best_ms;
}

/* False if nothing is lit. */
static bool assess(const Survey *survey, ExposureAdvice *advice) {
    const float shortest_ms = (float)survey->candidates_ms[0];
    const float longest_ms = (float)survey->candidates_ms[survey->candidate_count - 1];
    double lit = 0.0;
    advice->covered = advice->too_bright = advice->too_dark = 0.0;
    for (const Probe *probe = survey->probes; probe < survey->probes + survey->probe_count; probe++) {
        const float best_ms = MIN(longest_ms, BRIGHTEST_GOOD / (probe->white + TINY));
        const bool is_too_bright = !probe->is_known || best_ms < shortest_ms;
        bool is_covered = false;
        for (uint32_t i = 0; i < advice->exposure_count; i++) {
            is_covered |= merit(probe, advice->exposures_ms[i]) >= 1.0f;
        }
        if (is_too_bright || probe->swing * best_ms >= LEAST_LIT_SWING) {
            lit++;
            advice->covered += is_covered;
            advice->too_bright += is_too_bright;
            advice->too_dark += !is_too_bright && probe->swing * best_ms < LEAST_GOOD_SWING;
        }
    }
    advice->covered /= lit;
    advice->too_bright /= lit;
    advice->too_dark /= lit;
    return lit >= 0.005 * survey->probe_count;
}

static bool choose(Survey *survey, uint32_t most, ExposureAdvice *advice, Error *error) {
    const uint32_t passes = 3;
    while (advice->exposure_count < most) {
        ExposureAdvice more = *advice;
        const uint32_t count = ++more.exposure_count;
        /* The new one first; then each moves to make room for the others. */
        for (uint32_t pass = 0; pass < passes; pass++) {
            for (uint32_t i = pass == 0 ? count - 1 : 0; i < count; i++) {
                more.exposures_ms[i] = best_addition(survey, more.exposures_ms, count, i);
            }
        }
        if (!assess(survey, &more)) {
            return FAIL(error, "the cameras see none of the projector's light; check that it is on, that the "
                               "lenses are open, and the latency");
        }
        if (count > 1 && more.covered < advice->covered + LEAST_GAIN) {
            break;
        }
        *advice = more;
    }
    for (size_t rank = 0; rank < advice->exposure_count; rank++) {
        value_of_rank(advice->exposures_ms + rank, advice->exposure_count - rank, 0); /* Shortest first. */
    }
    return true;
}

static void warn_of_gaps(const ExposureAdvice *advice, Warnings *warnings) {
    const double worth_telling = 0.02;
    if (advice->too_bright > worth_telling) {
        warnings_add(warnings,
                     "%.0f%% of the lit view is saturated even at the shortest exposure that is free of "
                     "flicker; close the apertures, or lower the gain",
                     100.0 * advice->too_bright);
    }
    if (advice->too_dark > 5 * worth_telling) {
        warnings_add(
            warnings,
            "%.0f%% of the lit view shows weak fringes at any exposure; open the apertures, or darken "
            "the room",
            100.0 * advice->too_dark);
    }
}

bool scanner_advise_exposures(Scanner *scanner, uint32_t most, ExposureAdvice *advice, Warnings *warnings,
                              Error *error) {
    if (!scanner_begin_measuring(scanner, "choosing exposures", error)) {
        return false;
    }
    Survey *survey = calloc(1, sizeof *survey);
    if (!survey) {
        return FAIL_MEMORY(error);
    }
    *advice = (ExposureAdvice){
        .step_ms = find_step_ms(scanner->projector->refresh_hz, scanner->setup.mains_hz, warnings)};
    const uint32_t room = MIN(MAX_EXPOSURES, MAX_FRAMES / scanner->capture.sequence.frame_count);
    const bool done = list_candidates(scanner, advice->step_ms, survey, error) &&
                      survey_scene(scanner, survey, error) &&
                      choose(survey, CLAMP(most, 1, room), advice, error);
    free(survey);
    if (done) {
        warn_of_gaps(advice, warnings);
    }
    return done;
}
