#include "vio/recording/imu_file.h"

#include "base/words.h"

// clang-format off
static const char *const NAMES[] = {
    "w_RS_S_x", "w_RS_S_y", "w_RS_S_z", "a_RS_S_x", "a_RS_S_y", "a_RS_S_z",
    "omega_x", "omega_y", "omega_z", "alpha_x", "alpha_y", "alpha_z",
    "gyro_x", "gyro_y", "gyro_z", "accel_x", "accel_y", "accel_z",
    "gyr_x", "gyr_y", "gyr_z", "acc_x", "acc_y", "acc_z",
    "w_x", "w_y", "w_z", "a_x", "a_y", "a_z",
    "wx", "wy", "wz", "ax", "ay", "az",
    "gx", "gy", "gz", "accelerometer_x", "accelerometer_y", "accelerometer_z",
    "angular_velocity_x", "angular_velocity_y", "angular_velocity_z",
    "linear_acceleration_x", "linear_acceleration_y", "linear_acceleration_z",
    NULL,
};
// clang-format on

/* From 20 to 12,500 samples a second. */
static const RowFormat FORMAT = {"samples", NAMES, 6, 8e4, 5.1e7};

static const double STANDARD_GRAVITY = 9.80665;
static const double RADIANS_PER_DEGREE = PI / 180.0;
/* On average: two turns a second, at which no camera sees anything. */
static const double MAX_MEAN_RATE_RAD_S = 12.0;
/* Past the range of any IMU, in any of the units that are told apart here. */
static const double MAX_READING = 1e6;
static const int64_t SPAN_NS = 2000000000;

/* Turned into one frame by a sound gyro, the specific force averages to gravity over a few seconds, as the
 * velocity is bounded. With rates 57 times too high it tumbles, and averages to far less. */
typedef struct {
    double gyro_scale;
    Mat3d start_from_imu;
    Vec3d sum;
    double length_of_sums; /* Over the spans that have ended. */
} Levelling;

typedef struct {
    double gyro_sum, accel_sum; /* Of magnitudes. */
    double largest;
    int64_t largest_ns;
    Levelling as_radians, as_degrees;
} Evidence;

static void end_span(Levelling *levelling) {
    levelling->length_of_sums += vec3d_length(levelling->sum);
    levelling->sum = vec3d(0, 0, 0);
    levelling->start_from_imu = mat3d_identity();
}

static void level(Levelling *levelling, const ImuSample *sample, double step_s) {
    const Mat3d turn = mat3d_rotation(vec3d_scale(sample->gyro_rad_s, levelling->gyro_scale * step_s));
    levelling->start_from_imu = mat3d_multiply(levelling->start_from_imu, turn);
    levelling->sum = vec3d_add(levelling->sum, mat3d_apply(levelling->start_from_imu, sample->accel_m_s2));
}

static Evidence gather_evidence(ImuFile *file) {
    Evidence evidence = {
        .as_radians = {.gyro_scale = 1.0, .start_from_imu = mat3d_identity()},
        .as_degrees = {.gyro_scale = RADIANS_PER_DEGREE, .start_from_imu = mat3d_identity()}};
    const int64_t period_ns = rows_tally(file->rows)->period_ns;
    const int64_t span = SPAN_NS / period_ns;
    ImuSample sample;
    for (int64_t i = 1; imu_file_next(file, &sample); i++) {
        const double gyro = vec3d_length(sample.gyro_rad_s);
        const double accel = vec3d_length(sample.accel_m_s2);
        evidence.gyro_sum += gyro;
        evidence.accel_sum += accel;
        if (MAX(gyro, accel) > evidence.largest) {
            evidence.largest = MAX(gyro, accel);
            evidence.largest_ns = sample.time_ns;
        }
        level(&evidence.as_radians, &sample, seconds_between(0, period_ns));
        level(&evidence.as_degrees, &sample, seconds_between(0, period_ns));
        if (i % span == 0) {
            end_span(&evidence.as_radians);
            end_span(&evidence.as_degrees);
        }
    }
    end_span(&evidence.as_radians);
    end_span(&evidence.as_degrees);
    return evidence;
}

static bool is_near_gravity(double magnitude) {
    return magnitude > 0.75 * STANDARD_GRAVITY && magnitude < 2.5 * STANDARD_GRAVITY;
}

static bool check_accelerometer(double gyro, double accel, Error *error) {
    if (is_near_gravity(accel)) {
        return true;
    }
    if (fabs(gyro / STANDARD_GRAVITY - 1.0) < 0.15) {
        return FAIL(error, "its first three values look like the accelerometer's; put the gyro's first, or "
                           "head the columns timestamp,ax,ay,az,wx,wy,wz");
    }
    if (accel > 0.85 && accel < 1.3) {
        return FAIL(error,
                    "the accelerometer reads %.2f on average, so it seems to be in g, not m/s^2; multiply it "
                    "by 9.80665, or head its columns as in \"a_x [g]\"",
                    accel);
    }
    return FAIL(error,
                "the accelerometer reads %.3g on average, but must be in m/s^2 and include gravity, 9.81",
                accel);
}

static bool check_units(const Evidence *evidence, const RowTally *tally, Error *error) {
    const double gyro = evidence->gyro_sum / (double)tally->count;
    if (evidence->largest > MAX_READING) {
        return FAIL(error, "the sample stamped %s s reads %.3g, which no IMU measures; remove that row",
                    stamp_in_seconds(evidence->largest_ns).text, evidence->largest);
    }
    if (!check_accelerometer(gyro, evidence->accel_sum / (double)tally->count, error)) {
        return false;
    }
    const bool tumbles = evidence->as_radians.length_of_sums < 0.8 * evidence->as_degrees.length_of_sums &&
                         evidence->as_degrees.length_of_sums > 0.9 * evidence->accel_sum;
    return (gyro <= MAX_MEAN_RATE_RAD_S && !tumbles) ||
           FAIL(error,
                "the gyro reads %.3g on average, far more than the accelerometer turns, so it seems to be in "
                "degrees a second, not rad/s; convert it, or head its columns as in \"w_x [deg/s]\"",
                gyro);
}

bool imu_file_open(ImuFile *file, const char *path, Warnings *warnings, Error *error) {
    *file = (ImuFile){.rows = rows_open(path, &FORMAT, error)};
    if (!file->rows) {
        return false;
    }
    const char *gyro_unit = rows_value_unit(file->rows, 0);
    const char *accel_unit = rows_value_unit(file->rows, 3);
    const bool is_in_degrees = strstr(gyro_unit, "deg") || strstr(gyro_unit, "DEG") ||
                               strstr(gyro_unit, "dps") || strstr(gyro_unit, "\xC2\xB0");
    file->gyro_scale = is_in_degrees ? RADIANS_PER_DEGREE : 1.0;
    file->accel_scale = word_is(accel_unit, "[g]") || word_is(accel_unit, "(g)") ? STANDARD_GRAVITY : 1.0;

    const Evidence evidence = gather_evidence(file);
    file->tally = *rows_tally(file->rows);
    const bool is_sound = rows_judge(file->rows, warnings, error) &&
                          (check_units(&evidence, &file->tally, error) || FAIL_IN(error, "%s", path));
    if (is_sound && evidence.gyro_sum == 0.0) {
        warnings_add(warnings, "%s: the gyro reads exactly 0 throughout, as a real one never does", path);
    }
    rows_rewind(file->rows);
    return is_sound;
}

void imu_file_close(ImuFile *file) {
    rows_close(file->rows);
    file->rows = NULL;
}

bool imu_file_next(ImuFile *file, ImuSample *sample) {
    const Row *row = rows_next(file->rows);
    if (row) {
        const double *values = row->values;
        *sample =
            (ImuSample){row->time_ns, vec3d_scale(vec3d(values[0], values[1], values[2]), file->gyro_scale),
                        vec3d_scale(vec3d(values[3], values[4], values[5]), file->accel_scale)};
    }
    return row != NULL;
}
