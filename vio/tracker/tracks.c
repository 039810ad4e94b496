#include "vio/tracker/tracks.h"

#include "vio/tracker/epipolar.h"

/* A hand soon changes its course, so parallax is carried on for no longer than this. */
static const double MAX_STEADY_S = 0.2;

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

/* The anchor's answer is taken while it still matches; after that, the new frame becomes the anchor. */
static Track moved(Track track, const TrackingLens *lens, const CameraStep *step, const KltResult *result) {
    const float min_correlation = 0.85f;
    const float fresh_correlation = 0.9f;
    const float max_correction_px = 1.0f;
    const Alignment *anchored = &result->anchored;
    const bool holds =
        anchored->correlation > min_correlation &&
        vec2_length_squared(vec2_sub(anchored->centre, result->to)) < square(max_correction_px);
    const Vec2 unmoved = turned_ray(step, track.feature.ray);
    track.feature.age++;
    track.feature.pixel = holds ? anchored->centre : result->to;
    track.feature.ray = tracking_lens_unproject(lens, track.feature.pixel);
    track.parallax_per_s = vec2((float)((track.feature.ray.x - unmoved.x) / step->seconds),
                                (float)((track.feature.ray.y - unmoved.y) / step->seconds));
    track.renews_anchor =
        !holds || anchored->correlation < fresh_correlation || !keeps_scale(anchored->shape);
    track.anchor_shape = track.renews_anchor ? (Mat2){1.0f, 0.0f, 0.0f, 1.0f} : anchored->shape;
    return track;
}

void tracks_update(Tracks *tracks, const TrackingLens *lens, const CameraStep *step,
                   const KltResult *results) {
    RayPair pairs[MAX_FEATURES];
    uint32_t found = 0;
    for (uint32_t i = 0; i < tracks->count; i++) {
        if (results[i].is_found) {
            const Track track = moved(tracks->tracks[i], lens, step, &results[i]);
            pairs[found] = (RayPair){tracks->tracks[i].feature.ray, track.feature.ray};
            tracks->tracks[found] = track;
            found += is_number(track.parallax_per_s.x);
        }
    }
    bool is_inlier[MAX_FEATURES];
    tracks->count = 0;
    if (found > 0) {
        epipolar_find_inliers(pairs, found, step->later_from_earlier, lens->fx, is_inlier);
    }
    for (uint32_t i = 0; i < found; i++) {
        if (is_inlier[i]) {
            tracks->tracks[tracks->count++] = tracks->tracks[i];
        }
    }
}
