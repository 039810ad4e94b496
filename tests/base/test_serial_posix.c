#include "base/serial.h"
#include "tests/support/terminal.h"
#include "tests/support/testing.h"

#include <unistd.h>

static const double PATIENCE_MS = 10000.0;

static const char *next_line(SerialPort *port, double timeout_ms) {
    Error error;
    const char *line;
    assert_succeeds(serial_read_line(port, timeout_ms, &line, &error), error);
    return line;
}

static void lines_come_whole_however_they_end(void **state) {
    (void)state;
    Error error;
    const Terminal device = terminal_open();
    SerialPort *port = serial_open(device.port.text, 250000, &error);
    assert_succeeds(port, error);

    terminal_send(&device, "one\r\n\r\ntwo\rthr");
    assert_string_equal(next_line(port, PATIENCE_MS), "one");
    assert_string_equal(next_line(port, PATIENCE_MS), "two");
    assert_null(next_line(port, 1.0));
    terminal_send(&device, "ee\n");
    assert_string_equal(next_line(port, PATIENCE_MS), "three");

    char noise[SERIAL_LINE_CAPACITY + 1] = {0};
    memset(noise, 'x', SERIAL_LINE_CAPACITY);
    terminal_send(&device, noise);
    assert_int_equal(strlen(next_line(port, PATIENCE_MS)), SERIAL_LINE_CAPACITY - 1);

    char sent[5] = {0};
    assert_succeeds(serial_write_line(port, "G91", &error), error);
    for (int i = 0; i < 4; i++) {
        assert_int_equal(read(device.file, &sent[i], 1), 1);
    }
    assert_string_equal(sent, "G91\n");
    serial_close(port);
    close(device.file);
}

static void faults_are_named(void **state) {
    (void)state;
    Error error;
    assert_fails_with(serial_open(test_path("absent").text, 9600, &error), error, "no such port");
    assert_fails_with(serial_open(test_write_text("file", "").text, 9600, &error), error,
                      "not a serial port");

    const Terminal device = terminal_open();
    SerialPort *port = serial_open(device.port.text, 9600, &error);
    assert_succeeds(port, error);
    assert_fails_with(serial_open(device.port.text, 9600, &error), error, "another program");
    close(device.file);
    const char *line;
    assert_fails_with(serial_read_line(port, PATIENCE_MS, &line, &error), error, "unplugged");
    serial_close(port);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_come_whole_however_they_end),
        cmocka_unit_test(faults_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
