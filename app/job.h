/* Running a chain of operations: read, choose a device, run each step there, write. */
#pragma once

#include "app/report.h"
#include "app/request.h"

struct Job {
    const Request *request;
    Device *cpu;    /* Always open: files are read into its memory. */
    Device *device; /* Where the work runs, which may be `cpu`. NULL until chosen. */
    Cloud cloud;    /* Passed from step to step. */
    Report *report;
    DeviceChoice choice;
};

/* Runs a checked request. Under CHOOSE_AUTO, work that fails on the GPU is redone on the CPU with a warning.
 * Whatever the outcome, the report gets its "device" field. */
bool job_run(const Request *request, Report *report, Error *error);

/* For a front that keeps its own devices and clouds. A tool is one stage under its own name, unless it marks
 * finer ones. */
bool job_run_step(Job *job, const Step *step, Error *error);

/* For such a front too: reads the request's input and runs all its steps; and writes job->cloud to its
 * output, if that is where a cloud goes. */
bool job_run_steps(Job *job, Error *error);
bool job_save_output(Job *job, Error *error);

/* For an operation that reads its own input: sets job->device, unless it is chosen already. `own_cpu_ms` is
 * what the operation expects to take on one core, and `points` what it hands to later steps. */
bool job_choose_device(Job *job, double own_cpu_ms, double points, Error *error);

/* Reads a cloud into host memory, as a timed stage: from one of the request's named clouds, or a file. */
bool job_read_cloud(Job *job, const char *path, Cloud *cloud, Error *error);
