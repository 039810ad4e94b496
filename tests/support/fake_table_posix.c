#include "tests/support/fake_table.h"

#include "base/number.h"
#include "tests/support/testing.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum {
    BUSY_PERIOD_MS = 20
};

static void say(const FakeTable *table, const char *text) {
    dprintf(table->terminal.file, table->is_marlin ? "%s\n" : "%s\r\n", text);
}

static void greet(const FakeTable *table) {
    say(table, table->is_marlin ? "start\necho:Marlin 2.1.2\necho: Free Memory: 4000"
                                : "\r\nGrbl 1.1h ['$' for help]");
    if (table->is_locked) {
        say(table, "[MSG:'$H'|'$X' to unlock]");
    }
}

static void finish_move(FakeTable *table) {
    for (int ms = 0; ms < table->move_ms; ms += BUSY_PERIOD_MS) {
        poll(NULL, 0, BUSY_PERIOD_MS);
        if (table->is_marlin) {
            say(table, "echo:busy: processing");
        }
    }
    const TableFault fault = table->moves == table->faulty_move ? table->fault : TABLE_WORKS;
    if (fault == TABLE_WORKS) {
        table->units = table->target;
        say(table, "ok");
    } else if (fault == TABLE_ALARMS) {
        say(table, table->is_marlin ? "Error:Printer halted. kill() called!" : "ALARM:1");
    } else if (fault == TABLE_RESTARTS) {
        greet(table);
    } else if (fault == TABLE_IS_UNPLUGGED) {
        table->is_ending = true;
    }
}

static void obey(FakeTable *table, const char *line) {
    double amount = 0.0;
    const char *rest = strncmp(line, "G1 Y", 4) == 0 ? number_parse(line + 4, &amount) : NULL;
    if (table->is_booting) {
        table->is_booting = false;
        greet(table);
    } else if (strcmp(line, "$X") == 0 && !table->is_marlin) {
        table->is_locked = false;
        say(table, "[MSG:Caution: Unlocked]\r\nok");
    } else if (table->is_locked) {
        say(table, "error:9");
    } else if (strcmp(line, "G91") == 0) {
        table->is_relative = true;
        say(table, "ok");
    } else if (rest && strncmp(rest, " F", 2) == 0 && number_parse(rest + 2, &table->feed)) {
        table->target = amount + (table->is_relative ? table->target : 0.0);
        table->moves++;
        say(table, table->is_marlin ? "ok P15 B3" : "ok");
    } else if (strncmp(line, "G4 P", 4) == 0) {
        finish_move(table);
    } else if (strncmp(line, "G1 E", 4) == 0 && table->is_marlin) {
        say(table, "echo: cold extrusion prevented\nok");
    } else {
        say(table, table->is_marlin ? "echo:Unknown command: \"?\"\nok" : "error:20");
    }
}

static void *serve(void *context) {
    FakeTable *table = context;
    const bool is_dead = table->fault == TABLE_FALLS_SILENT && table->faulty_move == 0;
    char line[128];
    size_t length = 0;
    while (!table->is_ending) {
        if (poll(&(struct pollfd){.fd = table->terminal.file, .events = POLLIN}, 1, BUSY_PERIOD_MS) <= 0 ||
            read(table->terminal.file, &line[length], 1) != 1 || is_dead) {
            continue;
        }
        if (line[length] == '\n' || ++length == sizeof line - 1) {
            line[length] = '\0';
            length = 0;
            obey(table, line);
        }
    }
    close(table->terminal.file);
    return NULL;
}

void fake_table_start(FakeTable *table) {
    table->terminal = terminal_open();
    table->far_end = open(table->terminal.port.text, O_RDWR | O_NOCTTY);
    assert_int_equal(pthread_create(&table->thread, NULL, serve, table), 0);
}

void fake_table_stop(FakeTable *table) {
    table->is_ending = true;
    pthread_join(table->thread, NULL);
    close(table->far_end);
}
