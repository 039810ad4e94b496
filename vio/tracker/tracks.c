#include "vio/tracker/tracks.h"

#include "vio/tracker/epipolar.h"

/* A hand soon changes its course, so parallax is carried on for no longer than this. */
static const double MAX_STEADY_S = 0.2;
static const float MIN_ANCHOR_CORRELATION = 0.85f;
static const float FRESH_ANCHOR_CORRELATION = 0.9f; /* Below it, the new frame becomes the anchor. */
static const float MAX_ANCHOR_CORRECTION_PX = 1.0f;

static Vec3d direction_of(Vec2 ray) {
    return vec3d(ray.x, ray.y, 1.0);
}

static Vec2 turned_ray(const CameraStep *step, Vec2 ray) {
    const Vec3d turned = mat3d_apply(step->later_from_earlier, direction_of(ray));
    return turned.z > 0.0 ? vec2((float)(turned.x / turned.z), (float)(turned.y / turned.z)) : vec2(NAN, NAN);
}

static Vec2 predicted_pixel(const TrackingLens *lens, const CameraStep *step, Vec2 ray, Vec2 parallax) {
    return tracking_lens_project(lens, direction_of(vec2_add(turned_ray(step, ray), parallax)));
}

static Mat2 axes_from(Vec2 origin, Vec2 first, Vec2 second) {
    return (Mat2){first.x - origin.x, second.x - origin.x, first.y - origin.y, second.y - origin.y};
}

static KltJob predict(const Track *track, const TrackingLens *lens, const CameraStep *step) {
    const float seconds = (float)MIN(step->seconds, MAX_STEADY_S);
    const Vec2 parallax = vec2(track->parallax_per_s.x * seconds, track->parallax_per_s.y * seconds);
    const Vec2 ray = track->feature.ray;
    const Vec2 right = vec2(ray.x + (float)(2.0 / lens->fx), ray.y);
    const Vec2 below = vec2(ray.x, ray.y + (float)(2.0 / lens->fy));
    const Vec2 guess = predicted_pixel(lens, step, ray, parallax);
    const Mat2 before = axes_from(track->feature.pixel, tracking_lens_project(lens, direction_of(right)),
                                  tracking_lens_project(lens, direction_of(below)));
    const Mat2 after = axes_from(guess, predicted_pixel(lens, step, right, parallax),
                                 predicted_pixel(lens, step, below, parallax));
    return (KltJob){
        .from = track->feature.pixel,
        .guess = guess,
        .turn = mat2_multiply(after, mat2_inverse(before)),
        .anchor_shape = track->anchor_shape,
        .anchor = track->anchor,
        .renews_anchor = track->renews_anchor,
    };
}

void tracks_predict(const Tracks *tracks, const TrackingLens *lens, const CameraStep *step, KltJob *jobs) {
    for (uint32_t i = 0; i < tracks->count; i++) {
        jobs[i] = predict(&tracks->tracks[i], lens, step);
    }
}

/* Whether the anchor's pixels still map to the image's about one to one. */
static bool keeps_scale(Mat2 shape) {
    const float max_stretch = 1.5f;
    const float turning = 0.5f * sqrtf(square(shape.xx + shape.yy) + square(shape.yx - shape.xy));
    const float shearing = 0.5f * sqrtf(square(shape.xx - shape.yy) + square(shape.yx + shape.xy));
    return turning + shearing < max_stretch && turning - shearing > 1.0f / max_stretch;
}

/* A feature that its anchor disowns has changed too suddenly, or slipped. */
static bool is_confirmed(const KltResult *result) {
    return result->is_found && result->anchored.correlation > MIN_ANCHOR_CORRELATION &&
           vec2_length_squared(vec2_sub(result->anchored.centre, result->to)) <
               square(MAX_ANCHOR_CORRECTION_PX);
}

static Track moved(Track track, const TrackingLens *lens, const CameraStep *step, const Alignment *anchored) {
    const Vec2 unmoved = turned_ray(step, track.feature.ray);
    track.past_rays[track.feature.age++ % HISTORY] = track.feature.ray;
    track.feature.pixel = anchored->centre;
    track.feature.ray = tracking_lens_unproject(lens, track.feature.pixel);
    track.parallax_per_s = vec2((float)((track.feature.ray.x - unmoved.x) / step->seconds),
                                (float)((track.feature.ray.y - unmoved.y) / step->seconds));
    track.renews_anchor = anchored->correlation < FRESH_ANCHOR_CORRELATION || !keeps_scale(anchored->shape);
    track.anchor_shape = track.renews_anchor ? (Mat2){1.0f, 0.0f, 0.0f, 1.0f} : anchored->shape;
    return track;
}

/* Ends the tracks that moved unlike the scene over the last `span` frames, and returns the refined turn. */
static Mat3d reject_outliers(Tracks *tracks, const TrackingLens *lens, uint32_t span, Mat3d turn) {
    /* Ages fall as ids rise, so those that are old enough come first. */
    RayPair pairs[MAX_FEATURES];
    uint32_t judged = 0;
    for (; judged < tracks->count && tracks->tracks[judged].feature.age >= span; judged++) {
        const Track *track = &tracks->tracks[judged];
        pairs[judged] =
            (RayPair){track->past_rays[(track->feature.age - span) % HISTORY], track->feature.ray};
    }
    if (judged == 0) {
        return turn;
    }
    bool is_inlier[MAX_FEATURES];
    const Mat3d refined = epipolar_find_inliers(pairs, judged, turn, lens->fx, is_inlier);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < tracks->count; i++) {
        if (i >= judged || is_inlier[i]) {
            tracks->tracks[kept++] = tracks->tracks[i];
        }
    }
    tracks->count = kept;
    return refined;
}

void tracks_update(Tracks *tracks, const TrackingLens *lens, const CameraStep *step,
                   const KltResult *results) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < tracks->count; i++) {
        if (is_confirmed(&results[i])) {
            tracks->tracks[found] = moved(tracks->tracks[i], lens, step, &results[i].anchored);
            found += is_number(tracks->tracks[found].parallax_per_s.x);
        }
    }
    tracks->count = found;
    memmove(&tracks->turns[1], &tracks->turns[0], (HISTORY - 1) * sizeof(Mat3d));
    tracks->turns[0] = reject_outliers(tracks, lens, 1, step->later_from_earlier);

    /* Where a near edge crosses a far one, the false corner strays too slowly to show in one step. */
    Mat3d long_turn = tracks->turns[0];
    for (int i = 1; i < HISTORY; i++) {
        long_turn = mat3d_multiply(long_turn, tracks->turns[i]);
    }
    reject_outliers(tracks, lens, HISTORY, long_turn);
}
