#include "base/number.h"
#include "vio/recording/sensor_fields.h"
#include "vio/recording/sensor_file.h"

/* With a decimal point before any exponent, without which PyYAML reads a text. */
static void put_number(FILE *stream, double value) {
    char text[NUMBER_CAPACITY];
    *number_format_double(text, value) = '\0';
    const int digits = (int)strcspn(text, "eE");
    fprintf(stream, "%.*s%s%s", digits, text, strchr(text, '.') ? "" : ".0", text + digits);
}

void sensor_put_field(FILE *stream, const char *indent, const char *key, double value) {
    fprintf(stream, "%s%s: ", indent, key);
    put_number(stream, value);
    fputc('\n', stream);
}

static void put_numbers(FILE *stream, const char *before, const double *values, int count,
                        const char *after) {
    fputs(before, stream);
    for (int i = 0; i < count; i++) {
        put_number(stream, values[i]);
        fputs(i + 1 < count ? ", " : after, stream);
    }
}

static void put_row(FILE *stream, const char *before, Pose pose, int index, const char *after) {
    const Vec3d row = pose.rotation.rows[index];
    const double shifts[] = {pose.translation.x, pose.translation.y, pose.translation.z};
    put_numbers(stream, before, (const double[]){row.x, row.y, row.z, shifts[index]}, 4, after);
}

void sensor_put_mounting(FILE *stream, const char *key, Pose pose) {
    fprintf(stream, "%s:\n", key);
    for (int i = 0; i < 3; i++) {
        put_row(stream, "  - [", pose, i, "]\n");
    }
    fputs("  - [0.0, 0.0, 0.0, 1.0]\n", stream);
}

void sensor_put_lens(FILE *stream, const char *indent, const TrackingLens *lens) {
    const bool is_equidistant = lens->distortion == DISTORTION_EQUIDISTANT;
    fprintf(stream, "%sresolution: [%u, %u]\n", indent, lens->width, lens->height);
    fprintf(stream, "%scamera_model: pinhole\n%s", indent, indent);
    put_numbers(stream, "intrinsics: [", (const double[]){lens->fx, lens->fy, lens->cx, lens->cy}, 4, "]\n");
    fprintf(stream, "%sdistortion_model: %s\n%s", indent,
            is_equidistant ? "equidistant" : "radial-tangential", indent);
    put_numbers(stream, "distortion_coefficients: [", lens->terms,
                is_equidistant || lens->terms[4] == 0.0 ? 4 : 5, "]\n");
}

void sensor_put_noise(FILE *stream, const char *indent, const ImuNoise *noise) {
    sensor_put_field(stream, indent, "gyroscope_noise_density", noise->gyro_noise);
    sensor_put_field(stream, indent, "gyroscope_random_walk", noise->gyro_walk);
    sensor_put_field(stream, indent, "accelerometer_noise_density", noise->accel_noise);
    sensor_put_field(stream, indent, "accelerometer_random_walk", noise->accel_walk);
}

static void put_head(FILE *stream, const char *type, Pose body_from_sensor, double rate_hz) {
    fprintf(stream, "sensor_type: %s\nT_BS:\n  cols: 4\n  rows: 4\n", type);
    for (int i = 0; i < 3; i++) {
        put_row(stream, i == 0 ? "  data: [" : "         ", body_from_sensor, i, ",\n");
    }
    fputs("         0.0, 0.0, 0.0, 1.0]\n", stream);
    sensor_put_field(stream, "", "rate_hz", rate_hz);
}

static bool write_camera(const char *path, const SensorRig *rig, double rate_hz, Error *error) {
    Output output;
    if (!output_open(&output, path, error)) {
        return false;
    }
    put_head(output.stream, "camera", rig->imu_from_camera, rate_hz);
    sensor_put_lens(output.stream, "", &rig->lens);
    if (rig->time_offset_s != 0.0) {
        sensor_put_field(output.stream, "", "timeshift_cam_imu", rig->time_offset_s);
    }
    return output_close(&output, true, error);
}

static bool write_imu(const char *path, const ImuNoise *noise, double rate_hz, Error *error) {
    Output output;
    if (!output_open(&output, path, error)) {
        return false;
    }
    put_head(output.stream, "imu", (Pose){.rotation = mat3d_identity()}, rate_hz);
    sensor_put_noise(output.stream, "", noise);
    return output_close(&output, true, error);
}

bool sensor_files_write(const char *camera_path, const char *imu_path, const SensorRig *rig,
                        double frame_rate_hz, double imu_rate_hz, Error *error) {
    return write_camera(camera_path, rig, frame_rate_hz, error) &&
           write_imu(imu_path, &rig->imu_noise, imu_rate_hz, error);
}
