#include "vio/replay/rig_check.h"

#include "base/quaternion.h"
#include "vio/recording/stamp.h"

/* Long enough for a turn to stand out from noise, and short enough for most features to last. */
static const double PAIR_DURATION_S = 0.19;
static const double MAX_SAMPLE_STEP_S = 0.06;
static const uint32_t MIN_MATCHES = 16;
static const uint32_t MIN_PAIRS = 8;
/* Over the focal length: the mean shift of features between frames that count as moving. */
static const double MIN_SHIFT = 0.01;

/* A rig that misses by less is not questioned. */
static const double SOUND_MISS_PX = 0.12;
/* One that misses by more is named, though nothing is found that fits. Both must be exceeded. */
static const double POOR_MISS_PX = 0.6;
static const double POOR_MISS_RADIANS = 0.0013;
/* Another rig is believed if it leaves this share of the miss. */
static const double CONVINCING_SHARE = 0.55;
static const double MIN_NAMED_DEGREES = 5.0;
static const double MAX_ESTIMATED_DEGREES = 20.0;

void rig_check_add_sample(RigCheck *check, const ImuSample *sample) {
    check->samples[check->sample_count++ % RIG_CHECK_SAMPLES] = *sample;
}

bool rig_check_is_full(const RigCheck *check) {
    return check->pair_count == MAX_VIEW_PAIRS;
}

/* False unless the samples cover all of that time. */
static bool integrate_gyro(const RigCheck *check, int64_t from_ns, int64_t to_ns, ViewPair *pair) {
    pair->earlier_from_later = mat3d_identity();
    pair->duration_s = seconds_between(from_ns, to_ns);
    int64_t covered_ns = 0;
    for (uint64_t i = check->sample_count - MIN(check->sample_count, RIG_CHECK_SAMPLES) + 1;
         i < check->sample_count; i++) {
        const ImuSample *before = &check->samples[(i - 1) % RIG_CHECK_SAMPLES];
        const ImuSample *after = &check->samples[i % RIG_CHECK_SAMPLES];
        const int64_t step_ns = MIN(after->time_ns, to_ns) - MAX(before->time_ns, from_ns);
        if (step_ns > 0 && seconds_between(before->time_ns, after->time_ns) < MAX_SAMPLE_STEP_S) {
            pair->later_rate = vec3d_scale(vec3d_add(before->gyro_rad_s, after->gyro_rad_s), 0.5);
            pair->earlier_rate = covered_ns == 0 ? pair->later_rate : pair->earlier_rate;
            const Mat3d turn = mat3d_rotation(vec3d_scale(pair->later_rate, seconds_between(0, step_ns)));
            pair->earlier_from_later = mat3d_multiply(pair->earlier_from_later, turn);
            covered_ns += step_ns;
        }
    }
    return covered_ns == to_ns - from_ns;
}

/* Takes an even choice of the features that both have. Returns their mean shift. */
static double match(const FeatureFrame *earlier, const FeatureFrame *later, ViewPair *pair) {
    const Feature *both[MAX_FEATURES][2];
    uint32_t count = 0;
    for (uint32_t i = 0, j = 0; i < earlier->count && j < later->count;) {
        const Feature *a = &earlier->features[i];
        const Feature *b = &later->features[j];
        both[count][0] = a;
        both[count][1] = b;
        count += a->id == b->id;
        i += a->id <= b->id;
        j += b->id <= a->id;
    }
    pair->count = MIN(count, MAX_PAIR_MATCHES);
    double shift = 0.0;
    for (uint32_t i = 0; i < pair->count; i++) {
        const Vec2 a = pair->earlier[i] = both[i * count / pair->count][0]->pixel;
        const Vec2 b = pair->later[i] = both[i * count / pair->count][1]->pixel;
        shift += hypotf(a.x - b.x, a.y - b.y) / (double)pair->count;
    }
    return shift;
}

void rig_check_add_frame(RigCheck *check, const FeatureFrame *frame) {
    const FeatureFrame *earlier = &check->earlier;
    if (rig_check_is_full(check) || frame->count == 0 ||
        (earlier->count > 0 && seconds_between(earlier->time_ns, frame->time_ns) < PAIR_DURATION_S)) {
        return;
    }
    const int64_t offset_ns = llround(1e9 * check->rig.time_offset_s);
    ViewPair *pair = &check->pairs[check->pair_count];
    check->pair_count +=
        match(earlier, frame, pair) > MIN_SHIFT * check->rig.lens.fx && pair->count >= MIN_MATCHES &&
        integrate_gyro(check, earlier->time_ns + offset_ns, frame->time_ns + offset_ns, pair);
    check->earlier = *frame;
}

static double degrees_between(Mat3d a, Mat3d b) {
    return vec3d_length(mat3d_axis_angle(mat3d_multiply(mat3d_transpose(a), b))) * 180.0 / PI;
}

static bool judge_lens(const RigCheck *check, double miss_px, Error *error) {
    const TrackingLens *given = &check->rig.lens;
    const bool is_equidistant = given->distortion == DISTORTION_EQUIDISTANT;
    TrackingLens others[2] = {*given, *given};
    others[0].distortion = is_equidistant ? DISTORTION_RADIAL_TANGENTIAL : DISTORTION_EQUIDISTANT;
    others[1].distortion = DISTORTION_RADIAL_TANGENTIAL;
    memset(others[1].terms, 0, sizeof others[1].terms);
    const bool has_terms = given->terms[0] != 0.0 || given->terms[1] != 0.0;
    const char *const advice[] = {
        is_equidistant ? "as radial-tangential; correct distortion_model"
        : has_terms    ? "as equidistant; correct distortion_model"
                       : "with barrel distortion; give the lens's distortion terms",
        "with no distortion, so they may be undistorted already; set distortion_model to none"};
    PairFit fits[2];
    for (int i = 0; i < 2; i++) {
        fits[i] = view_pairs_fit(check->pairs, check->pair_count, &others[i],
                                 check->rig.imu_from_camera.rotation, false);
    }
    const int best = fits[1].miss_px < fits[0].miss_px;
    return !(fits[best].miss_px < CONVINCING_SHARE * miss_px) ||
           FAIL(error,
                "the images do not fit the sensor file's lens model: features miss by %.2f px, but by %.2f "
                "px %s",
                miss_px, fits[best].miss_px, advice[best]);
}

bool rig_check_judge(const RigCheck *check, bool are_estimated, Warnings *warnings, Error *error) {
    const Mat3d rotation = check->rig.imu_from_camera.rotation;
    if (check->pair_count < MIN_PAIRS) {
        return true;
    }
    const PairFit given = view_pairs_fit(check->pairs, check->pair_count, &check->rig.lens, rotation, false);
    if (!(given.miss_px > SOUND_MISS_PX)) {
        return true;
    }
    if (!judge_lens(check, given.miss_px, error)) {
        return false;
    }
    const PairFit found = view_pairs_fit(check->pairs, check->pair_count, &check->rig.lens, rotation, true);
    const double degrees = degrees_between(found.imu_from_camera, rotation);
    if (found.miss_px < CONVINCING_SHARE * given.miss_px && degrees > MIN_NAMED_DEGREES) {
        const bool is_inverted =
            degrees_between(found.imu_from_camera, mat3d_transpose(rotation)) < 0.2 * degrees;
        error_set(
            error, ERROR_FAILED,
            "the gyro disagrees with the images: the sensor file's rotation between camera and IMU is about "
            "%.0f degrees off; %s",
            degrees,
            is_inverted ? "its inverse fits, so T_BS and T_cam_imu may be mixed up"
                        : "check the IMU's axes, or calibrate the two again");
        if (!are_estimated || degrees > MAX_ESTIMATED_DEGREES) {
            return false;
        }
        warnings_add(warnings, "%s", error->message);
    } else if (given.miss_px > fmax(POOR_MISS_PX, POOR_MISS_RADIANS * check->rig.lens.fx)) {
        warnings_add(
            warnings,
            "the gyro disagrees with the images by %.1f px, so the path may be wrong; check the lens's "
            "calibration, the gyro's unit and signs, and that one clock stamps both",
            given.miss_px);
    }
    return true;
}
