#include "base/serial/wire.h"

#include <stdio.h>
#include <windows.h>

static HANDLE handle_of(Wire wire) {
    return (HANDLE)wire; // NOLINT(performance-no-int-to-ptr): a handle is a number.
}

static bool configure(HANDLE port, uint32_t baud, Error *error) {
    DCB mode = {.DCBlength = sizeof mode};
    if (!GetCommState(port, &mode)) {
        return FAIL(error, WIRE_IS_NO_PORT);
    }
    /* Many USB boards send nothing until DTR is raised. */
    mode = (DCB){.DCBlength = sizeof mode,
                 .BaudRate = baud,
                 .fBinary = TRUE,
                 .ByteSize = 8,
                 .Parity = NOPARITY,
                 .StopBits = ONESTOPBIT,
                 .fDtrControl = DTR_CONTROL_ENABLE,
                 .fRtsControl = RTS_CONTROL_ENABLE,
                 .XonChar = mode.XonChar,
                 .XoffChar = mode.XoffChar};
    if (!SetCommState(port, &mode)) {
        return FAIL(error, "the port cannot run at %u baud", baud);
    }
    PurgeComm(port, PURGE_RXCLEAR);
    return true;
}

bool wire_open(const char *name, uint32_t baud, Wire *wire, Error *error) {
    char device[MAX_PATH]; /* Only this form reaches COM10 and above. */
    snprintf(device, sizeof device, "%s%s", name[0] == '\\' ? "" : "\\\\.\\", name);
    HANDLE port = CreateFileA(device, GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING, 0, NULL);
    if (port == INVALID_HANDLE_VALUE) {
        const DWORD code = GetLastError();
        return FAIL(error, "%s",
                    code == ERROR_ACCESS_DENIED || code == ERROR_SHARING_VIOLATION ? WIRE_IS_BUSY
                                                                                   : WIRE_IS_MISSING);
    }
    if (!configure(port, baud, error)) {
        CloseHandle(port);
        return false;
    }
    *wire = (Wire)port;
    return true;
}

void wire_close(Wire wire) {
    CloseHandle(handle_of(wire));
}

/* With these values a read returns at the first byte, or after the time; with no time, at once. */
static bool set_timeouts(Wire wire, int read_ms) {
    COMMTIMEOUTS timeouts = {.ReadIntervalTimeout = MAXDWORD,
                             .ReadTotalTimeoutMultiplier = read_ms > 0 ? MAXDWORD : 0,
                             .ReadTotalTimeoutConstant = (DWORD)read_ms,
                             .WriteTotalTimeoutConstant = WIRE_WRITE_TIMEOUT_MS};
    return SetCommTimeouts(handle_of(wire), &timeouts);
}

bool wire_write(Wire wire, const char *bytes, size_t count, Error *error) {
    DWORD written = 0;
    return (set_timeouts(wire, 0) && WriteFile(handle_of(wire), bytes, (DWORD)count, &written, NULL) &&
            written == count) ||
           FAIL(error, WIRE_IS_GONE);
}

bool wire_read(Wire wire, int timeout_ms, char *bytes, size_t capacity, size_t *count, Error *error) {
    DWORD got = 0;
    const bool done =
        set_timeouts(wire, timeout_ms) && ReadFile(handle_of(wire), bytes, (DWORD)capacity, &got, NULL);
    *count = got;
    return done || FAIL(error, WIRE_IS_GONE);
}
