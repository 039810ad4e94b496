/* A GRBL or Marlin controller on a pseudo-terminal, with a table on its Y axis. POSIX only. */
#pragma once

#include "tests/support/terminal.h"

#include <pthread.h>
#include <stdatomic.h>

typedef enum {
    TABLE_WORKS,
    TABLE_FALLS_SILENT,
    TABLE_ALARMS,
    TABLE_RESTARTS,
    TABLE_IS_UNPLUGGED,
} TableFault;

/* Start from the first group of members. */
typedef struct {
    bool is_marlin;
    bool is_booting;  /* It loses the first line, and then greets. */
    bool is_locked;   /* Until $X. */
    double move_ms;   /* That each move takes. */
    TableFault fault; /* It strikes during this move, counted from 1; or at once, for 0. */
    int faulty_move;

    Terminal terminal;
    int far_end; /* Held open, so that the terminal outlives each use of the port. */
    pthread_t thread;
    atomic_bool is_ending;
    bool is_relative;
    int moves;
    double target, feed;
    _Atomic double units; /* Where the table stands. A move counts only once it has been waited for. */
} FakeTable;

void fake_table_start(FakeTable *table);
void fake_table_stop(FakeTable *table);
