#include "base/document/fields.h"
#include "base/image.h"
#include "base/words.h"
#include "vio/recording/plausible.h"
#include "vio/recording/sensor_fields.h"
#include "vio/recording/sensor_file.h"

#include <stdlib.h>

/* A list of `least` to `most` numbers. Returns their count, or 0. */
static int read_numbers(const Node *list, int least, int most, double *values, Error *error) {
    int count = 0;
    for (const Node *item = list->first; item; item = item->next, count++) {
        if (count < most && !node_number(item, &values[count])) {
            return FAIL(error, "line %u: \"%.40s\" is no number", item->line, item->text);
        }
    }
    if (list->kind == NODE_LIST && count >= least && count <= most) {
        return count;
    }
    return FAIL(error, "line %u: %s must be a list of %d numbers, with decimal points; it has %d", list->line,
                list->key[0] ? list->key : "a row", least, count);
}

static bool read_list(const Node *map, const char *key, int count, double *values, Error *error) {
    return field_require(map, "a camera", key, error) &&
           read_numbers(node_find(map, key), count, count, values, error);
}

bool sensor_read_mounting(const Node *node, Pose *pose, Error *error) {
    const Node *list = node_find(node, "data") ? node_find(node, "data") : node;
    double matrix[16] = {0};
    if (list->first && list->first->kind == NODE_LIST) {
        int count = 0;
        for (const Node *row = list->first; row; row = row->next, count++) {
            if (count < 4 && !read_numbers(row, 4, 4, &matrix[4 * count], error)) {
                return false;
            }
        }
        if (count != 4) {
            return FAIL(error, "line %u: %s must have 4 rows, not %d", node->line, node->key, count);
        }
    } else if (!read_numbers(list, 16, 16, matrix, error)) {
        return false;
    }
    return mounting_from_matrix(matrix, pose, error) || FAIL_IN(error, "line %u: %s", node->line, node->key);
}

static bool read_distortion(const Node *map, TrackingLens *lens, Error *error) {
    static const char *const MODELS[] = {"radial-tangential", "radtan", "plumb_bob", "radial_tangential",
                                         "equidistant",       "equi",   "fisheye",   "none"};
    const size_t first_equidistant = 4;
    const size_t none = 7;
    if (!field_require(map, "a camera", "distortion_model", error)) {
        return false;
    }
    const Node *model = node_find(map, "distortion_model");
    size_t index = 0;
    while (index < COUNT_OF(MODELS) && !word_is(model->text, MODELS[index])) {
        index++;
    }
    if (index == COUNT_OF(MODELS)) {
        return FAIL(error,
                    "line %u: the distortion model \"%.40s\" is not supported; calibrate the lens as "
                    "radial-tangential or equidistant",
                    model->line, model->text);
    }
    if (index == none) {
        return true;
    }
    lens->distortion = index < first_equidistant ? DISTORTION_RADIAL_TANGENTIAL : DISTORTION_EQUIDISTANT;
    const char *key = node_find(map, "distortion_coeffs") ? "distortion_coeffs" : "distortion_coefficients";
    return field_require(map, "a camera", key, error) &&
           (read_numbers(node_find(map, key), 4, index < first_equidistant ? 5 : 4, lens->terms, error) ||
            FAIL_IN(error, "for the distortion model %s", MODELS[index]));
}

bool sensor_read_lens(const Node *map, TrackingLens *lens, Error *error) {
    const Node *model = node_find(map, "camera_model");
    if (model && !word_is(model->text, "pinhole")) {
        return FAIL(error,
                    "line %u: the camera model \"%.40s\" is not supported; calibrate the lens as pinhole, "
                    "with radial-tangential or equidistant distortion",
                    model->line, model->text);
    }
    double size[2] = {0};
    double intrinsics[4] = {0};
    if (!read_list(map, "resolution", 2, size, error) ||
        !read_list(map, "intrinsics", 4, intrinsics, error)) {
        return false;
    }
    for (int i = 0; i < 2; i++) {
        if (size[i] != floor(size[i]) || size[i] < 1 || size[i] > MAX_IMAGE_SIDE) {
            return FAIL(error, "line %u: the resolution must be a width and a height from 1 to %d pixels",
                        node_find(map, "resolution")->line, MAX_IMAGE_SIDE);
        }
    }
    *lens = (TrackingLens){.width = (uint32_t)size[0],
                           .height = (uint32_t)size[1],
                           .fx = intrinsics[0],
                           .fy = intrinsics[1],
                           .cx = intrinsics[2],
                           .cy = intrinsics[3]};
    return read_distortion(map, lens, error) && lens_is_plausible(lens, error);
}

bool sensor_read_camera(const Node *map, Pose body_from_imu, SensorRig *rig, Error *error) {
    const Node *in_body = node_find(map, "T_BS");
    const Node *from_imu = node_find(map, "T_cam_imu");
    const Node *mounting = in_body ? in_body : from_imu ? from_imu : node_find(map, "T_imu_cam");
    Pose pose;
    rig->time_offset_s = 0.0;
    if (!sensor_read_lens(map, &rig->lens, error) ||
        !field_number(map, "timeshift_cam_imu", &rig->time_offset_s, error)) {
        return false;
    }
    if (!mounting) {
        return FAIL(error,
                    "it does not say where the camera is on the IMU: it needs T_BS, or the T_cam_imu of "
                    "Kalibr's camchain-imucam file");
    }
    if (!sensor_read_mounting(mounting, &pose, error)) {
        return false;
    }
    rig->imu_from_camera = in_body    ? pose_multiply(pose_inverse(body_from_imu), pose)
                           : from_imu ? pose_inverse(pose)
                                      : pose;
    return fabs(rig->time_offset_s) <= MAX_TIME_OFFSET_S ||
           FAIL(error, "timeshift_cam_imu is %g, but must be in seconds, and within %g", rig->time_offset_s,
                MAX_TIME_OFFSET_S);
}

bool sensor_read_noise(const Node *map, ImuNoise *noise, Error *error) {
    /* From navigation-grade sensors to a toy's figures, inflated tenfold as is customary. */
    const struct {
        const char *key, *unit;
        double least, most;
        double *value;
    } densities[] = {
        {"gyroscope_noise_density", "rad/s/sqrt(Hz)", 1e-7, 0.1, &noise->gyro_noise},
        {"gyroscope_random_walk", "rad/s^2/sqrt(Hz)", 1e-10, 0.05, &noise->gyro_walk},
        {"accelerometer_noise_density", "m/s^2/sqrt(Hz)", 1e-6, 1.0, &noise->accel_noise},
        {"accelerometer_random_walk", "m/s^3/sqrt(Hz)", 1e-8, 0.5, &noise->accel_walk},
    };
    for (size_t i = 0; i < COUNT_OF(densities); i++) {
        const char *key = densities[i].key;
        double *value = densities[i].value;
        if (!field_require(map, "an IMU", key, error) || !field_number(map, key, value, error)) {
            return false;
        }
        if (*value < densities[i].least || *value > densities[i].most) {
            return FAIL(error, "line %u: %s is %g, but that of a real IMU is from %g to %g %s",
                        node_find(map, key)->line, key, *value, densities[i].least, densities[i].most,
                        densities[i].unit);
        }
    }
    return true;
}

static bool read_imu(const Node *map, ImuNoise *noise, Pose *body_from_imu, Error *error) {
    const Node *mounting = node_find(map, "T_BS");
    *body_from_imu = (Pose){.rotation = mat3d_identity()};
    return sensor_read_noise(map, noise, error) &&
           (!mounting || sensor_read_mounting(mounting, body_from_imu, error));
}

/* The whole file, or in Kalibr's the section of the first sensor. Other programs' keys are welcome in it. */
static const Node *find_sensor(Bytes text, const char *section, Document *document, Error *error) {
    if (!document_parse_yaml(text, document, error)) {
        return NULL;
    }
    const Node *map = document->root;
    map = map && node_find(map, section) ? node_find(map, section) : map;
    if (!map || map->kind != NODE_MAP) {
        error_set(error, ERROR_FAILED, "it has no `key: value` pairs");
        return NULL;
    }
    /* Real files have a few dozen keys; the bound keeps the search short in any other. */
    int budget = 256;
    for (const Node *field = map->first; field && budget-- > 0; field = field->next) {
        if (node_find(map, field->key) != field) {
            error_set(error, ERROR_FAILED, "line %u: \"%.40s\" is given twice; remove one", field->line,
                      field->key);
            return NULL;
        }
    }
    return map;
}

bool sensor_parse_imu(Bytes text, ImuNoise *noise, Pose *body_from_imu, Error *error) {
    Document document = {0};
    const Node *map = find_sensor(text, "imu0", &document, error);
    const bool read = map && read_imu(map, noise, body_from_imu, error);
    document_free(&document);
    return read;
}

bool sensor_parse_camera(Bytes text, Pose body_from_imu, SensorRig *rig, Error *error) {
    Document document = {0};
    const Node *map = find_sensor(text, "cam0", &document, error);
    const bool read = map && sensor_read_camera(map, body_from_imu, rig, error);
    document_free(&document);
    return read;
}

bool sensor_files_read(const char *camera_path, const char *imu_path, SensorRig *rig, Pose *body_from_imu,
                       Error *error) {
    Bytes imu = {0};
    Bytes camera = {0};
    Pose mounting;
    const bool read =
        file_read(imu_path, MAX_DOCUMENT_BYTES, &imu, error) &&
        (sensor_parse_imu(imu, &rig->imu_noise, &mounting, error) || FAIL_IN(error, "%s", imu_path)) &&
        file_read(camera_path, MAX_DOCUMENT_BYTES, &camera, error) &&
        (sensor_parse_camera(camera, mounting, rig, error) || FAIL_IN(error, "%s", camera_path));
    if (read && body_from_imu) {
        *body_from_imu = mounting;
    }
    free(imu.data);
    free(camera.data);
    return read;
}
