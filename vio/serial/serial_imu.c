#include "vio/serial/serial_imu.h"

#include "base/deadline.h"
#include "base/serial.h"

#include <stdlib.h>

enum {
    QUEUED_SAMPLES = 32768 /* Half a minute at 1 kHz. */
};

static const double POLL_MS = 50.0;
static const double MAX_SILENCE_S = 2.0;
static const double TRIAL_S = 0.5;

struct SerialImu {
    Path name;
    uint32_t baud;
    double timeout_s;
    SerialPort *port; /* The thread's, as are the next two. */
    ImuStream stream;
    double heard_ms;

    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    ImuSample queue[QUEUED_SAMPLES];
    uint64_t filled, taken, overrun;
    ImuTally tally;
    Error failure;
    bool is_closing;
};

static ImuOutcome read_sample(SerialImu *imu, ImuSample *sample, Error *error) {
    const char *line;
    if (!serial_read_line(imu->port, POLL_MS, &line, error)) {
        return IMU_FAILED;
    }
    const double now_ms = platform_clock_ms();
    ImuOutcome outcome =
        line ? imu_stream_put(&imu->stream, line, nanoseconds_of_ms(now_ms), sample, error) : IMU_NOTHING;
    const double limit_s = imu->stream.tally.samples > 0
                               ? MIN(imu->timeout_s, MAX_SILENCE_S)
                               : imu->timeout_s + (imu->stream.trial_count > 0) * TRIAL_S;
    if (outcome == IMU_SAMPLE) {
        imu->heard_ms = now_ms;
    } else if (outcome == IMU_NOTHING && now_ms - imu->heard_ms > 1e3 * limit_s) {
        imu_stream_explain_silence(&imu->stream, limit_s, imu->baud, error);
        outcome = IMU_FAILED;
    }
    if (outcome == IMU_FAILED) {
        error_prefix(error, "%s", imu->name.text);
    }
    return outcome;
}

static void *keep_reading(void *context) {
    SerialImu *imu = context;
    for (bool goes_on = true; goes_on;) {
        ImuSample sample = {0};
        Error error;
        const ImuOutcome outcome = read_sample(imu, &sample, &error);
        pthread_mutex_lock(&imu->lock);
        if (outcome == IMU_SAMPLE) {
            const bool is_full = imu->filled - imu->taken == QUEUED_SAMPLES;
            imu->taken += is_full;
            imu->overrun += is_full;
            imu->queue[imu->filled++ % QUEUED_SAMPLES] = sample;
        } else if (outcome == IMU_FAILED) {
            error_set(&imu->failure, ERROR_FAILED, "the IMU at %s", error.message);
        }
        imu->tally = imu->stream.tally;
        goes_on = outcome != IMU_FAILED && !imu->is_closing;
        pthread_cond_signal(&imu->changed);
        pthread_mutex_unlock(&imu->lock);
    }
    return NULL;
}

static void release(SerialImu *imu) {
    serial_close(imu->port);
    pthread_cond_destroy(&imu->changed);
    pthread_mutex_destroy(&imu->lock);
    free(imu);
}

static bool await_first_sample(SerialImu *imu, Error *error) {
    pthread_mutex_lock(&imu->lock);
    while (imu->filled == 0 && !imu->failure.kind) {
        pthread_cond_wait(&imu->changed, &imu->lock);
    }
    const bool has_come = imu->filled > 0 || FAIL(error, "%s", imu->failure.message);
    pthread_mutex_unlock(&imu->lock);
    return has_come;
}

SerialImu *serial_imu_open(const char *port, uint32_t baud, double timeout_s, Error *error) {
    SerialImu *imu = calloc(1, sizeof *imu);
    if (!imu) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    pthread_mutex_init(&imu->lock, NULL);
    pthread_cond_init(&imu->changed, NULL);
    imu->name = path_join("", port);
    imu->baud = baud;
    imu->timeout_s = timeout_s;
    imu->port = serial_open(port, baud, error);
    imu->heard_ms = platform_clock_ms();
    if (!imu->port || pthread_create(&imu->thread, NULL, keep_reading, imu) != 0) {
        const Error cause = imu->port ? (Error){.message = "its port: no thread can be started"} : *error;
        error_set(error, ERROR_FAILED, "the IMU at %s", cause.message);
        release(imu);
        return NULL;
    }
    if (!await_first_sample(imu, error)) {
        serial_imu_close(imu);
        return NULL;
    }
    return imu;
}

void serial_imu_close(SerialImu *imu) {
    if (imu) {
        pthread_mutex_lock(&imu->lock);
        imu->is_closing = true;
        pthread_mutex_unlock(&imu->lock);
        pthread_join(imu->thread, NULL);
        release(imu);
    }
}

ImuOutcome serial_imu_next(SerialImu *imu, double timeout_ms, ImuSample *sample, Error *error) {
    const struct timespec deadline = time_after(timeout_ms);
    ImuOutcome outcome = IMU_NOTHING;
    pthread_mutex_lock(&imu->lock);
    while (imu->taken == imu->filled && !imu->failure.kind &&
           pthread_cond_timedwait(&imu->changed, &imu->lock, &deadline) == 0) {
    }
    if (imu->taken < imu->filled) {
        *sample = imu->queue[imu->taken++ % QUEUED_SAMPLES];
        outcome = IMU_SAMPLE;
    } else if (imu->failure.kind) {
        *error = imu->failure;
        outcome = IMU_FAILED;
    }
    pthread_mutex_unlock(&imu->lock);
    return outcome;
}

ImuTally serial_imu_tally(SerialImu *imu) {
    pthread_mutex_lock(&imu->lock);
    ImuTally tally = imu->tally;
    tally.missing += imu->overrun;
    pthread_mutex_unlock(&imu->lock);
    return tally;
}
