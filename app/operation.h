/* The table of operations. Each file app/operations/NAME.c defines `const Operation NAME_operation`, and
 * the build lists them; commands, help and reference docs follow from that. */
#pragma once

#include "app/parameter.h"

typedef struct Job Job;

typedef enum {
    TOPIC_SCANNING,
    TOPIC_FILES,
    TOPIC_TOOLS,
    TOPIC_PARTS,
    TOPIC_MAPS,
    TOPIC_TRACKING,
    TOPIC_SYSTEM,
    TOPIC_COUNT,
} Topic;

typedef enum {
    INPUT_NONE,
    INPUT_CLOUD,  /* In job->cloud, on job->device: the file named, or the result of the step before. */
    INPUT_PATH,   /* One path, which the operation reads itself. */
    INPUT_PATHS,  /* Any number of such paths, even none. */
    INPUT_CLOUDS, /* Paths of clouds, which it reads itself; none if a step before left job->cloud. */
} InputKind;

typedef enum {
    OUTPUT_NONE,
    OUTPUT_CLOUD,          /* Left in job->cloud, for the next step or the output file. */
    OUTPUT_CLOUD_OPTIONAL, /* The same, but its report alone is of use too. */
    OUTPUT_OWN,            /* The operation writes job->request->output itself. */
} OutputKind;

typedef struct {
    const char *name;
    Topic topic;
    const char *summary; /* One line. */
    const char *details; /* Paragraphs for --help and the reference, with the JSON fields. May be NULL. */
    const char *example; /* The words after "nonius". */

    InputKind input;
    const char *input_name; /* As in the usage line; "IN" if NULL. */
    OutputKind output;
    const char *output_name; /* Likewise "OUT". */
    bool output_is_optional; /* For OUTPUT_OWN. */
    /* Extensions that the operation writes itself, then NULL. With OUTPUT_OWN no other is accepted. */
    const char *const *own_formats;

    const Parameter *parameters;
    const void *defaults; /* The settings struct that `parameters` describe. */
    size_t settings_bytes;

    /* On one core: lets `--device auto` weigh the job against starting CUDA. */
    double cpu_ns_per_point;

    /* Refuses settings that contradict each other, with an ERROR_USAGE. May be NULL. */
    bool (*check)(const void *settings, Error *error);
    /* After an ERROR_GPU the whole job may be run again on the CPU, so files are written last. */
    bool (*run)(Job *job, const void *settings, Error *error);
} Operation;

#define DEFAULTS(settings) .defaults = &(settings), .settings_bytes = sizeof(settings)

/* In alphabetical order, then NULL. */
extern const Operation *const OPERATIONS[];

const Operation *operation_find(const char *name);
bool operation_takes_cloud(const Operation *operation);
bool operation_gives_cloud(const Operation *operation);
