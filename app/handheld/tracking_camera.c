#include "app/handheld/tracking_camera.h"

#include "scanner/calibration_file.h"
#include "vio/recording/plausible.h"

static bool convert_lens(const Lens *from, TrackingLens *lens, Error *error) {
    *lens = (TrackingLens){from->width,
                           from->height,
                           from->fx,
                           from->fy,
                           from->cx,
                           from->cy,
                           .distortion = DISTORTION_RADIAL_TANGENTIAL};
    memcpy(lens->terms, from->distortion, sizeof lens->terms);
    bool is_plain = from->skew == 0.0;
    for (int term = LENS_K4; term < LENS_TERMS; term++) {
        is_plain &= from->distortion[term] == 0.0;
    }
    if (!is_plain) {
        return FAIL(error,
                    "a tracking lens has no skew, and only the terms k1, k2, p1, p2 and k3; calibrate it "
                    "with the default --distortion");
    }
    return (lens->width > 0 || FAIL(error, "it does not state the size of the tracking camera's images")) &&
           lens_is_plausible(lens, error);
}

bool tracking_camera_of_scanner(const char *path, TrackingCamera *camera, Error *error) {
    Rig rig;
    *camera = (TrackingCamera){.is_scanners = true, .scanner_from_camera.rotation = mat3d_identity()};
    return (calibration_read(&path, 1, RIG_STEREO, &rig, error) ||
            calibration_read(&path, 1, RIG_MONO, &rig, &(Error){0})) &&
           (convert_lens(&rig.first, &camera->lens, error) || FAIL_IN(error, "%s", path));
}

bool tracking_camera_of_pair(const char *path, TrackingCamera *camera, Error *error) {
    Rig rig;
    if (!calibration_read(&path, 1, RIG_STEREO, &rig, error)) {
        return false;
    }
    *camera = (TrackingCamera){.scanner_from_camera = pose_in_metres(pose_inverse(rig.second_from_first))};
    return convert_lens(&rig.second, &camera->lens, error) || FAIL_IN(error, "%s", path);
}

TrackingCamera tracking_camera_of_rig(const HandheldRig *rig) {
    return (TrackingCamera){rig->sensors.lens, rig->shares_camera,
                            pose_multiply(rig->scanner_from_imu, rig->sensors.imu_from_camera)};
}

HandheldRig tracking_camera_rig(const TrackingCamera *camera, const SensorRig *sensors) {
    return (HandheldRig){*sensors,
                         pose_multiply(camera->scanner_from_camera, pose_inverse(sensors->imu_from_camera)),
                         camera->is_scanners, sensors->time_offset_s};
}
