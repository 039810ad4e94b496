/* For gmtime_r in MinGW. */
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier)

#include "app/studio/log.h"

#include "app/studio/folders.h"

#include <time.h>

Path default_home(void) {
    const Path given = platform_path_variable("NONIUS_HOME");
    return given.text[0] ? given : platform_state_folder();
}

void log_add(const char *home, Severity severity, const char *text) {
    static const char *const SEVERITIES[] = {"note", "warning", "error"};
    Error ignored;
    if (!home[0] || !folder_create(home, &ignored)) {
        return;
    }
    char stamp[sizeof "2026-01-31T23:59:59Z"] = "";
    const time_t now = time(NULL);
    struct tm utc;
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    char line[2 * MESSAGE_CAPACITY];
    const int length = snprintf(line, sizeof line, "%s %u %s: %.*s\n", stamp, platform_process_id(),
                                SEVERITIES[severity], MESSAGE_CAPACITY, text);
    for (char *next = strchr(line, '\n'); next[1]; next = strchr(next, '\n')) {
        *next = ' ';
    }

    const Path path = path_join(home, LOG_FILE_NAME);
    if (platform_file_status(path.text).size + (uint64_t)length > MAX_LOG_BYTES) {
        platform_rename(path.text, path_join(home, OLD_LOG_FILE_NAME).text);
    }
    /* A viewer on Windows can keep it from being renamed. */
    FILE *file = platform_file_status(path.text).size < 2 * (uint64_t)MAX_LOG_BYTES
                     ? platform_open(path.text, "ab")
                     : NULL;
    if (file) {
        fputs(line, file);
        fclose(file);
    }
}
