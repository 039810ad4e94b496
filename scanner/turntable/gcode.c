#include "scanner/turntable/gcode.h"

#include "base/serial.h"
#include "base/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

static const double POLL_MS = 50.0;
static const double BOOT_MS = 2500.0; /* An Arduino's boot loader swallows what is sent meanwhile. */
static const double CHATTER_MS = 100.0;
static const double MOST_BUSY_MS = 600e3;
/* Both firmwares say "ok" to a move when it is queued, but to a dwell only when all before it has ended. P is
 * in seconds for GRBL and in milliseconds for Marlin, so settling is timed here. */
static const char *const AWAIT_STANDSTILL = "G4 P0.01";

struct GcodeTable {
    TableDrive drive;
    SerialPort *port;
    bool (*should_stop)(void *context);
    void *context;
    bool is_started; /* Before, a greeting is to be expected. */
    double degrees;  /* The sum of all turns, so that their rounding does not add up. */
    char heard[80];  /* The last line, fit to print. */
};

typedef enum {
    REPLY_NONE,
    REPLY_OK,
    REPLY_BUSY,
    REPLY_GREETING,
    REPLY_ALARM,
    REPLY_REFUSAL,
    REPLY_OTHER,
} Reply;

static bool begins(const char *line, const char *start) {
    return strncasecmp(line, start, strlen(start)) == 0;
}

static Reply classify(const char *line) {
    line = skip_blanks(begins(line, "echo:") ? line + strlen("echo:") : line);
    if (begins(line, "ok") && ends_word(line[2])) {
        return REPLY_OK;
    }
    if (begins(line, "busy")) {
        return REPLY_BUSY;
    }
    if (begins(line, "grbl") || word_is(line, "start")) {
        return REPLY_GREETING;
    }
    if (begins(line, "alarm") || begins(line, "!!")) {
        return REPLY_ALARM;
    }
    /* Marlin follows the last two with an "ok", though it has done nothing. */
    const bool is_refusal = begins(line, "error") || begins(line, "unknown command") ||
                            strstr(line, "extrusion prevented") || begins(line, "home ");
    return is_refusal ? REPLY_REFUSAL : REPLY_OTHER;
}

/* The next line before that time. */
static bool hear(GcodeTable *table, double until_ms, Reply *reply, Error *error) {
    const char *line = NULL;
    for (double left_ms; !line && (left_ms = until_ms - platform_clock_ms()) > 0.0;) {
        if (table->should_stop && table->should_stop(table->context)) {
            return FAIL(error, "cancelled");
        }
        if (!serial_read_line(table->port, MIN(left_ms, POLL_MS), &line, error)) {
            return FAIL_IN(error, "the table is disconnected");
        }
    }
    *reply = line ? classify(line) : REPLY_NONE;
    if (line) {
        snprintf(table->heard, sizeof table->heard, "%s", line);
        for (char *at = table->heard; *at; at++) {
            *at = isprint((unsigned char)*at) && (unsigned char)*at < 0x80 ? *at : '?';
        }
    }
    return true;
}

static const char *advice_on(const char *line) {
    if (word_is(line, "error:9") || strstr(line, "lock")) {
        return "; GRBL is locked until it is homed or unlocked: put $H or $X among the start commands";
    }
    if (word_is(line, "error:20") || strstr(line, "Unsupported")) {
        return "; check the motor's letter";
    }
    if (strstr(line, "cold extrusion")) {
        return "; put M302 S0 among the start commands, or use another motor";
    }
    return "";
}

static bool check_reply(const GcodeTable *table, Reply reply, const char *command, Error *error) {
    if (reply == REPLY_ALARM) {
        return FAIL(error, "the table has stopped with \"%s\"; clear the cause, and reset its controller",
                    table->heard);
    }
    if (reply == REPLY_REFUSAL) {
        return FAIL(error, "the table answered \"%s\" to %s%s", table->heard, command,
                    advice_on(table->heard));
    }
    return reply != REPLY_GREETING || !table->is_started ||
           FAIL(error, "the table's controller has restarted, and lost its angle; check its power supply");
}

static bool fail_in_silence(const GcodeTable *table, const char *command, double waited_ms, Error *error) {
    if (table->is_started) {
        return FAIL(error,
                    "the table has not answered %s in %.3g s; if it is still turning, lower its speed or "
                    "raise its timeout",
                    command, 1e-3 * waited_ms);
    }
    return FAIL(error,
                "no G-code table answers on %s at %u baud%s%s%s; check the port, the rate and the power",
                table->drive.port, table->drive.baud, table->heard[0] ? " (it sent \"" : "", table->heard,
                table->heard[0] ? "\")" : "");
}

static bool send_line(GcodeTable *table, const char *line, Error *error) {
    return serial_write_line(table->port, line, error) || FAIL_IN(error, "the table is disconnected");
}

/* Hears out what comes unasked, so that no stray "ok" is taken for the next answer. */
static bool pause_for(GcodeTable *table, double ms, Error *error) {
    const double until_ms = platform_clock_ms() + ms;
    for (Reply reply = REPLY_OTHER; reply != REPLY_NONE;) {
        if (!hear(table, until_ms, &reply, error) ||
            (table->is_started && !check_reply(table, reply, "its last turn", error))) {
            return false;
        }
    }
    return true;
}

static bool command(GcodeTable *table, const char *line, double expected_ms, Error *error) {
    const double start_ms = platform_clock_ms();
    const double patience_ms = 2.0 * expected_ms + 1e3 * table->drive.timeout_s;
    double until_ms = start_ms + patience_ms;
    if (!send_line(table, line, error)) {
        return false;
    }
    for (Reply reply = REPLY_NONE; reply != REPLY_OK;) {
        if (!hear(table, until_ms, &reply, error) || !check_reply(table, reply, line, error)) {
            return false;
        }
        if (reply == REPLY_NONE) {
            return fail_in_silence(table, line, platform_clock_ms() - start_ms, error);
        }
        if (reply == REPLY_BUSY) {
            until_ms = MIN(platform_clock_ms(), start_ms + MOST_BUSY_MS) + patience_ms;
        }
        /* It was still starting, and has missed the line. */
        if (reply == REPLY_GREETING &&
            (!pause_for(table, CHATTER_MS, error) || !send_line(table, line, error))) {
            return false;
        }
    }
    return true;
}

/* A controller that its port does not restart gives none. */
static bool await_greeting(GcodeTable *table, Error *error) {
    const double until_ms = platform_clock_ms() + MIN(BOOT_MS, 1e3 * table->drive.timeout_s);
    for (Reply reply = REPLY_OTHER; reply != REPLY_NONE && reply != REPLY_GREETING;) {
        if (!hear(table, until_ms, &reply, error)) {
            return false;
        }
    }
    return pause_for(table, CHATTER_MS, error);
}

static bool send_start_commands(GcodeTable *table, Error *error) {
    for (const char *next = table->drive.start; *(next += strspn(next, "; \t\r\n"));) {
        const int length = (int)strcspn(next, ";\r\n");
        char line[TABLE_TEXT_CAPACITY];
        snprintf(line, sizeof line, "%.*s", length, next);
        if (!command(table, line, 0.0, error)) {
            return false;
        }
        next += length;
    }
    return true;
}

GcodeTable *gcode_open(const TableDrive *drive, bool (*should_stop)(void *context), void *context,
                       Error *error) {
    GcodeTable *table = calloc(1, sizeof *table);
    if (!table) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    *table = (GcodeTable){.drive = *drive, .should_stop = should_stop, .context = context};
    table->port = table_drive_check(drive, error) ? serial_open(drive->port, drive->baud, error) : NULL;
    const char *relative_moves = "G91";
    if (!table->port || !await_greeting(table, error) || !send_start_commands(table, error) ||
        !command(table, relative_moves, 0.0, error) || !pause_for(table, CHATTER_MS, error)) {
        gcode_close(table);
        return NULL;
    }
    table->is_started = true;
    return table;
}

void gcode_close(GcodeTable *table) {
    if (table) {
        serial_close(table->port);
        free(table);
    }
}

static long long ten_thousandths(double value) {
    return llround(1e4 * value);
}

bool gcode_turn(GcodeTable *table, double degrees, Error *error) {
    const TableDrive *drive = &table->drive;
    const long long move = ten_thousandths((table->degrees + degrees) * drive->units_per_degree) -
                           ten_thousandths(table->degrees * drive->units_per_degree);
    const long long feed = ten_thousandths(60.0 * drive->degrees_per_second * fabs(drive->units_per_degree));
    table->degrees += degrees;
    /* Whole numbers give a decimal point in every locale, and no exponent, which would read as an E word. */
    char line[96];
    snprintf(line, sizeof line, "G1 %s%s%lld.%04lld F%lld.%04lld", MOTOR_NAMES[drive->motor],
             move < 0 ? "-" : "", llabs(move) / 10000, llabs(move) % 10000, feed / 10000, feed % 10000);
    const double travel_ms = 1e3 * fabs(degrees) / drive->degrees_per_second;
    return pause_for(table, 1.0, error) && command(table, line, travel_ms, error) &&
           command(table, AWAIT_STANDSTILL, travel_ms, error) &&
           pause_for(table, 1e3 * drive->settle_s, error);
}
