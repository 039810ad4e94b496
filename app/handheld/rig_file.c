#include "app/handheld/rig_file.h"

#include "base/document/fields.h"
#include "vio/recording/sensor_fields.h"

#include <stdlib.h>

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *const WHAT = "a handheld rig";

HandheldRig handheld_rig_sharing(const SensorRig *sensors) {
    return (HandheldRig){*sensors, pose_inverse(sensors->imu_from_camera), .shares_camera = true,
                         .shot_offset_s = sensors->time_offset_s};
}

static bool read_mounting(const Node *root, const char *key, Pose *pose, Error *error) {
    return field_require(root, WHAT, key, error) && sensor_read_mounting(node_find(root, key), pose, error);
}

static bool read_offset(const Node *root, const char *key, double *offset_s, Error *error) {
    return field_number(root, key, offset_s, error) &&
           (fabs(*offset_s) <= MAX_TIME_OFFSET_S ||
            FAIL(error, "%s is %g, but must be in seconds, and within %g", key, *offset_s,
                 MAX_TIME_OFFSET_S));
}

static bool read_sensors(const Node *root, SensorRig *sensors, Error *error) {
    const Node *camera = node_find(root, "camera");
    const Node *imu = node_find(root, "imu");
    return field_require(root, WHAT, "camera", error) && field_require(root, WHAT, "imu", error) &&
           fields_check(camera, "the camera",
                        KEYS("resolution", "camera_model", "intrinsics", "distortion_model",
                             "distortion_coefficients"),
                        error) &&
           sensor_read_lens(camera, &sensors->lens, error) &&
           fields_check(imu, "the IMU",
                        KEYS("gyroscope_noise_density", "gyroscope_random_walk",
                             "accelerometer_noise_density", "accelerometer_random_walk"),
                        error) &&
           sensor_read_noise(imu, &sensors->imu_noise, error) &&
           read_mounting(root, "imu_from_camera", &sensors->imu_from_camera, error) &&
           read_offset(root, "time_offset_s", &sensors->time_offset_s, error);
}

static bool read_root(const Node *root, HandheldRig *rig, Error *error) {
    if (node_find(root, "cam0")) {
        return FAIL(error, "it is a file of Kalibr's; make a handheld rig of it with `nonius import-kalibr`");
    }
    if (node_find(root, "R") && node_find(root, "T")) {
        return FAIL(error, "it is a scanner's calibration; a handheld rig comes from `nonius calibrate-imu`");
    }
    if (!fields_check(root, WHAT,
                      KEYS("format", "camera", "imu", "imu_from_camera", "time_offset_s", "shares_camera",
                           "scanner_from_imu", "shot_offset_s"),
                      error) ||
        !read_sensors(root, &rig->sensors, error) ||
        !field_flag(root, "shares_camera", &rig->shares_camera, error)) {
        return false;
    }
    if (rig->shares_camera) {
        const Node *extra = node_find(root, "scanner_from_imu");
        extra = extra ? extra : node_find(root, "shot_offset_s");
        *rig = handheld_rig_sharing(&rig->sensors);
        return !extra || FAIL(error, "line %u: with shares_camera, %s follows from the camera's; remove it",
                              extra->line, extra->key);
    }
    rig->shot_offset_s = rig->sensors.time_offset_s;
    return read_mounting(root, "scanner_from_imu", &rig->scanner_from_imu, error) &&
           read_offset(root, "shot_offset_s", &rig->shot_offset_s, error);
}

bool handheld_rig_parse(Bytes text, HandheldRig *rig, Error *error) {
    *rig = (HandheldRig){0};
    Document document = {0};
    const bool parsed = document_parse_yaml(text, &document, error) &&
                        fields_check_document(&document, "handheld rig", HANDHELD_RIG_FORMAT, error) &&
                        read_root(document.root, rig, error);
    document_free(&document);
    return parsed;
}

bool handheld_rig_read(const char *path, HandheldRig *rig, Error *error) {
    Bytes text;
    if (!file_read(path, MAX_DOCUMENT_BYTES, &text, error)) {
        return false;
    }
    const bool parsed = handheld_rig_parse(text, rig, error);
    free(text.data);
    return parsed || FAIL_IN(error, "%s", path);
}

bool handheld_rig_write(const char *path, const HandheldRig *rig, Error *error) {
    Output output;
    if (!output_open(&output, path, error)) {
        return false;
    }
    FILE *stream = output.stream;
    fprintf(stream, "# A handheld scanner's rig, in metres and seconds.\nformat: %d\ncamera:\n",
            HANDHELD_RIG_FORMAT);
    sensor_put_lens(stream, "  ", &rig->sensors.lens);
    fputs("imu:\n", stream);
    sensor_put_noise(stream, "  ", &rig->sensors.imu_noise);
    sensor_put_mounting(stream, "imu_from_camera", rig->sensors.imu_from_camera);
    sensor_put_field(stream, "", "time_offset_s", rig->sensors.time_offset_s);
    fprintf(stream, "shares_camera: %s\n", rig->shares_camera ? "true" : "false");
    if (!rig->shares_camera) {
        sensor_put_mounting(stream, "scanner_from_imu", rig->scanner_from_imu);
        sensor_put_field(stream, "", "shot_offset_s", rig->shot_offset_s);
    }
    return output_close(&output, true, error);
}
