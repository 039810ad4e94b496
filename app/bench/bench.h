/* Timing benchmarks. Each file app/bench/suites/NAME.c defines `const Suite NAME_suite`. */
#pragma once

#include "app/report.h"
#include "gpu/device.h"

typedef struct {
    Device *device;
    Device *cpu;
    const char *only;    /* Comma-separated beginnings of names; NULL for all. */
    double seconds;      /* To spend on the repetitions of one benchmark. */
    const char *save;    /* A folder for the inputs, so that peers can run on the same ones; or NULL. */
    const char *capture; /* To be timed as "recorded"; or NULL. */
    cJSON *results;      /* Median milliseconds by name. */
    cJSON *details;      /* An object by name. */
} Bench;

typedef struct {
    bool (*run)(Bench *bench, Error *error);
} Suite;

typedef struct {
    const char *name;
    void *context;
    bool (*prepare)(void *context, Error *error); /* Before each repetition, untimed. May be NULL. */
    bool (*run)(void *context, Error *error);
    double floor_ms;                     /* What no version could beat, if known. */
    double (*started_ms)(void *context); /* When the timed part of `run` began. NULL times it all. */
} Benchmark;

/* Whether any wanted name could begin with `prefix`: ask before making inputs. */
bool bench_wants(const Bench *bench, const char *prefix);

/* Whether the benchmark of exactly this name is wanted. */
bool bench_names(const Bench *bench, const char *name);

/* If it is wanted: warms up, then records the median wall time of `run` up to the device's last result, the
 * medians of the stages that it marks, its peak of device memory, and its allocations once warm. */
bool bench_measure(Bench *bench, const Benchmark *benchmark, Error *error);

/* NaN if it was not measured. */
double bench_result_ms(const Bench *bench, const char *name);

/* Adds a figure to a measured benchmark's details. */
void bench_note(Bench *bench, const char *name, const char *key, double value);

bool bench_run_suites(Bench *bench, Error *error);
