#include "vio/serial/imu_stream.h"

#include <stdlib.h>

static void put(ImuStream *stream, const char *line, int64_t arrival_ns, int64_t *newest_ns) {
    ImuSample sample;
    if (imu_stream_put(stream, line, arrival_ns, &sample, &(Error){0}) == IMU_SAMPLE) {
        if (sample.time_ns <= *newest_ns) {
            abort();
        }
        *newest_ns = sample.time_ns;
    }
}

/* An input of odd length follows a sound start, so that it gets past the trial. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ImuStream stream = {0};
    int64_t arrival_ns = 0;
    int64_t newest_ns = INT64_MIN;
    char line[512];
    for (int i = 0; size % 2 == 1 && i < 30; i++) {
        snprintf(line, sizeof line, "%d,0,0,0,0,0,9.8", 20000 * i);
        put(&stream, line, arrival_ns += 20000000, &newest_ns);
    }
    for (size_t i = 0, length = 0; i < size; i++) {
        line[length++] = (char)data[i];
        if (data[i] == '\n' || length == sizeof line) {
            line[length - 1] = '\0';
            put(&stream, line, arrival_ns += 1000000 * (int64_t)length, &newest_ns);
            length = 0;
        }
    }
    imu_stream_explain_silence(&stream, 1.0, 9600, &(Error){0});
    return 0;
}
