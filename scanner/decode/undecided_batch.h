/* How the CPU maps decode_carefully. Its pixels lie scattered, so they wait until there are enough of them to
 * fill the vector lanes. */
#pragma once

#include "scanner/decode/decode_kernel.h"

enum {
    MAX_LANE_FREQUENCIES = 3 /* With more, compare_orders keeps a loop, and does not vectorise. */
};

/* The last strip may overlap the one before, and list a pixel twice. So its centre is kept here. */
typedef struct {
    uint32_t pixels[2 * STRIP]; /* Less than a strip is waiting when another is added. */
    float centres[2 * STRIP];
    uint32_t size;
} UndecidedBatch;

PORTABLE void collect_undecided(UndecidedBatch *batch, ColumnMap map, uint32_t first) {
    if (!any_undecided(&map.columns[first], STRIP)) {
        return;
    }
    /* Writing every pixel and advancing past the undecided ones leaves no branch to mispredict. */
    uint32_t size = batch->size;
    for (uint32_t pixel = first; pixel < first + STRIP; pixel++) {
        batch->pixels[size] = pixel;
        size += is_undecided(map.columns[pixel]);
    }
    for (; batch->size < size; batch->size++) {
        batch->centres[batch->size] = map.variances[batch->pixels[batch->size]];
    }
}

typedef struct {
    StripPhasors groups[MAX_FREQUENCIES];
    float information[MAX_FREQUENCIES][STRIP];
    uint32_t is_clipped[STRIP];
} RepairedStrip;

PORTABLE void demodulate_lane(const DecodeArgs *args, uint32_t count, uint32_t pixel, RepairedStrip *strip,
                              uint32_t lane) {
    RepairedPhasor phasors[MAX_FREQUENCIES];
    strip->is_clipped[lane] = demodulate_with_repair(args, count, pixel, phasors);
    UNROLL
    for (uint32_t i = 0; i < count; i++) {
        strip->groups[i].real[lane] = phasors[i].phasor.real;
        strip->groups[i].imaginary[lane] = phasors[i].phasor.imaginary;
        strip->groups[i].mean[lane] = phasors[i].phasor.mean;
        strip->information[i][lane] = phasors[i].information;
    }
}

/* Lanes cannot branch, so each does all of decode_carefully's steps, and then picks. */
PORTABLE PixelColumn search_in_lane(const DecodeArgs *args, uint32_t count, const PhaseReading *readings,
                                    bool is_clipped, float centre_px) {
    const Code *code = &args->code;
    const PixelPhases phases = gather_phases(args, count, readings, centre_px);
    const OrderChoice rounded = round_orders(code, count, &phases.wrapped);
    const OrderChoice compared = compare_orders(code, count, &rounded.unwrapped);
    const bool rounding_settles = orders_are_certain(code, &rounded, phases.mean_weight);
    const bool is_found =
        phases.is_lit & (rounding_settles | orders_are_certain(code, &compared, phases.mean_weight));
    Phases unwrapped = {{0.0f}};
    UNROLL
    for (uint32_t i = 0; i < count; i++) {
        unwrapped.turns[i] = rounding_settles ? rounded.unwrapped.turns[i] : compared.unwrapped.turns[i];
    }
    const PixelColumn found = estimate_column(code, count, &phases, &unwrapped, centre_px);
    const float no_column = is_clipped ? missing(REASON_SATURATED) : missing(REASON_AMBIGUOUS);
    return (PixelColumn){is_found ? found.column : no_column, is_found ? found.variance : 0.0f};
}

PORTABLE void decode_in_lanes(const DecodeArgs *args, uint32_t count, const uint32_t pixels[STRIP],
                              const float centres[STRIP], uint32_t filled) {
    RepairedStrip repaired = {0};
    for (uint32_t lane = 0; lane < filled; lane++) {
        demodulate_lane(args, count, pixels[lane], &repaired, lane);
    }
    StripReadings groups[MAX_FREQUENCIES];
    DO_NOT_UNROLL
    for (uint32_t i = 0; i < count; i++) {
        read_strip(&args->response->groups[i], &repaired.groups[i], &groups[i]);
    }
    float columns[STRIP];
    float variances[STRIP];
    FOR_LANES (lane, STRIP) {
        PhaseReading readings[MAX_FREQUENCIES];
        UNROLL
        for (uint32_t i = 0; i < count; i++) {
            readings[i].turns = groups[i].turns[lane];
            readings[i].weight = groups[i].weights[lane] * repaired.information[i][lane];
            readings[i].amplitude_squared = groups[i].amplitudes_squared[lane];
        }
        const PixelColumn result =
            search_in_lane(args, count, readings, repaired.is_clipped[lane], centres[lane]);
        columns[lane] = result.column;
        variances[lane] = result.variance;
    }
    for (uint32_t lane = 0; lane < filled; lane++) {
        args->map.columns[pixels[lane]] = columns[lane];
        args->map.variances[pixels[lane]] = variances[lane];
    }
}

/* Takes a strip's worth of pixels off the end of the batch, or all if there are fewer. */
PORTABLE void decode_batch(const DecodeArgs *args, uint32_t count, UndecidedBatch *batch) {
    const uint32_t filled = MIN(batch->size, STRIP);
    batch->size -= filled;
    const uint32_t *pixels = &batch->pixels[batch->size];
    const float *centres = &batch->centres[batch->size];
    if (count <= MAX_LANE_FREQUENCIES) {
        decode_in_lanes(args, count, pixels, centres, filled);
        return;
    }
    for (uint32_t i = 0; i < filled; i++) {
        decode_undecided(args, count, pixels[i], centres[i]);
    }
}
