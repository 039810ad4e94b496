/* A record of a crash, for whoever mends it. */
#pragma once

#define CRASH_FOLDER_NAME "crashes"

enum {
    MAX_CRASH_DUMPS = 5
};

/* On Windows, a crash of any thread from now on leaves a minidump in the folder "crashes" of `home`, where
 * the oldest make room, and a line in the log. Linux leaves core dumps to the system. Call it once. */
void crash_dump_arm(const char *home);
