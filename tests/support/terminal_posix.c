#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier): asks for posix_openpt.

#include "tests/support/terminal.h"

#include "tests/support/testing.h"

#include <fcntl.h>
#include <unistd.h>

Terminal terminal_open(void) {
    const int file = posix_openpt(O_RDWR | O_NOCTTY);
    CHECK(file >= 0 && grantpt(file) == 0 && unlockpt(file) == 0, "no pseudo-terminal");
    return (Terminal){file, path_join("", ptsname(file))};
}

void terminal_send(const Terminal *terminal, const char *text) {
    assert_int_equal(write(terminal->file, text, strlen(text)), strlen(text));
}
