/* From a strip of pixels in every frame to their projector columns. `count`, the number of frequencies, is a
 * constant at each entry point, so that the loops over it unroll. */
#pragma once

#include "gpu/deferred.h"
#include "scanner/decode/clipping_kernel.h"
#include "scanner/decode/column_map.h"
#include "scanner/decode/gray_kernel.h"
#include "scanner/decode/order_kernel.h"
#include "scanner/decode/strip_kernel.h"

typedef struct {
    FrameView view;
    const Response *response;
    /* Two kinds of code leave it unfinished for stripes_kernel.h. A Gray code alone gives its stripe number
     * plus its leaning; where Code.doubt_px applies, doubtful pixels get a negative variance. */
    ColumnMap map;
    uint8_t *brightness;
    Deferred deferred; /* The pixels for decode_undecided. */
    Code code;
    float min_contrast; /* A share of full scale. */
} DecodeArgs;
ASSERT_SIZE(DecodeArgs, 1232);

/* A phase noisier than this (an amplitude under 4 sigma) may be no fringe at all. */
#define MAX_PHASE_SIGMA_TURNS 0.04f

typedef struct {
    Phases wrapped; /* Relative to the centre of the window. */
    float weights[MAX_FREQUENCIES];
    float mean_weight;
    bool is_lit;
} PixelPhases;

typedef struct {
    float column;
    float variance;
} PixelColumn;

PORTABLE PixelPhases gather_phases(const DecodeArgs *args, uint32_t count, const PhaseReading *readings,
                                   float centre_px) {
    const float min_amplitude = args->min_contrast * args->response->full_scale;
    PixelPhases phases = {{{0.0f}}, {0.0f}, 0.0f, true};
    float least_amplitude_squared = INFINITY;
    float least_weight = INFINITY;
    UNROLL
    for (uint32_t i = 0; i < count; i++) {
        const PhaseReading reading = readings[i];
        phases.wrapped.turns[i] = wrap_turns(reading.turns - args->code.fringes[i].frequency * centre_px);
        phases.weights[i] = reading.weight;
        phases.mean_weight += phases.weights[i] * (1.0f / (float)count);
        least_amplitude_squared = MIN(reading.amplitude_squared, least_amplitude_squared);
        least_weight = MIN(reading.weight, least_weight);
    }
    const bool has_contrast = least_amplitude_squared >= square(min_amplitude);
    const bool beats_noise = least_weight >= 1.0f / square(MAX_PHASE_SIGMA_TURNS);
    phases.is_lit = has_contrast & beats_noise;
    return phases;
}

/* The weighted least-squares column of all frequencies. */
PORTABLE PixelColumn estimate_column(const Code *code, uint32_t count, const PixelPhases *phases,
                                     const Phases *unwrapped, float centre_px) {
    float information = 0.0f;
    float pull = 0.0f;
    UNROLL
    for (uint32_t i = 0; i < count; i++) {
        const float gain = phases->weights[i] * code->fringes[i].frequency;
        information += gain * code->fringes[i].frequency;
        pull += gain * unwrapped->turns[i];
    }
    const float variance = reciprocal(information + TINY);
    const float from_centre = pull * variance;
    const PixelColumn result = {centre_px + from_centre,
                                fabsf(from_centre) > code->doubt_px ? -variance : variance};
    return result;
}

PORTABLE ClippedPixel clipped_pixel(const DecodeArgs *args, uint32_t group, uint32_t pixel) {
    const ClippedPixel clipped = {&args->view, &args->code.fringes[group], pixel, args->response->clip_level,
                                  args->response->groups[group].second_harmonic};
    return clipped;
}

/* In the second pass, groups that lack samples borrow the mean of one that has enough. */
PORTABLE void repair_phasors(const DecodeArgs *args, uint32_t count, uint32_t pixel,
                             RepairedPhasor *phasors) {
    float known_mean = 0.0f;
    DO_NOT_UNROLL
    for (uint32_t turn = 0; turn < 2 * count; turn++) {
        const bool is_first_pass = turn < count;
        const uint32_t i = is_first_pass ? turn : turn - count;
        if (phasors[i].information == 0.0f) {
            const ClippedPixel clipped = clipped_pixel(args, i, pixel);
            phasors[i] = repair_phasor(&clipped, phasors[i].phasor, is_first_pass ? 0.0f : known_mean);
        }
        known_mean = is_first_pass && phasors[i].information > 0.0f ? phasors[i].phasor.mean : known_mean;
    }
}

/* Returns whether any sample is clipped. */
PORTABLE bool demodulate_with_repair(const DecodeArgs *args, uint32_t count, uint32_t pixel,
                                     RepairedPhasor *phasors) {
    bool is_clipped = false;
    UNROLL
    for (uint32_t i = 0; i < count; i++) {
        const ClippedPixel clipped = clipped_pixel(args, i, pixel);
        phasors[i] = demodulate_unclipped(&clipped);
        is_clipped |= phasors[i].information == 0.0f;
    }
    if (is_clipped) {
        repair_phasors(args, count, pixel, phasors);
    }
    return is_clipped;
}

/* For the few pixels that are clipped, or whose orders rounding does not settle. */
PORTABLE PixelColumn decode_carefully(const DecodeArgs *args, uint32_t count, uint32_t pixel,
                                      float centre_px) {
    RepairedPhasor phasors[MAX_FREQUENCIES];
    const bool is_clipped = demodulate_with_repair(args, count, pixel, phasors);
    PhaseReading readings[MAX_FREQUENCIES];
    UNROLL
    for (uint32_t i = 0; i < count; i++) {
        readings[i] = read_phase(&args->response->groups[i], phasors[i].phasor);
        readings[i].weight *= phasors[i].information;
    }
    const PixelPhases phases = gather_phases(args, count, readings, centre_px);
    PixelColumn result = {missing(is_clipped ? REASON_SATURATED : REASON_AMBIGUOUS), 0.0f};
    if (phases.is_lit) {
        OrderChoice choice = round_orders(&args->code, count, &phases.wrapped);
        if (!orders_are_certain(&args->code, &choice, phases.mean_weight)) {
            choice = compare_orders(&args->code, count, &choice.unwrapped);
        }
        if (orders_are_certain(&args->code, &choice, phases.mean_weight)) {
            result = estimate_column(&args->code, count, &phases, &choice.unwrapped, centre_px);
        }
    }
    return result;
}

typedef struct {
    StripReadings groups[MAX_FREQUENCIES];
    float peak[STRIP];
    float level[STRIP]; /* The mean of all groups. */
} Strip;

PORTABLE void read_groups(const DecodeArgs *args, uint32_t count, uint32_t first, Strip *strip) {
    FOR_LANES (i, STRIP) {
        strip->peak[i] = strip->level[i] = 0.0f;
    }
    UNROLL_ON_GPU
    for (uint32_t group = 0; group < count; group++) {
        StripPhasors phasors;
        demodulate_strip(&args->view, &args->code.fringes[group], first, &phasors, strip->peak);
        read_strip(&args->response->groups[group], &phasors, &strip->groups[group]);
        FOR_LANES (i, STRIP) {
            strip->level[i] += phasors.mean[i] * (1.0f / (float)count);
        }
    }
}

/* The centre of the window in which each pixel's column is sought. */
PORTABLE void find_centres(const DecodeArgs *args, uint32_t first, const float level[STRIP],
                           float centres[STRIP]) {
    const Code *code = &args->code;
    if (code->gray.bits == 0) {
        FOR_LANES (i, STRIP) {
            centres[i] = 0.5f * code->extent_px - 0.5f;
        }
        return;
    }
    GrayLevels levels;
    if (code->white_frame != NO_FRAME && code->black_frame != NO_FRAME) {
        find_gray_levels(&args->view, code, first, &levels);
    } else {
        FOR_LANES (i, STRIP) {
            levels.threshold[i] = levels.amplitude[i] = level[i];
        }
    }
    float leaning[STRIP];
    read_gray_code(&args->view, &code->gray, first, &levels, centres, leaning);
    FOR_LANES (i, STRIP) {
        centres[i] = stripe_centre_px(&code->gray, centres[i]);
    }
}

PORTABLE PixelColumn decode_quickly(const DecodeArgs *args, uint32_t count, const Strip *strip, int32_t lane,
                                    float centre_px) {
    PhaseReading readings[MAX_FREQUENCIES];
    UNROLL
    for (uint32_t i = 0; i < count; i++) {
        readings[i].turns = strip->groups[i].turns[lane];
        readings[i].weight = strip->groups[i].weights[lane];
        readings[i].amplitude_squared = strip->groups[i].amplitudes_squared[lane];
    }
    const PixelPhases phases = gather_phases(args, count, readings, centre_px);
    const OrderChoice choice = round_orders(&args->code, count, &phases.wrapped);
    PixelColumn result = estimate_column(&args->code, count, &phases, &choice.unwrapped, centre_px);
    const bool is_certain = orders_are_certain(&args->code, &choice, phases.mean_weight);
    result.column = is_certain ? result.column : missing(REASON_UNDECIDED);
    result.column = phases.is_lit ? result.column : missing(REASON_DARK);
    result.column =
        strip->peak[lane] < args->response->clip_level ? result.column : missing(REASON_UNDECIDED);
    return result;
}

/* The white frame if there is one, or else `level`. */
PORTABLE void store_brightness(const DecodeArgs *args, uint32_t first, float level[STRIP]) {
    if (args->code.white_frame != NO_FRAME) {
        load_strip(&args->view, args->code.white_frame, first, level);
    }
    const float full_scale = args->response->full_scale;
    FOR_LANES (i, STRIP) {
        level[i] = byte_level(level[i], full_scale);
    }
    store_strip_bytes(args->brightness + first, level);
}

/* decode_fringes leaves `centre_px` in place of the pixel's variance. */
PORTABLE void decode_undecided(const DecodeArgs *args, uint32_t count, uint32_t pixel, float centre_px) {
    const PixelColumn result = decode_carefully(args, count, pixel, centre_px);
    args->map.columns[pixel] = result.column;
    args->map.variances[pixel] = result.variance;
}

/* The CPU finds them in the map instead: see undecided_batch.h. */
PORTABLE void defer_undecided(const DecodeArgs *args, uint32_t first, const float columns[STRIP]) {
#ifdef __CUDACC__
    if (!any_undecided(columns, STRIP)) {
        return;
    }
    for (uint32_t i = 0; i < STRIP; i++) {
        if (is_undecided(columns[i])) {
            defer(&args->deferred, first + i);
        }
    }
#else
    (void)args, (void)first, (void)columns;
#endif
}

PORTABLE void decode_fringes(const DecodeArgs *args, uint32_t count, uint32_t first) {
    Strip strip;
    float centres[STRIP];
    float columns[STRIP];
    float variances[STRIP];
    read_groups(args, count, first, &strip);
    find_centres(args, first, strip.level, centres);
    store_brightness(args, first, strip.level);
    FOR_LANES (i, STRIP) {
        const PixelColumn result = decode_quickly(args, count, &strip, i, centres[i]);
        columns[i] = result.column;
        variances[i] = is_undecided(result.column) ? centres[i] : result.variance;
    }
    store_strip(args->map.columns + first, columns);
    store_strip(args->map.variances + first, variances);
    defer_undecided(args, first, columns);
}

PORTABLE void decode_gray_alone(const DecodeArgs *args, uint32_t first) {
    const float min_amplitude = args->min_contrast * args->response->full_scale;
    GrayLevels levels;
    float stripes[STRIP];
    float leaning[STRIP];
    find_gray_levels(&args->view, &args->code, first, &levels);
    read_gray_code(&args->view, &args->code.gray, first, &levels, stripes, leaning);
    FOR_LANES (i, STRIP) {
        const float stripe = stripes[i] + leaning[i];
        stripes[i] = levels.amplitude[i] > min_amplitude ? stripe : missing(REASON_DARK);
    }
    store_strip(args->map.columns + first, stripes);
    store_brightness(args, first, levels.threshold);
}

PORTABLE void decode_strip(const DecodeArgs *args, uint32_t count, uint32_t first) {
    if (count > 0) {
        decode_fringes(args, count, first);
    } else {
        decode_gray_alone(args, first);
    }
}

#define FOR_EACH_FREQUENCY_COUNT(X) X(0) X(1) X(2) X(3) X(4) X(5)
