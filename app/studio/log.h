/* Studio's log: studio.log in its home folder. A full one becomes studio.old.log, in place of the one before.
 * Any thread, and several Studios, may write. A log that cannot be written stops nothing. */
#pragma once

#include "app/studio/state.h"

#define LOG_FILE_NAME "studio.log"
#define OLD_LOG_FILE_NAME "studio.old.log"

enum {
    MAX_LOG_BYTES = 1 << 20
};

/* The variable NONIUS_HOME, or else the folder in the user's profile. Empty if there is neither. */
Path default_home(void);

/* Adds a line, with the time in UTC and the process's number. */
void log_add(const char *home, Severity severity, const char *text);
