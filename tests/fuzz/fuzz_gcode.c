/* What a table's controller sends. This file stands in for the serial wire and the clock, so no wait takes
 * time. In the input, a form feed is a silence that outlasts one read, and the end is a pulled cable. */
#include "base/serial/wire.h"
#include "scanner/turntable/gcode.h"
#include "tests/fuzz/fuzzing.h"

static const uint8_t *next, *end;
static double now_ms;

/* tests/CMakeLists.txt links this in place of platform_clock_ms. */
double __wrap_platform_clock_ms(void) { // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
    return now_ms;
}

bool wire_open(const char *name, uint32_t baud, Wire *wire, Error *error) {
    (void)name, (void)baud, (void)error;
    *wire = 0;
    return true;
}

void wire_close(Wire wire) {
    (void)wire;
}

bool wire_write(Wire wire, const char *bytes, size_t count, Error *error) {
    (void)wire, (void)bytes, (void)count, (void)error;
    return true;
}

bool wire_read(Wire wire, int timeout_ms, char *bytes, size_t capacity, size_t *count, Error *error) {
    (void)wire;
    if (next == end) {
        return FAIL(error, WIRE_IS_GONE);
    }
    for (*count = 0; *count < capacity && next < end && *next != '\f';) {
        bytes[(*count)++] = (char)*next++;
    }
    if (*count == 0) {
        now_ms += timeout_ms;
        next++;
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    next = data;
    end = data + size;
    now_ms = 0.0;
    TableDrive drive = table_setup_defaults().drive;
    drive.kind = DRIVE_GCODE;
    drive.settle_s = 0.0;
    drive.timeout_s = 1.0;
    snprintf(drive.port, sizeof drive.port, "COM1");
    snprintf(drive.start, sizeof drive.start, "$X");

    Error error;
    GcodeTable *table = gcode_open(&drive, NULL, NULL, &error);
    for (bool turns = table != NULL; turns;) {
        turns = gcode_turn(table, 1.0, &error);
    }
    gcode_close(table);
    /* No byte from the wire may reach a terminal as a control code. */
    for (const char *character = error.message; *character; character++) {
        require(*character >= ' ' && *character <= '~');
    }
    return 0;
}
