#include "vio/tracker/tracker.h"

#include "vio/tracker/lighting.h"

#include <stdlib.h>

enum {
    MIN_CORNERS = 8, /* Of a frame that is not blank. */
    MIN_TRACKS_TO_JUDGE = 20,
    MAX_PASSED_REPEATS = 2,
};

/* These two are in 8-bit grey values: a mean squared slope, and a tile's deviation on the coarsest level. */
static const float MIN_CORNER_SCORE = 1.0f;
static const float MIN_DEVIATION = 1.5f;
static const float MIN_FOUND_SHARE = 0.1f;
/* What lasts longer than these belongs to the scene. */
static const double MAX_STRIPED_S = 1.0;
static const double MAX_UNEVEN_S = 0.3;
/* Above the bias of a cheap gyro. */
static const double MAX_STILL_RAD_S = 0.12;

struct Tracker {
    Device *device;
    uint32_t image_width, image_height;
    uint32_t wanted;
    TrackingLens lens; /* Of the pyramid's first level. */
    Flow flow;
    Tracks tracks;
    Corner *corners;
    float brightest; /* Of all tiles so far. It tells how many of 16 bits the camera uses. */

    bool has_begun;
    int64_t time_ns;
    bool turns; /* Since the frame before, for certain. */
    Tile *last_tiles;
    uint32_t repeats;

    /* The last frame that was tracked. */
    bool has_earlier;
    int64_t earlier_ns; /* Until there is one, the first frame's time. */
    Tile *earlier_tiles;
    CameraStep step;
    int64_t striped_ns; /* The last frame with new stripes. */
    bool missed_last;
};

static TrackingLens binned(TrackingLens lens, uint32_t binning) {
    lens.width /= binning;
    lens.height /= binning;
    lens.fx /= binning;
    lens.fy /= binning;
    lens.cx = (lens.cx + 0.5) / binning - 0.5;
    lens.cy = (lens.cy + 0.5) / binning - 0.5;
    return lens;
}

static bool check_request(const TrackingLens *lens, uint32_t features, Error *error) {
    if (features < 1 || features > MAX_FEATURES) {
        return FAIL_USAGE(error, "%u features cannot be tracked; ask for 1 to %d", features, MAX_FEATURES);
    }
    if (MIN(lens->width, lens->height) < MIN_TRACKED_SIDE ||
        MAX(lens->width, lens->height) > MAX_TRACKED_SIDE) {
        return FAIL(error, "frames of %ux%u cannot be tracked; each side must have %d to %d pixels",
                    lens->width, lens->height, MIN_TRACKED_SIDE, MAX_TRACKED_SIDE);
    }
    if (!(lens->fx > 0.0 && lens->fy > 0.0 && isfinite(lens->fx + lens->fy + lens->cx + lens->cy))) {
        return FAIL(error, "the tracking camera's focal lengths must be positive, and its centre finite");
    }
    return true;
}

static bool allocate(Tracker *tracker, const TrackingLens *lens, Error *error) {
    if (!flow_create(&tracker->flow, tracker->device, lens->width, lens->height, error)) {
        return false;
    }
    const FrameLayout *layout = &tracker->flow.layout;
    tracker->lens = binned(*lens, tracker->flow.binning);
    tracker->corners = calloc(layout->cell_count, sizeof(Corner));
    tracker->last_tiles = calloc(layout->tile_count, sizeof(Tile));
    tracker->earlier_tiles = calloc(layout->tile_count, sizeof(Tile));
    return (tracker->corners && tracker->last_tiles && tracker->earlier_tiles) || FAIL_MEMORY(error);
}

Tracker *tracker_create(Device *device, const TrackingLens *lens, uint32_t features, Error *error) {
    if (!check_request(lens, features, error)) {
        return NULL;
    }
    Tracker *tracker = calloc(1, sizeof *tracker);
    if (!tracker) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    tracker->device = device;
    tracker->image_width = lens->width;
    tracker->image_height = lens->height;
    tracker->wanted = features;
    if (!allocate(tracker, lens, error)) {
        tracker_destroy(tracker);
        return NULL;
    }
    return tracker;
}

void tracker_destroy(Tracker *tracker) {
    if (tracker) {
        flow_free(&tracker->flow);
        free(tracker->corners);
        free(tracker->last_tiles);
        free(tracker->earlier_tiles);
        free(tracker);
    }
}

bool tracker_accepts(const Tracker *tracker, const Image *image, Error *error) {
    if (image->width != tracker->image_width || image->height != tracker->image_height) {
        return FAIL(error, "the frame is %ux%u, but the camera was calibrated at %ux%u", image->width,
                    image->height, tracker->image_width, tracker->image_height);
    }
    if (image->type == SAMPLE_F32) {
        return FAIL(error, "the frame has floating-point samples; tracking needs 8 or 16 bits");
    }
    return true;
}

static double seconds_since(const Tracker *tracker, int64_t time_ns) {
    return 1e-9 * (double)(tracker->time_ns - time_ns);
}

void tracker_begin(Tracker *tracker, int64_t time_ns, const Image *image, Mat3d turn) {
    device_use_stream(tracker->device, STREAM_SIDE);
    flow_load(&tracker->flow, image);
    flow_survey(&tracker->flow);

    if (!tracker->has_begun) {
        tracker->has_begun = true;
        tracker->time_ns = tracker->earlier_ns = tracker->striped_ns = time_ns;
        tracker->step.later_from_earlier = mat3d_identity();
    }
    const double cosine = 0.5 * (turn.rows[0].x + turn.rows[1].y + turn.rows[2].z - 1.0);
    tracker->turns = acos(MIN(cosine, 1.0)) > MAX_STILL_RAD_S * 1e-9 * (double)(time_ns - tracker->time_ns);
    tracker->time_ns = time_ns;
    tracker->step.later_from_earlier = mat3d_multiply(turn, tracker->step.later_from_earlier);
    tracker->step.seconds = seconds_since(tracker, tracker->earlier_ns);
    if (tracker->has_earlier) {
        tracks_predict(&tracker->tracks, &tracker->lens, &tracker->step, tracker->flow.jobs);
        flow_track(&tracker->flow, tracker->tracks.count);
    }
    device_use_stream(tracker->device, STREAM_COMPUTE);
}

/* One 8-bit grey value, in the image's own. */
static float grey_value(Tracker *tracker) {
    for (int32_t i = 0; i < tracker->flow.layout.tile_count; i++) {
        tracker->brightest = MAX(tracker->brightest, tracker->flow.tiles[i].mean);
    }
    return (float)(1u << (MAX(bit_length((uint32_t)tracker->brightest), 8) - 8));
}

static uint32_t gather_corners(Tracker *tracker, float min_score) {
    const FrameLayout *layout = &tracker->flow.layout;
    /* Features at the very rim would be lost at once. */
    const float rim = PATCH_RADIUS + 2.0f;
    uint32_t count = 0;
    for (int32_t row = 0; row < layout->cell_rows; row++) {
        for (int32_t column = 0; column < layout->cell_columns; column++) {
            const CellCorner cell = tracker->flow.cells[row * layout->cell_columns + column];
            const Corner corner = {corner_position(cell, column, row), corner_score(cell)};
            tracker->corners[count] = corner;
            count += corner.score >= min_score && MIN(corner.pixel.x, corner.pixel.y) >= rim &&
                     corner.pixel.x < (float)layout->width - rim &&
                     corner.pixel.y < (float)layout->height - rim;
        }
    }
    return count;
}

/* Noise makes corners too, but it does not reach the coarsest level. */
static bool has_contrast(const Tracker *tracker, float min_deviation) {
    const FrameLayout *layout = &tracker->flow.layout;
    float most = 0.0f;
    for (int32_t i = layout->grids[STRIPE_LEVELS - 1].first; i < layout->tile_count; i++) {
        most = MAX(most, tracker->flow.tiles[i].deviation);
    }
    return most >= min_deviation;
}

/* A camera without noise, simulated or compressed, also repeats itself when it is truly still. */
static bool is_repeated(Tracker *tracker) {
    const size_t bytes = tracker->flow.layout.tile_count * sizeof(Tile);
    const bool is_same = memcmp(tracker->last_tiles, tracker->flow.tiles, bytes) == 0;
    memcpy(tracker->last_tiles, tracker->flow.tiles, bytes);
    tracker->repeats = is_same ? tracker->repeats + 1 : 0;
    return is_same && (tracker->repeats <= MAX_PASSED_REPEATS || tracker->turns);
}

static bool shows_pattern(Tracker *tracker) {
    const bool is_striped =
        lighting_has_new_stripes(&tracker->flow.layout, tracker->has_earlier ? tracker->earlier_tiles : NULL,
                                 tracker->flow.tiles, &tracker->lens, &tracker->step);
    if (is_striped) {
        tracker->striped_ns = tracker->time_ns;
    }
    if (tracker->step.seconds > MAX_STRIPED_S) {
        return false;
    }
    return is_striped ||
           (seconds_since(tracker, MAX(tracker->striped_ns, tracker->earlier_ns)) <= MAX_UNEVEN_S &&
            lighting_is_uneven(tracker->flow.results, tracker->tracks.count));
}

static bool is_unmatched(const Tracker *tracker) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < tracker->tracks.count; i++) {
        found += tracker->flow.results[i].is_found;
    }
    return tracker->tracks.count >= MIN_TRACKS_TO_JUDGE &&
           (float)found < MIN_FOUND_SHARE * (float)tracker->tracks.count;
}

static FrameVerdict judge(Tracker *tracker, uint32_t *corner_count) {
    const float grey = grey_value(tracker);
    const bool repeats = is_repeated(tracker);
    *corner_count = gather_corners(tracker, MIN_CORNER_SCORE * square(grey));
    if (!has_contrast(tracker, MIN_DEVIATION * grey)) {
        return FRAME_BLANK;
    }
    if (repeats) {
        return FRAME_REPEATED;
    }
    if (shows_pattern(tracker)) {
        return FRAME_PATTERN;
    }
    if (*corner_count < MIN_CORNERS) {
        return FRAME_BLANK;
    }
    tracker->missed_last = !tracker->missed_last && is_unmatched(tracker);
    return tracker->missed_last ? FRAME_UNMATCHED : FRAME_TRACKED;
}

static void advance(Tracker *tracker, uint32_t corner_count, FeatureFrame *frame) {
    Tracks *tracks = &tracker->tracks;
    tracks_update(tracks, &tracker->lens, &tracker->step, tracker->flow.results);
    tracks_replenish(tracks, &tracker->lens, tracker->corners, corner_count, tracker->wanted);
    flow_advance(&tracker->flow);
    memcpy(tracker->earlier_tiles, tracker->flow.tiles, tracker->flow.layout.tile_count * sizeof(Tile));
    tracker->has_earlier = true;
    tracker->earlier_ns = tracker->time_ns;
    tracker->step.later_from_earlier = mat3d_identity();

    const float binning = (float)tracker->flow.binning;
    frame->count = tracks->count;
    for (uint32_t i = 0; i < tracks->count; i++) {
        const Vec2 pixel = tracks->tracks[i].feature.pixel;
        frame->features[i] = tracks->tracks[i].feature;
        frame->features[i].pixel = vec2((pixel.x + 0.5f) * binning - 0.5f, (pixel.y + 0.5f) * binning - 0.5f);
    }
}

bool tracker_finish(Tracker *tracker, FeatureFrame *frame, FrameVerdict *verdict, Error *error) {
    frame->time_ns = tracker->time_ns;
    frame->count = 0;
    device_use_stream(tracker->device, STREAM_SIDE);
    const bool collected = flow_collect(&tracker->flow, error);
    if (collected) {
        device_stage(tracker->device, "tracks");
        uint32_t corner_count = 0;
        *verdict = judge(tracker, &corner_count);
        if (*verdict == FRAME_TRACKED) {
            advance(tracker, corner_count, frame);
        }
        device_stage(tracker->device, NULL);
    }
    device_use_stream(tracker->device, STREAM_COMPUTE);
    return collected;
}
