/* Finds where the second camera sees the column of a first camera's pixel, on that pixel's epipolar line. The
 * index gives a guess, and a Newton step on the column map itself gives the fraction of a pixel. */
#pragma once

#include "gpu/deferred.h"
#include "scanner/geometry/epipolar_kernel.h"
#include "scanner/geometry/surface.h"

typedef struct {
    Surface surface;
    ColumnMap first_map;
    const float *first_crossings;
    EpipolarView second;
    Deferred deferred; /* The pixels for match_carefully. */
    IndexGrid grid;
    Mat3 rectified_from_first;
    float inverse_baseline;
    DepthLimits limits;
    int32_t width;
} StereoArgs;
ASSERT_SIZE(StereoArgs, 360);

enum {
    CROSSING_ATTEMPTS = 4
};

typedef struct {
    float column, variance;
    float along, across;
    float inverse_depth_per_disparity;
    float line_offset; /* From `line`, the nearest: -0.5 to 0.5. */
    float bin_fraction;
    int32_t line, bin;
} Query;

PORTABLE Query make_query(const StereoArgs *args, int32_t x, int32_t y) {
    const IndexGrid *grid = &args->grid;
    const Vec2 *ray = &args->surface.rays[y * args->surface.pitch + x];
    const Vec3 direction = mat3_apply(args->rectified_from_first, vec3(ray->x, ray->y, 1.0f));
    const float scale = reciprocal(direction.z);
    Query query;
    query.column = args->first_map.columns[y * args->surface.width + x];
    query.variance = args->first_map.variances[y * args->surface.width + x];
    query.along = direction.x * scale;
    query.across = direction.y * scale;
    query.inverse_depth_per_disparity = direction.z * args->inverse_baseline;
    const float line = (query.across - grid->first_across) * grid->lines_per_across;
    const float bin = (query.column - grid->first_column) * grid->bins_per_column;
    const float last_line = (float)grid->lines - 1.5f;
    const float last_bin = (float)grid->bins - 3.0f;
    /* One line and two bins to either side stay within the index. */
    query.line = (int32_t)CLAMP(line + 0.5f, 1.0f, last_line);
    query.bin = (int32_t)CLAMP(bin, 1.0f, last_bin);
    query.line_offset = line - (float)query.line;
    query.bin_fraction = bin - (float)query.bin;
    return query;
}

PORTABLE Depth depth_of_match(const StereoArgs *args, const Query *query, const Cell *cell,
                              float cell_variance, float sample, float samples_per_column) {
    const EpipolarView *second = &args->second;
    /* Interpolating averages the second camera's noise. */
    const float kept = (1.0f - 2.0f * cell->fraction.x * (1.0f - cell->fraction.x)) *
                       (1.0f - 2.0f * cell->fraction.y * (1.0f - cell->fraction.y));
    const float variance = query->variance + kept * cell_variance;
    const float disparity = query->along - (second->first_along + sample * second->along_per_sample);
    const Depth depth = {
        disparity * query->inverse_depth_per_disparity,
        square_root(variance + TINY) * fabsf(samples_per_column) * second->along_per_sample *
            query->inverse_depth_per_disparity,
    };
    return depth;
}

PORTABLE int32_t index_entry(const StereoArgs *args, const Query *query) {
    return query->line * args->grid.bins + query->bin;
}

PORTABLE int32_t nearest_entry(const StereoArgs *args, const Query *query) {
    return index_entry(args, query) + (query->bin_fraction > 0.5f);
}

/* The crossing to one side of the column, on one of the two lines around the pixel; the likeliest first. */
PORTABLE float nearby_crossing(const StereoArgs *args, const Query *query, int32_t attempt) {
    const int32_t line = query->line + (attempt < 2 ? 0 : query->line_offset < 0.0f ? -1 : 1);
    const bool looks_up = (attempt % 2 == 0) == (query->bin_fraction > 0.5f);
    const float *crossings = &args->second.crossings[line * args->grid.bins + query->bin];
    const float nearer = crossings[looks_up ? 1 : 0];
    const float farther = crossings[looks_up ? 2 : -1];
    return is_number(nearer) ? nearer : farther;
}

/* `crossings` are the second camera's, at the pixel's entry of the index and at the next. */
PORTABLE float guess_sample(Vec2 crossings, float bin_fraction) {
    return crossings.x + bin_fraction * (crossings.y - crossings.x);
}

/* What the quick path reads from scattered places. */
typedef struct {
    Vec2 crossings;
    float first_crossing; /* The first camera's, at the nearest entry. */
    Cell cell;            /* At the guess. */
    float cell_variance;
} Lookups;

PORTABLE Depth correct_guess(const StereoArgs *args, const Query *query, const Lookups *found) {
    const float max_correction_samples = 0.4f;
    const Cell *cell = &found->cell;
    const float samples_per_column = (found->crossings.y - found->crossings.x) * args->grid.bins_per_column;
    const float correction = (query->column - cell->column) * samples_per_column;
    const float sample = guess_sample(found->crossings, query->bin_fraction) + correction;

    Depth depth = depth_of_match(args, query, cell, found->cell_variance, sample, samples_per_column);
    /* Two entries on either side of a shadow have no slope in common with the cell. */
    const float pixels_crossed =
        fabsf(samples_per_column) * (fabsf(cell->gradient.x) + fabsf(cell->gradient.y));
    const bool is_settled = (fabsf(correction) <= max_correction_samples) & (pixels_crossed < 4.0f);
    depth.inverse_depth = is_settled ? depth.inverse_depth : missing(REASON_UNDECIDED);
    /* A column that the first camera sees twice on one line could be matched with the wrong one. */
    depth.inverse_depth = found->first_crossing == INFINITY ? missing(REASON_AMBIGUOUS) : depth.inverse_depth;
    depth.inverse_depth = is_number(query->column) ? depth.inverse_depth : query->column;
    return depth;
}

/* Enough wherever the surface is smooth for a pixel or two around. */
PORTABLE void match_quickly(const StereoArgs *args, float max_step, int32_t x, int32_t y) {
    const EpipolarView *second = &args->second;
    const Query query = make_query(args, x, y);
    const int32_t entry = index_entry(args, &query);
    Lookups found;
    found.crossings = vec2(second->crossings[entry], second->crossings[entry + 1]);
    const float guess = guess_sample(found.crossings, query.bin_fraction);
    found.cell = sample_cell(second, max_step, pixel_on_line(second, query.across, guess));
    found.cell_variance = second->map.variances[found.cell.corner];
    found.first_crossing = args->first_crossings[nearest_entry(args, &query)];
    store_depth(&args->surface, args->limits, x, y, correct_guess(args, &query, &found));
}

/* Newton's method from a guess. At the edge of a surface it may end a little outside the last whole cell. */
PORTABLE Depth refine_match(const StereoArgs *args, const Query *query, float max_step, float sample) {
    const int max_iterations = 4;
    const float inside_px = 0.6f; /* From the cell's centre. */
    const float edge_px = 1.25f;
    const EpipolarView *second = &args->second;
    const Vec2 origin = pixel_on_line(second, query->across, sample);
    const Vec2 next = pixel_on_line(second, query->across, sample + 1.0f);
    const Vec2 direction = vec2(next.x - origin.x, next.y - origin.y);
    Depth depth = no_depth(REASON_UNMATCHED);
    float offset = 0.0f;
    float last_whole = NAN;
    for (int i = 0; i < max_iterations; i++) {
        const Cell cell = sample_cell(second, max_step,
                                      vec2(origin.x + offset * direction.x, origin.y + offset * direction.y));
        if (!is_number(cell.column)) {
            offset = is_number(last_whole) ? 0.5f * (offset + last_whole) : i == 0 ? 0.5f : -0.5f * (float)i;
            continue;
        }
        const float samples_per_column =
            1.0f / (cell.gradient.x * direction.x + cell.gradient.y * direction.y);
        const float step = (query->column - cell.column) * samples_per_column;
        const float reach_px = MAX(fabsf(cell.fraction.x + step * direction.x - 0.5f),
                                   fabsf(cell.fraction.y + step * direction.y - 0.5f));
        if (reach_px <= edge_px) {
            depth = depth_of_match(args, query, &cell, second->map.variances[cell.corner],
                                   sample + offset + step, samples_per_column);
        }
        if (reach_px <= inside_px) {
            break;
        }
        last_whole = offset;
        offset += CLAMP(step, -2.0f, 2.0f);
    }
    return depth;
}

/* Most pixels that the quick path leaves are hidden from the second camera, which takes little to see. */
PORTABLE bool dismiss_if_hidden(const StereoArgs *args, int32_t x, int32_t y) {
    const Query query = make_query(args, x, y);
    bool is_hidden = true;
    UNROLL
    for (int32_t attempt = 0; attempt < CROSSING_ATTEMPTS; attempt++) {
        is_hidden &= !is_number(nearby_crossing(args, &query, attempt));
    }
    if (is_hidden) {
        args->surface.inverse_depths[y * args->surface.pitch + x] = missing(REASON_UNMATCHED);
    }
    return is_hidden;
}

/* Near edges. */
PORTABLE void match_carefully(const StereoArgs *args, float max_step, int32_t x, int32_t y) {
    const Query query = make_query(args, x, y);
    const float same_guess_samples = 0.75f; /* So near a guess that failed, another fails too. */
    Depth depth = no_depth(REASON_UNMATCHED);
    float failed[2] = {NAN, NAN};
    for (int32_t attempt = 0; attempt < CROSSING_ATTEMPTS && !is_number(depth.inverse_depth); attempt++) {
        const float guess = nearby_crossing(args, &query, attempt);
        if (guess == INFINITY) {
            depth = no_depth(REASON_AMBIGUOUS);
            break;
        }
        if (is_number(guess) && !(fabsf(guess - failed[0]) < same_guess_samples) &&
            !(fabsf(guess - failed[1]) < same_guess_samples)) {
            depth = refine_match(args, &query, max_step, guess);
            failed[1] = failed[0];
            failed[0] = guess;
        }
    }
    store_depth(&args->surface, args->limits, x, y, depth);
}

/* After match_quickly. */
PORTABLE bool needs_care(const StereoArgs *args, int32_t x, int32_t y) {
    return is_undecided(args->surface.inverse_depths[y * args->surface.pitch + x]) &&
           !dismiss_if_hidden(args, x, y);
}
