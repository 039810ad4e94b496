#include "app/studio/crash_dump.h"

void crash_dump_arm(const char *home) {
    (void)home;
}
