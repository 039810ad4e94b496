#include "vio/serial/imu_stream.h"

#include "base/statistics.h"

static const int64_t TRIAL_NS = 500000000;
static const uint32_t MIN_TRIAL_LINES = 10;
static const double MIN_RATE_HZ = 45.0;
static const int64_t WRAP_US = INT64_C(1) << 32;
/* A stamp within so many periods of the last is believed at once. */
static const double MAX_STEP = 4.5;
/* A longer step is a pause if the host saw about as much time pass, and otherwise a restart. */
static const double MAX_PAUSE_MISMATCH_S = 0.5;

/* Nobody starts while turning the scanner this fast, but a gyro in degrees reads it in a calm hand. */
static const double MAX_STARTING_RATE_RAD_S = 4.0;
/* 2000 degrees a second and 16 g, on all three axes: the range of common IMUs. */
static const double MAX_RATE_RAD_S = 60.0;
static const double MAX_FORCE_M_S2 = 275.0;
static const uint32_t MAX_WILD_LINES = 10;

static int64_t step_us(int64_t from_us, int64_t to_us) {
    const bool has_wrapped = from_us < WRAP_US && from_us - to_us > WRAP_US / 2;
    return to_us - from_us + (has_wrapped ? WRAP_US : 0);
}

static bool is_like_gravity(double value) {
    return value > 7.0 && value < 13.0;
}

static bool refuse_gyro(double rate, Error *error) {
    return FAIL(error, "its gyro reads %.3g, so it seems to give degrees a second or raw counts; send rad/s",
                rate);
}

static bool check_readings(double rate, double force, Error *error) {
    if (is_like_gravity(force)) {
        return rate <= MAX_STARTING_RATE_RAD_S || refuse_gyro(rate, error);
    }
    if (is_like_gravity(rate)) {
        return FAIL(
            error,
            "gravity shows in its first three readings; send the gyro's first, then the accelerometer's");
    }
    return FAIL(error,
                "its accelerometer reads %.3g where 9.81 is due, so it seems to %s; send m/s^2, with gravity",
                force,
                is_like_gravity(9.81 * force) ? "give g"
                : force < 1.0                 ? "leave gravity out"
                                              : "give mg or raw counts");
}

static bool judge_trial(ImuStream *stream, int64_t arrival_ns, Error *error) {
    const uint32_t count = MIN(stream->trial_count, (uint32_t)TRIAL_LINES);
    const double period_us = quantile(stream->steps_us + 1, count - 1, 0.5);
    const double pace =
        1e3 * period_us * (stream->trial_count - 1) / (double)(arrival_ns - stream->trial_start_ns);
    /* Loosely, as a busy host may get a backlog at once, and lines may be lost. */
    if (!(pace > 0.05 && pace < 50.0)) {
        return FAIL(error,
                    "its stamps advance by %.3g in a second, so they seem to be in %s; send microseconds",
                    1e6 * pace, pace > 1.0 ? "nanoseconds" : "milliseconds, or a count");
    }
    if (1e6 / period_us < MIN_RATE_HZ) {
        return FAIL(error,
                    "it sends %.0f samples a second, but tracking needs 50, and 200 are better; raise its "
                    "rate, and the baud rate with it",
                    1e6 / period_us);
    }
    if (!check_readings(quantile(stream->rates, count, 0.5), quantile(stream->forces, count, 0.5), error)) {
        return false;
    }
    stream->tally.rate_hz = 1e6 / period_us;
    return true;
}

static void advance(ImuStream *stream, const ImuLine *line, int64_t step, int64_t arrival_ns) {
    stream->device_ns += 1000 * step;
    stream->last_us = line->time_us;
    stream->last_arrival_ns = arrival_ns;
    stream->stray_us = -1;
}

static bool put_on_trial(ImuStream *stream, const ImuLine *line, int64_t arrival_ns, Error *error) {
    const uint32_t index = stream->trial_count++;
    const int64_t step = index > 0 ? step_us(stream->last_us, line->time_us) : 0;
    stream->trial_start_ns = index > 0 ? stream->trial_start_ns : arrival_ns;
    if (index < TRIAL_LINES) {
        stream->steps_us[index] = (double)step;
        stream->rates[index] = vec3d_length(line->gyro_rad_s);
        stream->forces[index] = vec3d_length(line->accel_m_s2);
    }
    /* A step that is out of the question does not count, and so starts the clock's map anew. */
    advance(stream, line, step > 0 && (double)step < 1e6 * MAX_STEP / MIN_RATE_HZ ? step : 0, arrival_ns);
    clock_map_add(&stream->clock, stream->device_ns, arrival_ns);
    return arrival_ns - stream->trial_start_ns < TRIAL_NS || stream->trial_count < MIN_TRIAL_LINES ||
           judge_trial(stream, arrival_ns, error);
}

/* A stamp that is out of step is damage, unless the next line goes on from it. */
static bool follow_stamp(ImuStream *stream, const ImuLine *line, int64_t arrival_ns) {
    const double period_us = 1e6 / stream->tally.rate_hz;
    const int64_t reach_us = (int64_t)(MAX_STEP * period_us);
    int64_t step = step_us(stream->last_us, line->time_us);
    if (step <= 0 && step > -reach_us) {
        return false;
    }
    if (step <= 0 || step > reach_us) {
        const int64_t since_stray = stream->stray_us < 0 ? 0 : step_us(stream->stray_us, line->time_us);
        stream->stray_us = line->time_us;
        if (since_stray <= 0 || since_stray > reach_us) {
            return false;
        }
        const int64_t waited_us = (arrival_ns - stream->last_arrival_ns) / 1000;
        if (step <= 0 || 1e-6 * fabs((double)(step - waited_us)) > MAX_PAUSE_MISMATCH_S) {
            stream->tally.restarts++;
            stream->clock.mark_count = 0;
            step = waited_us;
        }
        stream->tally.damaged--; /* The stray line was sound after all. */
    }
    stream->tally.missing += (uint64_t)MAX(round((double)step / period_us) - 1.0, 0.0);
    advance(stream, line, step, arrival_ns);
    return true;
}

static bool parse(ImuStream *stream, const char *text, ImuLine *line) {
    const ImuLineKind kind = imu_line_parse(text, line);
    if (kind == LINE_SAMPLE && (line->has_checksum || !stream->has_checksums)) {
        stream->has_checksums = line->has_checksum;
        return true;
    }
    stream->tally.remarks += kind == LINE_REMARK;
    stream->tally.damaged += kind != LINE_REMARK;
    stream->garbled += kind == LINE_GARBLED;
    if (kind != LINE_GARBLED) {
        snprintf(stream->stranger, sizeof stream->stranger, "%s", text);
    }
    return false;
}

ImuOutcome imu_stream_put(ImuStream *stream, const char *text, int64_t arrival_ns, ImuSample *sample,
                          Error *error) {
    ImuLine line;
    if (!parse(stream, text, &line)) {
        return IMU_NOTHING;
    }
    if (stream->tally.rate_hz == 0.0) {
        return put_on_trial(stream, &line, arrival_ns, error) ? IMU_NOTHING : IMU_FAILED;
    }
    const double rate = vec3d_length(line.gyro_rad_s);
    stream->wild_lines = rate > MAX_RATE_RAD_S ? stream->wild_lines + 1 : 0;
    if (stream->wild_lines >= MAX_WILD_LINES) {
        refuse_gyro(rate, error);
        return IMU_FAILED;
    }
    if (stream->wild_lines > 0 || vec3d_length(line.accel_m_s2) > MAX_FORCE_M_S2 ||
        !follow_stamp(stream, &line, arrival_ns)) {
        stream->tally.damaged++;
        return IMU_NOTHING;
    }
    stream->tally.samples++;
    stream->stranger[0] = '\0';
    *sample = (ImuSample){clock_map_stamp(&stream->clock, stream->device_ns, arrival_ns), line.gyro_rad_s,
                          line.accel_m_s2};
    return IMU_SAMPLE;
}

void imu_stream_explain_silence(const ImuStream *stream, double seconds, uint32_t baud, Error *error) {
    const ImuTally *tally = &stream->tally;
    const char *said = stream->stranger;
    if (tally->samples > 0) {
        error_set(error, ERROR_FAILED, "it has sent no sample for %g s%s%s%s", seconds,
                  said[0] ? "; its last line was \"" : "; check its cable and its power", said,
                  said[0] ? "\"" : "");
    } else if (stream->trial_count > 0) {
        error_set(error, ERROR_FAILED,
                  "only %u samples came in %g s, and %llu damaged lines; tracking needs 50 a second",
                  stream->trial_count, seconds, (unsigned long long)tally->damaged);
    } else if (stream->garbled > 0 && 4 * stream->garbled >= tally->damaged + tally->remarks) {
        error_set(error, ERROR_FAILED, "what it sends is not text, so its baud rate is probably not %u",
                  baud);
    } else if (said[0]) {
        error_set(error, ERROR_FAILED,
                  "it sends \"%s\", but a sample is MICROS,GX,GY,GZ,AX,AY,AZ: a whole number, "
                  "six with decimal points, and perhaps a checksum",
                  said);
    } else {
        error_set(error, ERROR_FAILED,
                  "no line came within %g s; check that this is the IMU's port, that its program "
                  "runs, and that its baud rate is %u",
                  seconds, baud);
    }
}
