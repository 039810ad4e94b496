/* How the CPU maps sample_line and match_quickly. Vector lanes read scattered places badly, and one long body
 * waits for its own results; so a run of pixels passes through short loops, which either compute or read. */
#pragma once

#include "scanner/geometry/stereo_kernel.h"

enum {
    RUN = 128
};

typedef struct {
    int32_t corners[RUN];
    float fractions_x[RUN], fractions_y[RUN];
    float upper[2 * RUN], lower[2 * RUN]; /* Pairs. */
} CellRun;

PORTABLE Vec2 pair_at(const float *pairs, int32_t i) {
    return vec2(pairs[2 * i], pairs[2 * i + 1]);
}

PORTABLE void copy_pair(float *pairs, int32_t i, const float *from) {
    memcpy(&pairs[2 * i], from, 2 * sizeof *from);
}

PORTABLE void place_cell(const EpipolarView *view, CellRun *cells, int32_t i, Vec2 pixel) {
    const Cell cell = locate_cell(view, pixel);
    cells->corners[i] = cell.corner;
    cells->fractions_x[i] = cell.fraction.x;
    cells->fractions_y[i] = cell.fraction.y;
}

PORTABLE void read_cell(const EpipolarView *view, CellRun *cells, int32_t i) {
    const float *corner = &view->map.columns[cells->corners[i]];
    copy_pair(cells->upper, i, corner);
    copy_pair(cells->lower, i, corner + view->width);
}

PORTABLE Cell finish_cell(const CellRun *cells, int32_t i, float max_step) {
    const Cell cell = {.fraction = vec2(cells->fractions_x[i], cells->fractions_y[i])};
    return interpolate_cell(cell, max_step, pair_at(cells->upper, i), pair_at(cells->lower, i));
}

PORTABLE void sample_run(const IndexArgs *args, float across, float max_step, int32_t first, int32_t count,
                         float *bins) {
    const EpipolarView *view = &args->view;
    CellRun cells;
    FOR_LANES (i, count) {
        place_cell(view, &cells, i, pixel_on_line(view, across, (float)(first + i)));
    }
    for (int32_t i = 0; i < count; i++) {
        read_cell(view, &cells, i);
    }
    FOR_LANES (i, count) {
        bins[first + i] = column_in_bins(&args->grid, finish_cell(&cells, i, max_step).column);
    }
}

/* Most scans have a dark background, whose pixels only pass on their reason. False for any other run. */
PORTABLE bool dismiss_empty_run(const StereoArgs *args, int32_t first, int32_t count, int32_t y) {
    const float *columns = &args->first_map.columns[y * args->width + first];
    uint32_t decoded = 0;
    FOR_LANES (i, count) {
        decoded += is_number(columns[i]);
    }
    if (decoded > 0) {
        return false;
    }
    FOR_LANES (i, count) {
        store_depth(&args->surface, args->limits, first + i, y, (Depth){columns[i], 0.0f});
    }
    return true;
}

PORTABLE void match_run(const StereoArgs *args, float max_step, int32_t first, int32_t count, int32_t y) {
    const EpipolarView *second = &args->second;
    int32_t entries[RUN];
    int32_t nearest_entries[RUN];
    float acrosses[RUN];
    float bin_fractions[RUN];
    FOR_LANES (i, count) {
        const Query query = make_query(args, first + i, y);
        entries[i] = index_entry(args, &query);
        nearest_entries[i] = nearest_entry(args, &query);
        acrosses[i] = query.across;
        bin_fractions[i] = query.bin_fraction;
    }
    float crossings[2 * RUN];
    float first_crossings[RUN];
    for (int32_t i = 0; i < count; i++) {
        copy_pair(crossings, i, &second->crossings[entries[i]]);
        first_crossings[i] = args->first_crossings[nearest_entries[i]];
    }
    CellRun cells;
    FOR_LANES (i, count) {
        const float guess = guess_sample(pair_at(crossings, i), bin_fractions[i]);
        place_cell(second, &cells, i, pixel_on_line(second, acrosses[i], guess));
    }
    float variances[RUN];
    for (int32_t i = 0; i < count; i++) {
        read_cell(second, &cells, i);
        variances[i] = second->map.variances[cells.corners[i]];
    }
    FOR_LANES (i, count) {
        Query query = make_query(args, first + i, y);
        query.bin_fraction = bin_fractions[i]; /* Spares the compiler the place in the index. */
        const Lookups found = {pair_at(crossings, i), first_crossings[i], finish_cell(&cells, i, max_step),
                               variances[i]};
        store_depth(&args->surface, args->limits, first + i, y, correct_guess(args, &query, &found));
    }
}
