/* Chooses the corners that start new tracks, so that the features cover the picture. */
#include "vio/tracker/tracks.h"

enum {
    REGIONS_ACROSS = 6,
    REGIONS_DOWN = 4,
    REGIONS = REGIONS_ACROSS * REGIONS_DOWN,
};

/* Nearer than this, two patches are mostly the same pixels. */
static const float MIN_DISTANCE_PX = 0.5f * PATCH_SIDE;

/* Where the features are. */
typedef struct {
    const TrackingLens *lens;
    CornerGrid *grid;
    float reach_px; /* Clearances beyond this are not kept exact. */
    uint32_t count;
    float x[MAX_FEATURES], y[MAX_FEATURES];
    uint32_t in_region[REGIONS];
    bool is_anchor_taken[MAX_FEATURES];
} Coverage;

static uint32_t region_of(const TrackingLens *lens, Vec2 pixel) {
    const int column = (int)(pixel.x * REGIONS_ACROSS / (float)lens->width);
    const int row = (int)(pixel.y * REGIONS_DOWN / (float)lens->height);
    return CLAMP(row, 0, REGIONS_DOWN - 1) * REGIONS_ACROSS + CLAMP(column, 0, REGIONS_ACROSS - 1);
}

static bool is_crowded(const Coverage *coverage, Vec2 pixel, float distance_px) {
    uint32_t near = 0;
    for (uint32_t i = 0; i < coverage->count; i++) {
        near += square(coverage->x[i] - pixel.x) + square(coverage->y[i] - pixel.y) < square(distance_px);
    }
    return near > 0;
}

static int32_t cell_of(float coordinate, int32_t cells) {
    const int32_t cell = (int32_t)(coordinate / (CELL_SIDE << CORNER_LEVEL));
    return CLAMP(cell, 0, cells - 1);
}

static void reduce_clearances(const Coverage *coverage, Vec2 pixel) {
    const CornerGrid *grid = coverage->grid;
    const int32_t left = cell_of(pixel.x - coverage->reach_px, grid->columns);
    const int32_t right = cell_of(pixel.x + coverage->reach_px, grid->columns);
    const int32_t bottom = cell_of(pixel.y + coverage->reach_px, grid->rows);
    for (int32_t row = cell_of(pixel.y - coverage->reach_px, grid->rows); row <= bottom; row++) {
        for (int32_t column = left; column <= right; column++) {
            Corner *corner = &grid->corners[row * grid->columns + column];
            const float distance_squared = vec2_length_squared(vec2_sub(corner->pixel, pixel));
            corner->clearance_squared = MIN(corner->clearance_squared, distance_squared);
        }
    }
}

/* Tracks may be rewritten in place, as long as they are added in order. */
static void add_track(Tracks *tracks, Coverage *coverage, Track track) {
    coverage->x[coverage->count] = track.feature.pixel.x;
    coverage->y[coverage->count] = track.feature.pixel.y;
    coverage->in_region[region_of(coverage->lens, track.feature.pixel)]++;
    coverage->is_anchor_taken[track.anchor] = true;
    reduce_clearances(coverage, track.feature.pixel);
    tracks->tracks[coverage->count++] = track;
}

/* Neighbours are mostly at a like depth, so a new track first moves as the nearest old one does. */
static Vec2 nearest_parallax(const Tracks *tracks, Vec2 pixel) {
    Vec2 parallax = {0};
    float least = INFINITY;
    for (uint32_t i = 0; i < tracks->count; i++) {
        const float distance = vec2_length_squared(vec2_sub(tracks->tracks[i].feature.pixel, pixel));
        if (distance < least) {
            least = distance;
            parallax = tracks->tracks[i].parallax_per_s;
        }
    }
    return parallax;
}

static void start_track(Tracks *tracks, Coverage *coverage, Vec2 pixel) {
    Track track = {
        .feature = {.id = tracks->next_id,
                    .pixel = pixel,
                    .ray = tracking_lens_unproject(coverage->lens, pixel)},
        .parallax_per_s = nearest_parallax(tracks, pixel),
        .anchor_shape = {1.0f, 0.0f, 0.0f, 1.0f},
        .renews_anchor = true,
    };
    if (is_number(track.feature.ray.x)) {
        while (coverage->is_anchor_taken[track.anchor]) {
            track.anchor++;
        }
        tracks->next_id++;
        add_track(tracks, coverage, track);
    }
}

/* Starts tracks at the best corners that are `spacing_px` from all others, up to `per_region` in a region. */
static void fill(Tracks *tracks, Coverage *coverage, uint32_t wanted, uint32_t per_region, float spacing_px) {
    const CornerGrid *grid = coverage->grid;
    uint32_t listed = (uint32_t)(grid->columns * grid->rows);
    for (uint32_t i = 0; i < listed && coverage->count < wanted; i++) {
        grid->shortlist[i] = i;
    }
    while (coverage->count < wanted) {
        Corner *best = NULL;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < listed; i++) {
            Corner *corner = &grid->corners[grid->shortlist[i]];
            if (corner->clearance_squared >= square(spacing_px) &&
                coverage->in_region[region_of(coverage->lens, corner->pixel)] < per_region) {
                grid->shortlist[kept++] = grid->shortlist[i];
                best = !best || corner->score > best->score ? corner : best;
            }
        }
        if (!best) {
            return;
        }
        listed = kept;
        best->clearance_squared = 0.0f;
        start_track(tracks, coverage, best->pixel);
    }
}

void tracks_replenish(Tracks *tracks, const TrackingLens *lens, CornerGrid *grid, uint32_t wanted) {
    const float even_px = sqrtf((float)lens->width * (float)lens->height / (float)wanted);
    const float wide_px = MAX(0.55f * even_px, 1.5f * MIN_DISTANCE_PX);
    const float close_px = MAX(0.35f * even_px, 1.5f * MIN_DISTANCE_PX);
    Coverage coverage = {.lens = lens, .grid = grid, .reach_px = wide_px};
    for (uint32_t i = 0; i < tracks->count; i++) {
        if (!is_crowded(&coverage, tracks->tracks[i].feature.pixel, MIN_DISTANCE_PX)) {
            add_track(tracks, &coverage, tracks->tracks[i]);
        }
    }
    tracks->count = coverage.count;
    fill(tracks, &coverage, wanted, divide_up(wanted, REGIONS), wide_px);
    fill(tracks, &coverage, wanted, wanted, wide_px);
    fill(tracks, &coverage, wanted, wanted, close_px);
    tracks->count = coverage.count;
}
