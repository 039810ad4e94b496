/* Epipolar lines, and an index of where each crosses each projector column.
 *
 * The rectified frame has its x axis along the baseline. A direction in it is (along, across, 1), and both
 * cameras see a point at the same `across`. No image is ever rectified: a line is projected through the lens
 * into the camera's own column map. */
#pragma once

#include "base/optics.h"
#include "gpu/block.h"
#include "scanner/decode/column_map.h"
#include "scanner/decode/response.h"

enum {
    MAX_LINE_SAMPLES = 4096,
    MAX_BINS = 2048,
    LINE_SPACING_PX = 2, /* Between lines, and between samples on one. */
};

/* The index has a row for each line, and in it an entry for each bin's first column. */
typedef struct {
    float first_across, lines_per_across;
    int32_t lines;
    float first_column, bins_per_column;
    int32_t bins;
} IndexGrid;

typedef struct {
    ColumnMap map;
    const Response *response;
    /* The index: how many samples along the line it crosses; NaN if never, infinite if in several places. */
    float *crossings;
    Optics optics;
    Mat3 camera_from_rectified;
    int32_t width, height;
    float first_along, along_per_sample;
    int32_t samples;
    float least_step_px; /* Stands in for GroupResponse.step_px, which a Gray code alone lacks. */
} EpipolarView;
ASSERT_SIZE(EpipolarView, 200);

/* Columns that differ by more between neighbouring pixels lie on different surfaces. */
PORTABLE float max_column_step(const EpipolarView *view) {
    const float typical_steps = 5.0f; /* A surface turned about 78 degrees from the typical one. */
    return typical_steps * MAX(view->response->groups[0].step_px, view->least_step_px);
}

/* NaN outside the lens's field. */
PORTABLE Vec2 pixel_on_line(const EpipolarView *view, float across, float sample) {
    const Vec3 direction = mat3_apply(
        view->camera_from_rectified, vec3(view->first_along + sample * view->along_per_sample, across, 1.0f));
    const float scale = reciprocal(direction.z);
    const Vec2 ideal = vec2(direction.x * scale, direction.y * scale);
    const Vec2 pixel = optics_project(&view->optics, ideal);
    return vec2(square(ideal.x) + square(ideal.y) <= view->optics.max_radius_squared ? pixel.x : NAN,
                pixel.y);
}

/* The four pixels around a place in the column map. */
typedef struct {
    float column; /* NaN unless all four lie on one surface. */
    Vec2 gradient;
    Vec2 fraction;
    int32_t corner;
} Cell;

/* Where the cell lies; its columns are yet to be read. */
PORTABLE Cell locate_cell(const EpipolarView *view, Vec2 pixel) {
    const float last_x = (float)(view->width - 2);
    const float last_y = (float)(view->height - 2);
    const int32_t x = (int32_t)CLAMP(pixel.x, 0.0f, last_x);
    const int32_t y = (int32_t)CLAMP(pixel.y, 0.0f, last_y);
    const Cell cell = {NAN, vec2(0.0f, 0.0f), vec2(pixel.x - (float)x, pixel.y - (float)y),
                       y * view->width + x};
    return cell;
}

/* `upper` and `lower` are the columns of its two rows, left and right. */
PORTABLE Cell interpolate_cell(Cell cell, float max_step, Vec2 upper, Vec2 lower) {
    const float top_step = upper.y - upper.x;
    const float bottom_step = lower.y - lower.x;
    const float left_step = lower.x - upper.x;
    const float twist = bottom_step - top_step;
    cell.gradient = vec2(top_step + 0.5f * twist, left_step + 0.5f * twist);
    const float change = cell.fraction.x * top_step + cell.fraction.y * (left_step + cell.fraction.x * twist);
    const bool is_whole = fabsf(cell.gradient.x) + fabsf(cell.gradient.y) + fabsf(twist) <= max_step;
    const bool is_in_image =
        (fabsf(cell.fraction.x - 0.5f) <= 1.0f) & (fabsf(cell.fraction.y - 0.5f) <= 1.0f);
    cell.column = upper.x + ((is_whole & is_in_image) ? change : NAN);
    return cell;
}

PORTABLE Cell sample_cell(const EpipolarView *view, float max_step, Vec2 pixel) {
    const Cell cell = locate_cell(view, pixel);
    const float *upper = view->map.columns;
    const float *lower = view->map.columns + view->width;
    return interpolate_cell(cell, max_step, vec2(upper[cell.corner], upper[cell.corner + 1]),
                            vec2(lower[cell.corner], lower[cell.corner + 1]));
}

typedef struct {
    EpipolarView view;
    IndexGrid grid;
} IndexArgs;
ASSERT_SIZE(IndexArgs, 224);

typedef struct {
    float bins[MAX_LINE_SAMPLES]; /* Each sample's column, counted in bins. */
    uint32_t first[MAX_BINS];     /* The bits of a bin's first crossing, which order as the floats do. */
    uint32_t last[MAX_BINS];
} IndexShared;

PORTABLE void note_crossings(const IndexGrid *grid, IndexShared *shared, int32_t sample, float max_bins) {
    const float from = shared->bins[sample]; // NOLINT(clang-analyzer-core.uninitialized.Assign)
    const float to = shared->bins[sample + 1];
    if (!(fabsf(to - from) <= max_bins)) {
        return;
    }
    const float last_bin = (float)(grid->bins - 1);
    const int32_t begin = (int32_t)CLAMP(MIN(from, to), 0.0f, last_bin) + 1;
    const int32_t end = (int32_t)CLAMP(MAX(from, to), 0.0f, last_bin);
    for (int32_t bin = begin; bin <= end; bin++) {
        const uint32_t bits = float_bits((float)sample + fabsf(((float)bin - from) / (to - from)));
        block_min(&shared->first[bin], bits);
        block_max(&shared->last[bin], bits);
    }
}

PORTABLE float line_across(const IndexGrid *grid, uint32_t line) {
    return grid->first_across + (float)line / grid->lines_per_across;
}

PORTABLE float column_in_bins(const IndexGrid *grid, float column) {
    return (column - grid->first_column) * grid->bins_per_column;
}

PORTABLE void clear_crossings(const IndexGrid *grid, IndexShared *shared) {
    FOR_BLOCK_LANES (bin, grid->bins) {
        shared->first[bin] = float_bits(NAN);
        shared->last[bin] = 0;
    }
}

PORTABLE void sample_line(const IndexArgs *args, IndexShared *shared, float across, float max_step) {
    const EpipolarView *view = &args->view;
    FOR_BLOCK_LANES (sample, view->samples) {
        const Cell cell = sample_cell(view, max_step, pixel_on_line(view, across, (float)sample));
        shared->bins[sample] = column_in_bins(&args->grid, cell.column);
    }
}

/* Columns need not grow along a line, so the index holds when near and far surfaces change places. */
PORTABLE void index_samples(const IndexArgs *args, IndexShared *shared, uint32_t line, float max_step) {
    const float same_place_samples = 2.0f; /* Noise can make a line cross a column thrice in one place. */
    const EpipolarView *view = &args->view;
    const IndexGrid *grid = &args->grid;
    FOR_BLOCK (sample, view->samples - 1) {
        note_crossings(grid, shared, sample, LINE_SPACING_PX * max_step * grid->bins_per_column);
    }
    float *crossings = view->crossings + (size_t)line * grid->bins;
    FOR_BLOCK_LANES (bin, grid->bins) {
        const float first = float_from_bits(shared->first[bin]);
        const float last = float_from_bits(shared->last[bin]);
        crossings[bin] = last - first > same_place_samples ? INFINITY : 0.5f * (first + last);
    }
}
