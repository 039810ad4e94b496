#include "base/number.h"
#include "vio/recording/sensor_file.h"

/* With a decimal point before any exponent, without which PyYAML reads a text. */
static void put_number(FILE *stream, double value) {
    char text[NUMBER_CAPACITY];
    *number_format_double(text, value) = '\0';
    const int digits = (int)strcspn(text, "eE");
    fprintf(stream, "%.*s%s%s", digits, text, strchr(text, '.') ? "" : ".0", text + digits);
}

static void put_field(FILE *stream, const char *key, double value) {
    fprintf(stream, "%s: ", key);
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

static void put_head(FILE *stream, const char *type, Pose body_from_sensor, double rate_hz) {
    const Vec3d t = body_from_sensor.translation;
    const double shifts[] = {t.x, t.y, t.z};
    fprintf(stream, "sensor_type: %s\nT_BS:\n  cols: 4\n  rows: 4\n", type);
    for (int i = 0; i < 3; i++) {
        const Vec3d row = body_from_sensor.rotation.rows[i];
        put_numbers(stream, i == 0 ? "  data: [" : "         ",
                    (const double[]){row.x, row.y, row.z, shifts[i]}, 4, ",\n");
    }
    fputs("         0.0, 0.0, 0.0, 1.0]\n", stream);
    put_field(stream, "rate_hz", rate_hz);
}

static bool write_camera(const char *path, const SensorRig *rig, double rate_hz, Error *error) {
    Output output;
    if (!output_open(&output, path, error)) {
        return false;
    }
    const TrackingLens *lens = &rig->lens;
    const bool is_equidistant = lens->distortion == DISTORTION_EQUIDISTANT;
    put_head(output.stream, "camera", rig->imu_from_camera, rate_hz);
    fprintf(output.stream, "resolution: [%u, %u]\ncamera_model: pinhole\n", lens->width, lens->height);
    put_numbers(output.stream, "intrinsics: [", (const double[]){lens->fx, lens->fy, lens->cx, lens->cy}, 4,
                "]\n");
    fprintf(output.stream, "distortion_model: %s\n", is_equidistant ? "equidistant" : "radial-tangential");
    put_numbers(output.stream, "distortion_coefficients: [", lens->terms,
                is_equidistant || lens->terms[4] == 0.0 ? 4 : 5, "]\n");
    if (rig->time_offset_s != 0.0) {
        put_field(output.stream, "timeshift_cam_imu", rig->time_offset_s);
    }
    return output_close(&output, true, error);
}

static bool write_imu(const char *path, const ImuNoise *noise, double rate_hz, Error *error) {
    Output output;
    if (!output_open(&output, path, error)) {
        return false;
    }
    put_head(output.stream, "imu", (Pose){.rotation = mat3d_identity()}, rate_hz);
    put_field(output.stream, "gyroscope_noise_density", noise->gyro_noise);
    put_field(output.stream, "gyroscope_random_walk", noise->gyro_walk);
    put_field(output.stream, "accelerometer_noise_density", noise->accel_noise);
    put_field(output.stream, "accelerometer_random_walk", noise->accel_walk);
    return output_close(&output, true, error);
}

bool sensor_files_write(const char *camera_path, const char *imu_path, const SensorRig *rig,
                        double frame_rate_hz, double imu_rate_hz, Error *error) {
    return write_camera(camera_path, rig, frame_rate_hz, error) &&
           write_imu(imu_path, &rig->imu_noise, imu_rate_hz, error);
}
