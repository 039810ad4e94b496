#include "vio/tracker/tracker.h"

#include "vio/tracker/judge.h"

#include <stdlib.h>

/* A mean squared slope, in 8-bit grey values: a few times what the noise of a dark frame reaches. */
static const float MIN_CORNER_SCORE = 0.7f;
/* Above the bias of a cheap gyro. */
static const double MAX_STILL_RAD_S = 0.12;

struct Tracker {
    Device *device;
    uint32_t image_width, image_height;
    uint32_t wanted;
    TrackingLens lens; /* Of the pyramid's first level. */
    Flow flow;
    Judge judge;
    Tracks tracks;
    CornerGrid grid;

    bool has_begun;
    int64_t time_ns;
    bool has_turned;
    CameraStep step;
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
    tracker->grid =
        (CornerGrid){layout->cell_columns, layout->cell_rows, calloc(layout->cell_count, sizeof(Corner)),
                     calloc(layout->cell_count, sizeof(uint32_t))};
    return tracker->grid.corners && tracker->grid.shortlist ? judge_create(&tracker->judge, layout, error)
                                                            : FAIL_MEMORY(error);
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
    tracker->step.later_from_earlier = mat3d_identity();
    if (!allocate(tracker, lens, error)) {
        tracker_destroy(tracker);
        return NULL;
    }
    return tracker;
}

void tracker_destroy(Tracker *tracker) {
    if (tracker) {
        flow_free(&tracker->flow);
        free(tracker->grid.corners);
        free(tracker->grid.shortlist);
        judge_free(&tracker->judge);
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

void tracker_begin(Tracker *tracker, int64_t time_ns, const Image *image, Mat3d turn) {
    device_use_stream(tracker->device, STREAM_SIDE);
    flow_load(&tracker->flow, image);
    /* The host predicts while a GPU is busy with that. */
    const double seconds = tracker->has_begun ? 1e-9 * (double)(time_ns - tracker->time_ns) : 0.0;
    const double cosine = 0.5 * (turn.rows[0].x + turn.rows[1].y + turn.rows[2].z - 1.0);
    tracker->has_begun = true;
    tracker->time_ns = time_ns;
    tracker->has_turned = acos(MIN(cosine, 1.0)) > MAX_STILL_RAD_S * seconds;
    tracker->step.later_from_earlier = mat3d_multiply(turn, tracker->step.later_from_earlier);
    tracker->step.seconds += seconds;
    tracks_predict(&tracker->tracks, &tracker->lens, &tracker->step, tracker->flow.jobs);
    flow_track(&tracker->flow, tracker->tracks.count);
    flow_survey(&tracker->flow);
    device_use_stream(tracker->device, STREAM_COMPUTE);
}

/* Returns how many are of use. */
static uint32_t gather_corners(Tracker *tracker, float min_score) {
    const FrameLayout *layout = &tracker->flow.layout;
    /* Features at the very rim would be lost at once. */
    const float rim = PATCH_RADIUS + 2.0f;
    uint32_t count = 0;
    for (int32_t row = 0; row < layout->cell_rows; row++) {
        for (int32_t column = 0; column < layout->cell_columns; column++) {
            const CellCorner cell = tracker->flow.cells[row * layout->cell_columns + column];
            const Vec2 pixel = corner_position(cell, column, row);
            const bool is_usable = corner_score(cell) >= min_score && MIN(pixel.x, pixel.y) >= rim &&
                                   pixel.x < (float)layout->width - rim &&
                                   pixel.y < (float)layout->height - rim;
            tracker->grid.corners[row * layout->cell_columns + column] =
                (Corner){pixel, corner_score(cell), is_usable ? INFINITY : 0.0f};
            count += is_usable;
        }
    }
    return count;
}

static void report_features(const Tracker *tracker, FeatureFrame *frame) {
    const Tracks *tracks = &tracker->tracks;
    const float binning = (float)tracker->flow.binning;
    frame->count = tracks->count;
    for (uint32_t i = 0; i < tracks->count; i++) {
        const Vec2 pixel = tracks->tracks[i].feature.pixel;
        frame->features[i] = tracks->tracks[i].feature;
        frame->features[i].pixel = vec2((pixel.x + 0.5f) * binning - 0.5f, (pixel.y + 0.5f) * binning - 0.5f);
    }
}

static FrameVerdict conclude(Tracker *tracker, FeatureFrame *frame) {
    Flow *flow = &tracker->flow;
    Tracks *tracks = &tracker->tracks;
    const float grey = judge_grey_value(&tracker->judge, flow);
    const uint32_t corners = gather_corners(tracker, MIN_CORNER_SCORE * square(grey));
    const Evidence evidence = {flow, &tracker->lens, &tracker->step, tracks, corners, tracker->has_turned};
    const Ruling ruling = judge_frame(&tracker->judge, &evidence);
    if (ruling.fate == TRACKS_RESTART) {
        tracks->count = 0;
    }
    if (ruling.fate != TRACKS_WAIT) {
        tracks_update(tracks, &tracker->lens, &tracker->step, flow->results);
        tracks_replenish(tracks, &tracker->lens, &tracker->grid, tracker->wanted);
        flow_advance(flow);
        tracker->step = (CameraStep){mat3d_identity(), 0.0};
    }
    if (ruling.verdict == FRAME_TRACKED) {
        report_features(tracker, frame);
    }
    return ruling.verdict;
}

bool tracker_finish(Tracker *tracker, FeatureFrame *frame, FrameVerdict *verdict, Error *error) {
    frame->time_ns = tracker->time_ns;
    frame->count = 0;
    device_use_stream(tracker->device, STREAM_SIDE);
    const bool collected = flow_collect(&tracker->flow, error);
    if (collected) {
        device_stage(tracker->device, "tracks");
        *verdict = conclude(tracker, frame);
        device_stage(tracker->device, NULL);
    }
    device_use_stream(tracker->device, STREAM_COMPUTE);
    return collected;
}
