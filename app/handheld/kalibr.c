#include "app/handheld/kalibr.h"

#include "app/handheld/rig_file.h"
#include "app/handheld/tracking_camera.h"
#include "base/document/fields.h"
#include "vio/recording/sensor_fields.h"
#include "vio/recording/sensor_file.h"

#include <stdlib.h>

static const Node *camera_at(const Node *root, uint32_t index) {
    char key[16];
    snprintf(key, sizeof key, "cam%u", index);
    return root ? node_find(root, key) : NULL;
}

static const Node *require_camera(const Node *root, uint32_t index, Error *error) {
    const Node *camera = camera_at(root, index);
    if (!camera_at(root, 0)) {
        error_set(error, ERROR_FAILED, "it has no cam0, so it is not Kalibr's camchain-imucam.yaml");
    } else if (!camera) {
        error_set(error, ERROR_FAILED, "it has no cam%u; Kalibr counts its cameras from 0", index);
    } else if (!node_find(camera, "T_cam_imu")) {
        error_set(error, ERROR_FAILED,
                  "line %u: cam%u has no T_cam_imu; give the camchain-imucam.yaml of "
                  "kalibr_calibrate_imu_camera, not the camchain.yaml that it started from",
                  camera->line, index);
    } else {
        return camera;
    }
    return NULL;
}

/* The scanner has its own calibration of its lens, so Kalibr's may be of any model. */
static bool read_scanner(const Node *root, uint32_t index, HandheldRig *rig, Error *error) {
    const Node *camera = require_camera(root, index, error);
    rig->shares_camera = false;
    rig->shot_offset_s = 0.0;
    return camera && sensor_read_mounting(node_find(camera, "T_cam_imu"), &rig->scanner_from_imu, error) &&
           field_number(camera, "timeshift_cam_imu", &rig->shot_offset_s, error) &&
           (fabs(rig->shot_offset_s) <= MAX_TIME_OFFSET_S ||
            FAIL(error, "cam%u: timeshift_cam_imu is %g, but must be in seconds, and within %g", index,
                 rig->shot_offset_s, MAX_TIME_OFFSET_S));
}

static bool read_chain(const Node *root, uint32_t tracking_camera, uint32_t scanner_camera, HandheldRig *rig,
                       Error *error) {
    const Node *camera = require_camera(root, tracking_camera, error);
    SensorRig sensors = {0};
    if (!camera) {
        return false;
    }
    if (!sensor_read_camera(camera, (Pose){.rotation = mat3d_identity()}, &sensors, error)) {
        return FAIL_IN(error, "cam%u", tracking_camera);
    }
    *rig = handheld_rig_sharing(&sensors);
    return scanner_camera == tracking_camera || read_scanner(root, scanner_camera, rig, error);
}

bool kalibr_parse_chain(Bytes text, uint32_t tracking_camera, uint32_t scanner_camera, HandheldRig *rig,
                        Error *error) {
    Document document = {0};
    const bool parsed = document_parse_yaml(text, &document, error) &&
                        read_chain(document.root, tracking_camera, scanner_camera, rig, error);
    document_free(&document);
    return parsed;
}

bool imu_noise_read(const char *path, ImuNoise *noise, Warnings *warnings, Error *error) {
    Bytes text;
    if (!file_read(path, MAX_DOCUMENT_BYTES, &text, error)) {
        return false;
    }
    if (strstr((const char *)text.data, "model: scale-misalignment")) {
        warnings_add(warnings,
                     "%s: the scales and misalignment that Kalibr fitted to the IMU are not applied; "
                     "correct the samples before they are sent, or use its model \"calibrated\"",
                     path);
    }
    const bool parsed = sensor_parse_imu(text, noise, &(Pose){0}, error);
    free(text.data);
    return parsed || FAIL_IN(error, "%s", path);
}

static bool join_pair(const char *path, HandheldRig *rig, Error *error) {
    const TrackingLens *lens = &rig->sensors.lens;
    TrackingCamera camera;
    if (!tracking_camera_of_pair(path, &camera, error)) {
        return false;
    }
    if (camera.lens.width != lens->width || camera.lens.height != lens->height) {
        return FAIL(error,
                    "%s: its second camera has %ux%u pixels, but the tracking camera %ux%u; the scanner's "
                    "camera comes first",
                    path, camera.lens.width, camera.lens.height, lens->width, lens->height);
    }
    *rig = tracking_camera_rig(&camera, &rig->sensors);
    return true;
}

bool kalibr_import(const KalibrFiles *files, HandheldRig *rig, Warnings *warnings, Error *error) {
    Bytes text;
    if (!file_read(files->chain, MAX_DOCUMENT_BYTES, &text, error)) {
        return false;
    }
    const uint32_t scanner_camera = files->pair ? files->tracking_camera : files->scanner_camera;
    const bool parsed = kalibr_parse_chain(text, files->tracking_camera, scanner_camera, rig, error);
    free(text.data);
    return (parsed || FAIL_IN(error, "%s", files->chain)) &&
           imu_noise_read(files->imu, &rig->sensors.imu_noise, warnings, error) &&
           (!files->pair || join_pair(files->pair, rig, error));
}
