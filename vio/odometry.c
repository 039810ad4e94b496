#include "vio/odometry.h"

#include "vio/estimator/imu_log.h"
#include "vio/tracker/tracker.h"

#include <stdlib.h>

const OdometrySettings DEFAULT_ODOMETRY = {.features = 200, .estimator = {.window = 10}, .overlaps = true};

/* What turns the gyro's readings into the camera's rotation. */
typedef struct {
    SensorRig rig;
    Vec3d bias_rad_s;
} GyroCalibration;

struct Odometry {
    OdometrySettings settings;
    Tracker *tracker;
    Estimator *estimator;
    OdometryCounts counts;
    ImuLog imu;
    /* After the last frame's solve and the one before. Tracking uses the older, which is all that an
     * overlapping front end can know, so that the tracks do not depend on `overlaps`. */
    GyroCalibration newest, older;
    bool has_frames;
    bool holds_frame; /* The tracker has begun it. */
    int64_t frame_ns;
    FeatureFrame features;
};

Odometry *odometry_create(Device *device, const SensorRig *rig, const OdometrySettings *settings,
                          Error *error) {
    Odometry *odometry = calloc(1, sizeof *odometry);
    if (!odometry) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    odometry->settings = *settings;
    odometry->newest = odometry->older = (GyroCalibration){.rig = *rig};
    odometry->tracker = tracker_create(device, &rig->lens, settings->features, error);
    odometry->estimator =
        odometry->tracker ? estimator_create(device, rig, &settings->estimator, error) : NULL;
    if (!odometry->estimator) {
        odometry_destroy(odometry);
        return NULL;
    }
    return odometry;
}

void odometry_destroy(Odometry *odometry) {
    if (odometry) {
        tracker_destroy(odometry->tracker);
        estimator_destroy(odometry->estimator);
        free(odometry);
    }
}

void odometry_add_imu(Odometry *odometry, const ImuSample *sample) {
    if (!isfinite(vec3d_length(sample->gyro_rad_s) + vec3d_length(sample->accel_m_s2))) {
        odometry->counts.invalid_samples++;
    } else if (sample->time_ns > imu_log_newest_ns(&odometry->imu)) {
        imu_log_add(&odometry->imu, sample);
        estimator_add_imu(odometry->estimator, sample);
    } else {
        odometry->counts.late_samples++;
    }
}

static Mat3d camera_turn(const Odometry *odometry, const GyroCalibration *calibration, int64_t time_ns) {
    if (!odometry->has_frames) {
        return mat3d_identity();
    }
    const int64_t offset_ns = llround(1e9 * calibration->rig.time_offset_s);
    const Mat3d imu_from_camera = calibration->rig.imu_from_camera.rotation;
    const Mat3d imu_turn = imu_log_turn(&odometry->imu, odometry->frame_ns + offset_ns, time_ns + offset_ns,
                                        calibration->bias_rad_s);
    return mat3d_multiply(mat3d_transpose(mat3d_multiply(imu_turn, imu_from_camera)), imu_from_camera);
}

static bool collect_features(Odometry *odometry, Error *error) {
    FrameVerdict verdict = FRAME_TRACKED;
    odometry->holds_frame = false;
    const bool collected = tracker_finish(odometry->tracker, &odometry->features, &verdict, error);
    odometry->counts.blank_frames += verdict == FRAME_BLANK;
    odometry->counts.repeated_frames += verdict == FRAME_REPEATED;
    odometry->counts.pattern_frames += verdict == FRAME_PATTERN;
    odometry->counts.unmatched_frames += verdict == FRAME_UNMATCHED;
    return collected;
}

static bool solve(Odometry *odometry, Error *error) {
    Motion motion;
    if (!estimator_add_frame(odometry->estimator, &odometry->features, &motion, error)) {
        return false;
    }
    odometry->older = odometry->newest;
    if (motion_has_pose(&motion)) {
        odometry->newest = (GyroCalibration){estimator_rig(odometry->estimator), motion.gyro_bias_rad_s};
    }
    if (odometry->settings.on_frame) {
        odometry->settings.on_frame(odometry->settings.context, &odometry->features, &motion);
    }
    return true;
}

bool odometry_add_frame(Odometry *odometry, int64_t time_ns, const Image *image, Error *error) {
    if (!tracker_accepts(odometry->tracker, image, error)) {
        return false;
    }
    if (odometry->has_frames && time_ns <= odometry->frame_ns) {
        odometry->counts.late_frames++;
        return true;
    }
    const bool has_unsolved = odometry->holds_frame;
    if (has_unsolved && !collect_features(odometry, error)) {
        return false;
    }
    const GyroCalibration *calibration = has_unsolved ? &odometry->newest : &odometry->older;
    tracker_begin(odometry->tracker, time_ns, image, camera_turn(odometry, calibration, time_ns));
    odometry->has_frames = odometry->holds_frame = true;
    odometry->frame_ns = time_ns;
    if (has_unsolved) {
        return solve(odometry, error);
    }
    return odometry->settings.overlaps || odometry_flush(odometry, error);
}

bool odometry_flush(Odometry *odometry, Error *error) {
    return !odometry->holds_frame || (collect_features(odometry, error) && solve(odometry, error));
}

Motion odometry_predict(const Odometry *odometry, int64_t time_ns) {
    return estimator_predict(odometry->estimator, time_ns);
}

SensorRig odometry_rig(const Odometry *odometry) {
    return estimator_rig(odometry->estimator);
}

OdometryCounts odometry_counts(const Odometry *odometry) {
    return odometry->counts;
}
