#include "base/serial/wire.h"

/* Linux's termios2 takes any rate, such as the 250000 of 3D printers' boards. */
#include <asm/termbits.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const char *open_failure(int code) {
    switch (code) {
    case ENOENT:
        return WIRE_IS_MISSING;
    case EBUSY:
        return WIRE_IS_BUSY;
    case EACCES:
        return "you may not use the port; join its group, which is usually dialout";
    default:
        return strerror(code);
    }
}

static bool configure(int file, uint32_t baud, Error *error) {
    struct termios2 mode;
    if (ioctl(file, TCGETS2, &mode) != 0) {
        return FAIL(error, WIRE_IS_NO_PORT);
    }
    if (flock(file, LOCK_EX | LOCK_NB) != 0) {
        return FAIL(error, WIRE_IS_BUSY);
    }
    mode = (struct termios2){
        .c_cflag = CS8 | CREAD | CLOCAL | BOTHER, .c_ispeed = baud, .c_ospeed = baud, .c_cc[VMIN] = 1};
    return ioctl(file, TCSETSF2, &mode) == 0 || FAIL(error, "the port cannot run at %u baud", baud);
}

bool wire_open(const char *name, uint32_t baud, Wire *wire, Error *error) {
    const int file = open(name, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) {
        return FAIL(error, "%s", open_failure(errno));
    }
    if (!configure(file, baud, error)) {
        close(file);
        return false;
    }
    *wire = file;
    return true;
}

void wire_close(Wire wire) {
    close((int)wire);
}

static bool becomes_ready(Wire wire, short event, int timeout_ms) {
    struct pollfd watch = {.fd = (int)wire, .events = event};
    return poll(&watch, 1, timeout_ms) > 0;
}

bool wire_write(Wire wire, const char *bytes, size_t count, Error *error) {
    for (size_t done = 0; done < count;) {
        const ssize_t written = becomes_ready(wire, POLLOUT, WIRE_WRITE_TIMEOUT_MS)
                                    ? write((int)wire, bytes + done, count - done)
                                    : -1;
        if (written <= 0) {
            return FAIL(error, WIRE_IS_GONE);
        }
        done += (size_t)written;
    }
    return true;
}

bool wire_read(Wire wire, int timeout_ms, char *bytes, size_t capacity, size_t *count, Error *error) {
    *count = 0;
    if (!becomes_ready(wire, POLLIN, timeout_ms)) {
        return true;
    }
    const ssize_t got = read((int)wire, bytes, capacity);
    *count = got > 0 ? (size_t)got : 0;
    return got > 0 || (got < 0 && errno == EAGAIN) || FAIL(error, WIRE_IS_GONE);
}
