#include "scanner/live/glance.h"

#include "base/random.h"
#include "scanner/camera/unpack.h"

enum {
    LEAST_CHANGED_SPOTS = 8, /* Fewer may be dust in the air, or a blinking light. */
    NOISE_BINS = 8,          /* By level, since shot noise grows with it. */
};

static const float NOISE_DEVIATIONS = 5.0f;
static const float ROUNDING = 1.0f / UINT8_MAX;

typedef struct {
    int32_t x, y;
} Place;

/* Each spot has its own place in its cell, so that no fringe period falls in step with the grid. */
static Place spot_place(const RawFrame *raw, uint32_t step, uint32_t spot) {
    Random random = {spot};
    const uint64_t bits = random_bits(&random);
    const uint64_t across = (uint64_t)(spot % GLANCE_COLUMNS) << 16 | (bits & UINT16_MAX);
    const uint64_t down = (uint64_t)(spot / GLANCE_COLUMNS) << 16 | bits >> 48;
    return (Place){(int32_t)((across * (raw->width - step) / GLANCE_COLUMNS) >> 16),
                   (int32_t)((down * (raw->height - step) / GLANCE_ROWS) >> 16)};
}

static void prefetch_sample(const RawFrame *raw, const UnpackArgs *reader, int32_t x, int32_t y) {
    __builtin_prefetch(raw_row(reader, y) +
                       pixel_format_bytes(raw->format, raw_row_start(reader, y) + (size_t)x));
}

static float level_at(const UnpackArgs *reader, int32_t x, int32_t y) {
    return (float)raw_sample(reader, x, y) * (1.0f / UINT16_MAX);
}

void glance_take_raw(const RawFrame *raw, Glance *glance) {
    const uint32_t spots_ahead = 16;
    const UnpackArgs reader = raw_frame_reader(raw);
    const int32_t step = raw->format.is_bayer ? 2 : 1;
    for (uint32_t spot = 0; spot < GLANCE_SPOTS; spot++) {
        const Place ahead = spot_place(raw, (uint32_t)step, MIN(spot + spots_ahead, GLANCE_SPOTS - 1));
        prefetch_sample(raw, &reader, ahead.x, ahead.y);
        prefetch_sample(raw, &reader, ahead.x, ahead.y + step);
        const Place at = spot_place(raw, (uint32_t)step, spot);
        const float a = level_at(&reader, at.x, at.y);
        const float b = level_at(&reader, at.x + step, at.y);
        const float c = level_at(&reader, at.x, at.y + step);
        const float d = level_at(&reader, at.x + step, at.y + step);
        const bool is_saturated = MAX(MAX(a, b), MAX(c, d)) > SATURATED_LEVEL;
        glance->levels[spot] = is_saturated ? NAN : 0.25f * (a + b + c + d);
        glance->twists[spot] = 0.25f * (a - b - c + d);
    }
}

void glance_take(const Image *image, Glance *glance) {
    const RawFrame raw = raw_frame_of_image(image);
    glance_take_raw(&raw, glance);
}

void glance_average(const Glance *glances, uint32_t count, Glance *mean) {
    *mean = (Glance){{0}, {0}};
    for (const Glance *glance = glances; glance < glances + count; glance++) {
        for (int spot = 0; spot < GLANCE_SPOTS; spot++) {
            mean->levels[spot] += glance->levels[spot] / (float)count;
            mean->twists[spot] += glance->twists[spot] / (float)count;
        }
    }
}

/* b = gain * a + offset */
typedef struct {
    float gain, offset;
} Line;

/* The gain matches the spreads. Least squares would give unrelated frames a gain of 0, and a good fit. */
static Line fit_line(const Glance *a, const Glance *b) {
    double count = TINY;
    double sums[2] = {0};
    double squares[2] = {0};
    for (int spot = 0; spot < GLANCE_SPOTS; spot++) {
        const double x = a->levels[spot];
        const double y = b->levels[spot];
        if (is_number((float)(x + y))) {
            count++;
            sums[0] += x, squares[0] += x * x;
            sums[1] += y, squares[1] += y * y;
        }
    }
    const double spread_a = MAX(squares[0] - sums[0] * sums[0] / count, 0.0);
    const double spread_b = MAX(squares[1] - sums[1] * sums[1] / count, 0.0);
    const double gain = spread_a > 1e-9 ? sqrt(spread_b / spread_a) : 1.0;
    return (Line){(float)gain, (float)((sums[1] - gain * sums[0]) / count)};
}

static int noise_bin(float level) {
    return (int)(level * NOISE_BINS);
}

/* A deviation of the difference for each bin, from its twists' mean size. A sparse bin leans on the rest. */
static void find_noise(const Glance *a, const Glance *b, Line line, float noise[NOISE_BINS]) {
    float sums[NOISE_BINS] = {0};
    float counts[NOISE_BINS] = {0};
    for (int spot = 0; spot < GLANCE_SPOTS; spot++) {
        if (is_number(a->levels[spot] + b->levels[spot])) {
            sums[noise_bin(b->levels[spot])] += fabsf(b->twists[spot] - line.gain * a->twists[spot]);
            counts[noise_bin(b->levels[spot])]++;
        }
    }
    const float deviations_per_mean_size = 1.2533f;
    const float borrowed_spots = 8.0f;
    float darker = sums[0] / MAX(counts[0], 1.0f);
    for (int bin = 0; bin < NOISE_BINS; bin++) {
        darker = (sums[bin] + borrowed_spots * darker) / (counts[bin] + borrowed_spots);
        noise[bin] = deviations_per_mean_size * darker;
    }
}

static int count_changed(const Glance *a, const Glance *b, Line line, float tolerance) {
    float noise[NOISE_BINS];
    find_noise(a, b, line, noise);
    const float rounding = 0.5f * ROUNDING * (1.0f + line.gain);
    int changed = 0;
    for (int spot = 0; spot < GLANCE_SPOTS; spot++) {
        const float level = b->levels[spot];
        const float expected = line.gain * a->levels[spot] + line.offset;
        changed += is_number(level + expected) &&
                   fabsf(level - expected) > NOISE_DEVIATIONS * noise[noise_bin(level)] + rounding +
                                                 tolerance * MAX(level, expected);
    }
    return changed;
}

bool glances_differ(const Glance *a, const Glance *b, float tolerance) {
    return count_changed(a, b, fit_line(a, b), tolerance) >= LEAST_CHANGED_SPOTS;
}

bool glances_are_apart(const Glance *a, const Glance *b) {
    const float tolerance = 0.1f;
    return count_changed(a, b, (Line){1.0f, 0.0f}, tolerance) >= 8 * LEAST_CHANGED_SPOTS;
}
