#include "base/serial.h"

#include "base/platform.h"
#include "base/portable.h"
#include "base/serial/wire.h"

#include <stdlib.h>

struct SerialPort {
    Path name;
    Wire wire;
    char arrived[4096];
    size_t arrived_count, arrived_used;
    char line[SERIAL_LINE_CAPACITY];
    size_t line_length;
};

SerialPort *serial_open(const char *name, uint32_t baud, Error *error) {
    SerialPort *port = calloc(1, sizeof *port);
    if (!port) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    port->name = path_join("", name);
    if (!wire_open(name, baud, &port->wire, error)) {
        error_prefix(error, "%s", name);
        free(port);
        return NULL;
    }
    return port;
}

void serial_close(SerialPort *port) {
    if (port) {
        wire_close(port->wire);
        free(port);
    }
}

bool serial_write_line(SerialPort *port, const char *line, Error *error) {
    return (wire_write(port->wire, line, strlen(line), error) && wire_write(port->wire, "\n", 1, error)) ||
           FAIL_IN(error, "%s", port->name.text);
}

/* Moves what has arrived into the line. True once that is whole. */
static bool complete_line(SerialPort *port) {
    while (port->arrived_used < port->arrived_count) {
        const char byte = port->arrived[port->arrived_used++];
        const bool is_end = byte == '\n' || byte == '\r' || byte == '\0';
        if (!is_end) {
            port->line[port->line_length++] = byte;
        }
        if (is_end ? port->line_length > 0 : port->line_length + 1 == sizeof port->line) {
            port->line[port->line_length] = '\0';
            port->line_length = 0;
            return true;
        }
    }
    return false;
}

bool serial_read_line(SerialPort *port, double timeout_ms, const char **line, Error *error) {
    const double end_ms = platform_clock_ms() + timeout_ms;
    *line = NULL;
    for (bool is_late = false; !complete_line(port);) {
        if (is_late) {
            return true;
        }
        const double left_ms = end_ms - platform_clock_ms();
        is_late = left_ms <= 0.0;
        port->arrived_used = port->arrived_count = 0;
        if (!wire_read(port->wire, (int)ceil(CLAMP(left_ms, 0.0, 1000.0)), port->arrived,
                       sizeof port->arrived, &port->arrived_count, error)) {
            return FAIL_IN(error, "%s", port->name.text);
        }
    }
    *line = port->line;
    return true;
}
