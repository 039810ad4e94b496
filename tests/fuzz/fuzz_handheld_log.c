/* Each line is tried as every line of a log. One that is accepted must read back once it is written. */
#include "app/handheld/log.h"
#include "base/reader.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/support/testing.h"

static void read_back(const HandheldSource *source, LogLine *line) {
    const Path path = test_path(LOG_NAME);
    FILE *stream = platform_open(path.text, "wb");
    require(stream != NULL);
    line->event.stamps_ns = line->stamps_ns;
    log_put_head(stream, source);
    log_put_event(stream, &line->event, line->stamp_count);
    fclose(stream);

    Reader reader;
    Error error;
    require_success(reader_open(&reader, path.text, &error), &error);
    for (int i = 0; i < LOG_HEAD_LINES; i++) {
        require_success(log_parse_head(reader_line(&reader), i, &(HandheldSource){0}, &error), &error);
    }
    LogLine again;
    const char *text = reader_line(&reader);
    require_success(log_parse_event(text ? text : "", &again, &error), &error);
    require(again.event.kind == line->event.kind && again.stamp_count == line->stamp_count);
    reader_close(&reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = (char *)copy_input(data, size).data;
    HandheldSource source = {.rig.sensors.lens = {.fx = 1.0, .fy = 1.0}};
    for (const char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) {
        Error error;
        HandheldSource read = {0};
        LogLine parsed;
        log_parse_head(line, 0, &read, &error);
        if (log_parse_head(line, 1, &read, &error)) {
            source = read;
        } else if (log_parse_event(line, &parsed, &error)) {
            read_back(&source, &parsed);
        }
    }
    free(text);
    return 0;
}
