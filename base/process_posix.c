#include "base/process.h"

#include <errno.h>
#include <libdeflate.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

uint32_t process_realm(void) {
    char computer[256] = {0};
    gethostname(computer, sizeof computer - 1);
    struct stat ids;
    const uint32_t container = stat("/proc/self/ns/pid", &ids) == 0 ? (uint32_t)ids.st_ino : 0;
    return libdeflate_crc32(container, computer, strlen(computer));
}

bool process_has_ended(unsigned id) {
    return (pid_t)id > 0 && kill((pid_t)id, 0) != 0 && errno == ESRCH;
}
