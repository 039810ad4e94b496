/* Inside Studio: the scanner and the operator, as the turntable's tasks use them. */
#pragma once

#include "app/studio/worker.h"

typedef struct {
    Worker *worker;
    const char *activity;
    Source *source;
    Source stand_in; /* The plain simulator has no table, so a simulated scanner like it takes its place. */
    Scanner *scanner;
    Attendant attendant;
} TableBench;

/* The caller calls table_bench_close, whatever the outcome, and does not move the bench meanwhile. */
bool table_bench_open(TableBench *bench, Worker *worker, const char *activity, Error *error);
/* Returns `done`. A failure of the GPU becomes a plain one, so that the operator is not sent round again. */
bool table_bench_close(TableBench *bench, bool done, Error *error);
