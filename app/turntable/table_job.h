/* What the turntable's commands share. */
#pragma once

#include "app/scanner_job.h"
#include "scanner/turntable/placing.h"
#include "scanner/turntable/turntable.h"

/* Options that change what the table's file says. */
typedef struct {
    const char *file;
    bool by_hand;
    const char *port;
    uint32_t baud;
    const char *motor;
    double units_per_degree, speed, settle, timeout;
    const char *start;
} TableOptions;

#define TABLE_OPTION_DEFAULTS \
    { .units_per_degree = NAN, .speed = NAN, .settle = NAN, .timeout = NAN }

/* The Parameters for the member `TableOptions table` of a settings struct. */
// clang-format off
#define TABLE_PARAMETERS(Settings)                                                                          \
    {"table", FIELD(Settings, table.file), .unit = "FILE",                                                  \
     .help = "The table's drive and axis, as turntable-axis writes them."},                                 \
    {"by-hand", FIELD(Settings, table.by_hand),                                                             \
     .help = "Ask for each turn, and wait for Enter. It is the default for a real scanner without a port."}, \
    {"port", FIELD(Settings, table.port), .unit = "NAME",                                                   \
     .help = "The serial port of a GRBL or Marlin controller that turns the table."},                       \
    {"baud", FIELD(Settings, table.baud), .unit = "N", .min = 1, .max = INT32_MAX,                          \
     .help = "Its rate; at first 115200."},                                                                 \
    {"motor", FIELD(Settings, table.motor), .unit = "LETTER",                                               \
     .help = "The G-code axis that is the table: X, Y, Z, A, B, C or E; at first X."},                      \
    {"units-per-degree", FIELD(Settings, table.units_per_degree), .unit = "U",                              \
     .help = "Of that axis; at first 1. Negative turns the other way."},                                    \
    {"speed", FIELD(Settings, table.speed), .unit = "DEGREES/S", .help = "Of a turn; at first 20."},        \
    {"settle", FIELD(Settings, table.settle), .unit = "S",                                                  \
     .help = "The wait after each turn; at first 0.5."},                                                    \
    {"timeout", FIELD(Settings, table.timeout), .unit = "S",                                                \
     .help = "The longest wait for the controller, beyond twice a turn's time; at first 10."},              \
    {"start", FIELD(Settings, table.start), .unit = "GCODE;...",                                            \
     .help = "Commands to send to the controller first, such as $X."}
// clang-format on

/* Fails with an ERROR_USAGE. */
bool table_options_check(const TableOptions *options, Error *error);

/* Reads the scanner's set-up and the table's, and opens the scanner. NULL on failure. */
Scanner *job_open_with_table(Job *job, const TableOptions *options, TableSetup *table, Error *error);

/* Asks on standard error, and waits for a line of standard input. */
extern const Attendant CONSOLE_ATTENDANT;

void report_axis(Report *report, const TableSetup *table, const AxisFit *fit, int stops);
void report_placement(Report *report, const TableFit *placement, int views);
