/* Chooses the corners that start new tracks, so that the features cover the picture. */
#include "vio/tracker/tracks.h"

#include <stdlib.h>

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

/* Tracks may be rewritten in place, as long as they are added in order. */
static void add_track(Tracks *tracks, Coverage *coverage, Track track) {
    coverage->x[coverage->count] = track.feature.pixel.x;
    coverage->y[coverage->count] = track.feature.pixel.y;
    coverage->in_region[region_of(coverage->lens, track.feature.pixel)]++;
    coverage->is_anchor_taken[track.anchor] = true;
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

static int better_first(const void *first, const void *second) {
    const Corner *a = first;
    const Corner *b = second;
    if (a->score != b->score) {
        return a->score > b->score ? -1 : 1;
    }
    if (a->pixel.y != b->pixel.y) {
        return a->pixel.y < b->pixel.y ? -1 : 1;
    }
    return (a->pixel.x > b->pixel.x) - (a->pixel.x < b->pixel.x);
}

/* Starts tracks at the best corners that are `spacing_px` from all others, up to `per_region` in a region. */
static void fill(Tracks *tracks, Coverage *coverage, Corner *corners, uint32_t corner_count, uint32_t wanted,
                 uint32_t per_region, float spacing_px) {
    if (coverage->count >= wanted) {
        return;
    }
    uint32_t eligible = 0;
    for (uint32_t i = 0; i < corner_count; i++) {
        const Corner corner = corners[i];
        if (coverage->in_region[region_of(coverage->lens, corner.pixel)] < per_region &&
            !is_crowded(coverage, corner.pixel, spacing_px)) {
            corners[i] = corners[eligible];
            corners[eligible++] = corner;
        }
    }
    qsort(corners, eligible, sizeof *corners, better_first);
    for (uint32_t i = 0; i < eligible && coverage->count < wanted; i++) {
        if (coverage->in_region[region_of(coverage->lens, corners[i].pixel)] < per_region &&
            !is_crowded(coverage, corners[i].pixel, spacing_px)) {
            start_track(tracks, coverage, corners[i].pixel);
        }
    }
}

void tracks_replenish(Tracks *tracks, const TrackingLens *lens, Corner *corners, uint32_t corner_count,
                      uint32_t wanted) {
    Coverage coverage = {.lens = lens};
    for (uint32_t i = 0; i < tracks->count; i++) {
        if (!is_crowded(&coverage, tracks->tracks[i].feature.pixel, MIN_DISTANCE_PX)) {
            add_track(tracks, &coverage, tracks->tracks[i]);
        }
    }
    tracks->count = coverage.count;
    const float even_px = sqrtf((float)lens->width * (float)lens->height / (float)wanted);
    const float wide_px = MAX(0.55f * even_px, 1.5f * MIN_DISTANCE_PX);
    const float close_px = MAX(0.35f * even_px, 1.5f * MIN_DISTANCE_PX);
    fill(tracks, &coverage, corners, corner_count, wanted, divide_up(wanted, REGIONS), wide_px);
    fill(tracks, &coverage, corners, corner_count, wanted, wanted, wide_px);
    fill(tracks, &coverage, corners, corner_count, wanted, wanted, close_px);
    tracks->count = coverage.count;
}
