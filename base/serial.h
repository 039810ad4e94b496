/* A serial port that carries lines of text: 8 data bits, no parity, one stop bit, no flow control. One thread
 * uses it at a time. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum {
    SERIAL_LINE_CAPACITY = 512
};

typedef struct SerialPort SerialPort;

/* `name` is as the system has it: "COM3", "/dev/ttyUSB0". What had arrived before is dropped. NULL on
 * failure. */
SerialPort *serial_open(const char *name, uint32_t baud, Error *error);
/* Accepts NULL. */
void serial_close(SerialPort *port);

/* Adds a line feed. */
bool serial_write_line(SerialPort *port, const char *line, Error *error);

/* Sets `line` to the next one that is not empty, without its end; or to NULL if none is whole within the
 * time. It is valid until the next call. A line past the capacity, such as a wrong baud rate gives, comes in
 * pieces. */
bool serial_read_line(SerialPort *port, double timeout_ms, const char **line, Error *error);
