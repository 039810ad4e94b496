#include "vio/estimator/imu_log.h"

static const int64_t LONGEST_STEP_NS = 20000000;
static const int64_t REACH_NS = 100000000; /* A reading says nothing about instants farther away. */

/* How a hand or a drone changes its motion: the first and second derivatives of a signal, and its range. */
typedef struct {
    double slope, curvature, range;
} Liveliness;

static const Liveliness GYRO_LIVELINESS = {3.0, 10.0, 1.5};
static const Liveliness ACCEL_LIVELINESS = {15.0, 50.0, 5.0};

static const ImuSample *sample_at(const ImuLog *log, uint64_t index) {
    return &log->samples[index % IMU_LOG_SAMPLES];
}

static uint64_t oldest_index(const ImuLog *log) {
    return log->count - MIN(log->count, (uint64_t)IMU_LOG_SAMPLES);
}

/* The count, if there is none. */
static uint64_t first_after(const ImuLog *log, int64_t time_ns) {
    uint64_t low = oldest_index(log);
    uint64_t high = log->count;
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        if (sample_at(log, middle)->time_ns > time_ns) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

void imu_log_add(ImuLog *log, const ImuSample *sample) {
    if (sample->time_ns > imu_log_newest_ns(log) &&
        isfinite(vec3d_length(sample->gyro_rad_s) + vec3d_length(sample->accel_m_s2))) {
        log->samples[log->count++ % IMU_LOG_SAMPLES] = *sample;
    }
}

int64_t imu_log_newest_ns(const ImuLog *log) {
    return log->count ? sample_at(log, log->count - 1)->time_ns : INT64_MIN;
}

bool imu_log_covers(const ImuLog *log, int64_t time_ns) {
    const uint64_t next = first_after(log, time_ns - REACH_NS);
    return next < log->count && sample_at(log, next)->time_ns < time_ns + REACH_NS;
}

/* The density of the white noise that would err as much over `span_s`, squared. */
static double doubt(const Liveliness *signal, double span_s, bool is_between_samples) {
    const double error = is_between_samples ? signal->curvature * span_s * span_s : signal->slope * span_s;
    const double bounded = MIN(error, signal->range);
    return bounded * bounded * MIN(span_s, 0.5);
}

static Vec3d blend(Vec3d from, Vec3d to, double fraction) {
    return vec3d_add(from, vec3d_scale(vec3d_sub(to, from), fraction));
}

ImuStep imu_log_step(const ImuLog *log, int64_t start_ns, int64_t limit_ns, Vec3d idle_gyro) {
    const uint64_t next = first_after(log, start_ns);
    const ImuSample *before = sample_at(log, next > oldest_index(log) ? next - 1 : next);
    const ImuSample *after = sample_at(log, next < log->count ? next : next - 1);
    ImuStep step = {.end_ns = MIN(limit_ns, start_ns + LONGEST_STEP_NS)};
    if (next < log->count) {
        step.end_ns = MIN(step.end_ns, after->time_ns);
    }
    const int64_t middle_ns = start_ns + (step.end_ns - start_ns) / 2;
    const bool is_between = before != after;
    const double since_s = seconds_between(before->time_ns, middle_ns);
    const double span_s = is_between ? seconds_between(before->time_ns, after->time_ns) : fabs(since_s);
    const double fraction = is_between ? since_s / span_s : 0.0;
    const bool is_idle = span_s > (is_between ? 4e-9 : 1e-9) * (double)REACH_NS;
    step.gyro = is_idle ? idle_gyro : blend(before->gyro_rad_s, after->gyro_rad_s, fraction);
    step.accel = blend(before->accel_m_s2, after->accel_m_s2, fraction);
    step.gyro_doubt = doubt(&GYRO_LIVELINESS, span_s, is_between);
    step.accel_doubt = doubt(&ACCEL_LIVELINESS, span_s, is_between);
    return step;
}

Mat3d imu_log_turn(const ImuLog *log, int64_t earlier_ns, int64_t later_ns, Vec3d gyro_bias) {
    Mat3d turn = mat3d_identity();
    if (log->count == 0) {
        return turn;
    }
    /* Beyond these the gyro is idle. */
    int64_t time_ns = MAX(earlier_ns, sample_at(log, oldest_index(log))->time_ns - REACH_NS);
    later_ns = MIN(later_ns, imu_log_newest_ns(log) + REACH_NS);
    for (int steps = 0; time_ns < later_ns && steps < 2 * IMU_LOG_SAMPLES; steps++) {
        const ImuStep step = imu_log_step(log, time_ns, later_ns, gyro_bias);
        const double dt = seconds_between(time_ns, step.end_ns);
        turn = mat3d_multiply(turn, mat3d_rotation(vec3d_scale(vec3d_sub(step.gyro, gyro_bias), dt)));
        time_ns = step.end_ns;
    }
    return turn;
}
