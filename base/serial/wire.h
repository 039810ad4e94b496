/* The system's side of a serial port. Errors give the cause; the caller adds the port's name. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum {
    WIRE_WRITE_TIMEOUT_MS = 2000
};

typedef intptr_t Wire;

bool wire_open(const char *name, uint32_t baud, Wire *wire, Error *error);
void wire_close(Wire wire);
bool wire_write(Wire wire, const char *bytes, size_t count, Error *error);
/* Returns as soon as any byte is there. `count` is 0 if none came. */
bool wire_read(Wire wire, int timeout_ms, char *bytes, size_t capacity, size_t *count, Error *error);

#define WIRE_IS_MISSING "there is no such port; plug the device in, and check the name"
#define WIRE_IS_BUSY "another program is using the port"
#define WIRE_IS_NO_PORT "this is not a serial port"
#define WIRE_IS_GONE "the device was unplugged, or no longer answers"
