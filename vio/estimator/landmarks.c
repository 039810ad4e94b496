#include "vio/estimator/landmarks.h"

#include <stdlib.h>

static const double OUTLIER_SIGMAS = 4.5;
/* A tracker's error drifts, so the scatter about a fitted point understates it. */
static const double LEAST_NOISE_PX = 0.4;
static const double MOST_NOISE_PX = 2.5;
static const double NOISE_SMOOTHING = 0.2;
/* The sightings must know a depth this many times better than the expectation did, to replace it. */
static const double SURE_DEPTH_FACTOR = 5.0;
static const double LEAST_INVERSE_DEPTH = 0.02;

enum {
    QUORUM = 5 /* Landmarks, for a median. */
};

/* The lens stretches an error of the ray by one factor along the radius, and by another across it. */
static Sighting sighting_of(const TrackingLens *lens, Vec2 ray) {
    const double *k = lens->terms;
    const double r2 = (double)ray.x * ray.x + (double)ray.y * ray.y + 1e-12;
    double across = 1.0 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]));
    double along = 1.0 + r2 * (3.0 * k[0] + r2 * (5.0 * k[1] + r2 * 7.0 * k[4]));
    if (lens->distortion == DISTORTION_EQUIDISTANT) {
        const double angle = atan(sqrt(r2));
        const double a2 = angle * angle;
        across = angle / sqrt(r2) * (1.0 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
        along =
            (1.0 + a2 * (3.0 * k[0] + a2 * (5.0 * k[1] + a2 * (7.0 * k[2] + a2 * 9.0 * k[3])))) / (1.0 + r2);
    }
    const double focal = 0.5 * (lens->fx + lens->fy);
    const double extra = focal * (along - across) / r2;
    return (Sighting){ray, (float)(focal * across + extra * ray.x * ray.x), (float)(extra * ray.x * ray.y),
                      (float)(focal * across + extra * ray.y * ray.y), 1.0f};
}

static void expect_depth(WindowLandmark *landmark, double inverse_depth, double typical) {
    landmark->expected = inverse_depth;
    landmark->expected_sigma = MAX(inverse_depth, typical);
}

/* The inverse depth that best explains the last sighting and the expectation. */
static double triangulate(const Window *window, const WindowLandmark *landmark, Pose last_from_first) {
    const Vec2 ray = landmark->sightings[landmark->last].ray;
    const Vec3d far = mat3d_apply(last_from_first.rotation, vec3d(landmark->point.x, landmark->point.y, 1.0));
    const Vec3d shift = last_from_first.translation;
    const Vec3d missed = vec3d(ray.x * far.z - far.x, ray.y * far.z - far.y, 0.0);
    const Vec3d slope = vec3d(shift.x - ray.x * shift.z, shift.y - ray.y * shift.z, 0.0);
    const double weight = pow(3.0 * window->noise_px / window->lens.fx / landmark->expected_sigma, 2);
    return MAX((vec3d_dot(slope, missed) + weight * landmark->expected) / (vec3d_dot(slope, slope) + weight),
               0.0);
}

static int compare_ids(const void *id, const void *feature) {
    const uint32_t a = *(const uint32_t *)id;
    const uint32_t b = ((const Feature *)feature)->id;
    return (a > b) - (a < b);
}

static void find_cameras(const Window *window, Pose cameras[MAX_WINDOW_FRAMES]) {
    for (int i = 0; i < window->count; i++) {
        cameras[i] = window_camera(window, i, NULL);
    }
}

static bool is_usable(const Feature *feature) {
    return isfinite(feature->ray.x + feature->ray.y);
}

/* NULL if its track does not go on in that frame. */
static const Feature *find_feature(const FeatureFrame *frame, const WindowLandmark *landmark) {
    const Feature *feature = bsearch(&landmark->id, frame->features,
                                     MIN(frame->count, (uint32_t)MAX_FEATURES), sizeof *feature, compare_ids);
    return feature && is_usable(feature) && !landmark->is_ended ? feature : NULL;
}

void landmarks_add_frame(Window *window, const FeatureFrame *frame, bool triangulates) {
    const int newest = window->count - 1;
    const uint32_t count = MIN(frame->count, (uint32_t)MAX_FEATURES);
    Pose cameras[MAX_WINDOW_FRAMES];
    find_cameras(window, cameras);
    bool is_known[MAX_FEATURES] = {0};
    for (int i = 0; i < window->landmark_count; i++) {
        WindowLandmark *landmark = &window->landmarks[i];
        const Feature *feature = find_feature(frame, landmark);
        if (!feature) {
            continue;
        }
        is_known[feature - frame->features] = true;
        const bool was_alone = landmark->first == landmark->last;
        landmark->sightings[newest] = sighting_of(&window->lens, feature->ray);
        landmark->last = newest;
        if (was_alone && triangulates) {
            const Pose relative = pose_multiply(pose_inverse(cameras[newest]), cameras[landmark->first]);
            landmark->point.inverse_depth = triangulate(window, landmark, relative);
        }
    }
    for (uint32_t i = 0; i < count && window->landmark_count < MAX_WINDOW_LANDMARKS; i++) {
        const Feature *feature = &frame->features[i];
        if (!is_known[i] && is_usable(feature)) {
            WindowLandmark *landmark = &window->landmarks[window->landmark_count++];
            *landmark =
                (WindowLandmark){.point = {feature->ray.x, feature->ray.y, window->typical_inverse_depth},
                                 .first = newest,
                                 .last = newest,
                                 .id = feature->id};
            landmark->sightings[newest] = sighting_of(&window->lens, feature->ray);
            expect_depth(landmark, window->typical_inverse_depth, window->typical_inverse_depth);
        }
    }
}

/* Narrows its range to the sightings that are left, and moves the point to the first of them. False if
 * nothing is left of it. */
static bool tighten(WindowLandmark *landmark, const Pose cameras[MAX_WINDOW_FRAMES]) {
    const int anchor = landmark->first;
    while (landmark->first <= landmark->last && landmark->sightings[landmark->first].share == 0.0f) {
        landmark->first++;
    }
    while (landmark->first <= landmark->last && landmark->sightings[landmark->last].share == 0.0f) {
        landmark->last--;
    }
    if (landmark->first > landmark->last || landmark->first == anchor) {
        return landmark->first <= landmark->last;
    }
    const Pose relative = pose_multiply(pose_inverse(cameras[landmark->first]), cameras[anchor]);
    const AnchoredPoint point = landmark->point;
    const Vec3d moved = vec3d_add_scaled(mat3d_apply(relative.rotation, vec3d(point.x, point.y, 1.0)),
                                         relative.translation, point.inverse_depth);
    landmark->point = (AnchoredPoint){moved.x / moved.z, moved.y / moved.z, point.inverse_depth / moved.z};
    landmark->expected /= moved.z;
    return moved.z > 0.05;
}

static void keep(Window *window, int *kept, const WindowLandmark *landmark) {
    WindowLandmark *place = &window->landmarks[(*kept)++];
    if (place != landmark) {
        *place = *landmark;
    }
}

void landmarks_remove_frame(Window *window, int frame) {
    Pose cameras[MAX_WINDOW_FRAMES];
    find_cameras(window, cameras);
    const int newest = window->count - 1;
    int kept = 0;
    for (int i = 0; i < window->landmark_count; i++) {
        WindowLandmark *landmark = &window->landmarks[i];
        const bool is_tracked = landmark->last == newest;
        landmark->sightings[frame].share = 0.0f;
        if (!tighten(landmark, cameras) || (landmark->first == landmark->last && !is_tracked)) {
            continue;
        }
        memmove(&landmark->sightings[frame], &landmark->sightings[frame + 1],
                (size_t)(newest - frame) * sizeof(Sighting));
        landmark->sightings[newest] = (Sighting){0};
        landmark->first -= landmark->first > frame;
        landmark->last -= landmark->last > frame;
        keep(window, &kept, landmark);
    }
    window->landmark_count = kept;
}

/* By Hoare's selection, which reorders them. */
static double median(float *values, int count) {
    const int middle = count / 2;
    for (int low = 0, high = count - 1; low < high;) {
        const float pivot = values[middle];
        int i = low;
        int j = high;
        while (i <= j) {
            if (values[i] < pivot) {
                i++;
            } else if (values[j] > pivot) {
                j--;
            } else {
                const float swapped = values[i];
                values[i++] = values[j];
                values[j--] = swapped;
            }
        }
        low = j < middle ? i : low;
        high = middle < i ? j : high;
    }
    return values[middle];
}

/* Gives the present scatter, which exceeds the noise while a solve has not settled. */
static double learn_noise(Window *window, const LandmarkFit *fits) {
    float squares[MAX_WINDOW_LANDMARKS];
    int count = 0;
    for (int i = 0; i < window->landmark_count; i++) {
        const WindowLandmark *landmark = &window->landmarks[i];
        if (landmark->last - landmark->first >= 2 && is_number(fits[i].mean_square_px2)) {
            squares[count++] = fits[i].mean_square_px2;
        }
    }
    if (count < QUORUM) {
        return window->noise_px;
    }
    /* The median of so few squares lies a little below their mean. */
    const double scatter = sqrt(1.1 * median(squares, count));
    window->noise_px += NOISE_SMOOTHING * (CLAMP(scatter, LEAST_NOISE_PX, MOST_NOISE_PX) - window->noise_px);
    return scatter;
}

static bool is_depth_sure(const WindowLandmark *landmark, const LandmarkFit *fit) {
    const double sigma = landmark->expected_sigma / SURE_DEPTH_FACTOR;
    return fit->depth_precision * sigma * sigma > 1.0;
}

/* Without it, a distant scene and a drifting camera explain the sightings as well as the truth does, and the
 * depths would seem sure. */
static bool has_parallax(const Window *window, const LandmarkFit *fits) {
    int count = 0;
    for (int i = 0; i < window->landmark_count; i++) {
        const double inverse_depth = MAX(window->landmarks[i].point.inverse_depth, 0.0);
        count +=
            inverse_depth * inverse_depth * fits[i].depth_precision > SURE_DEPTH_FACTOR * SURE_DEPTH_FACTOR;
    }
    return count >= MAX(QUORUM, window->landmark_count / 8);
}

static void learn_depths(Window *window, const LandmarkFit *fits) {
    float sure[MAX_WINDOW_LANDMARKS];
    int count = 0;
    for (int i = 0; i < window->landmark_count; i++) {
        WindowLandmark *landmark = &window->landmarks[i];
        if (is_depth_sure(landmark, &fits[i])) {
            expect_depth(landmark, MAX(landmark->point.inverse_depth, 0.0), window->typical_inverse_depth);
            sure[count++] = (float)landmark->expected;
        }
    }
    if (count >= QUORUM) {
        const double typical = median(sure, count);
        window->typical_inverse_depth = MAX(typical, LEAST_INVERSE_DEPTH);
    }
}

void landmarks_review(Window *window, const LandmarkFit *fits) {
    const double scatter = learn_noise(window, fits);
    const double limit_px = OUTLIER_SIGMAS * CLAMP(scatter, window->noise_px, MOST_NOISE_PX);
    if (has_parallax(window, fits)) {
        learn_depths(window, fits);
    }
    Pose cameras[MAX_WINDOW_FRAMES];
    find_cameras(window, cameras);
    int kept = 0;
    for (int i = 0; i < window->landmark_count; i++) {
        WindowLandmark *landmark = &window->landmarks[i];
        const double inverse_depth = landmark->point.inverse_depth;
        const bool is_beyond_infinity =
            inverse_depth < 0.0 && inverse_depth * inverse_depth * fits[i].depth_precision > 9.0;
        const bool is_astray = fits[i].worst_square_px2 > limit_px * limit_px;
        if (is_beyond_infinity || !isfinite(fits[i].cost)) {
            continue;
        }
        /* A track that has just jumped was sound until now. Either way it starts again as a new landmark. */
        if (is_astray) {
            if (fits[i].worst_frame != window->count - 1) {
                continue;
            }
            landmark->sightings[window->count - 1].share = 0.0f;
            landmark->is_ended = true;
            tighten(landmark, cameras);
        }
        keep(window, &kept, landmark);
    }
    window->landmark_count = kept;
}

static bool is_shared(const Window *window, const WindowLandmark *landmark) {
    return landmark->last == window->count - 1 && landmark->first < landmark->last;
}

int landmarks_shared(const Window *window) {
    int count = 0;
    for (int i = 0; i < window->landmark_count; i++) {
        count += is_shared(window, &window->landmarks[i]);
    }
    return count;
}

int landmarks_continued(const Window *window, const FeatureFrame *next) {
    int count = 0;
    for (int i = 0; i < window->landmark_count; i++) {
        count += is_shared(window, &window->landmarks[i]) && find_feature(next, &window->landmarks[i]);
    }
    return count;
}

int landmarks_seen(const Window *window, int frame) {
    int count = 0;
    for (int i = 0; i < window->landmark_count; i++) {
        count += window->landmarks[i].sightings[frame].share > 0.0f;
    }
    return count;
}

double landmarks_parallax_px(const Window *window, int frame, int other) {
    const Vec3d shift = vec3d_sub(window_camera(window, frame, NULL).translation,
                                  window_camera(window, other, NULL).translation);
    return vec3d_length(shift) * window->typical_inverse_depth * window->lens.fx;
}
