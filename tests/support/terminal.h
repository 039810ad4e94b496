/* A pseudo-terminal, which stands in for a serial device. POSIX only. */
#pragma once

#include "base/path.h"

typedef struct {
    int file;  /* The device's end, to read and write. Closing it unplugs the device. */
    Path port; /* For serial_open. */
} Terminal;

Terminal terminal_open(void);
void terminal_send(const Terminal *terminal, const char *text);
