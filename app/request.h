/* What a user asks for: a chain of operations with their settings, inputs and output. */
#pragma once

#include "app/operation.h"
#include "pointcloud/formats/cloud_file.h"

enum {
    MAX_STEPS = 32
};

typedef enum {
    CHOOSE_AUTO,
    CHOOSE_CPU,
    CHOOSE_CUDA,
} DeviceChoice;

typedef struct {
    const Operation *operation;
    void *settings;
} Step;

/* A cloud in memory, which stands for a file of this name. */
typedef struct {
    const char *name;
    const Cloud *cloud;
} NamedCloud;

typedef struct {
    Step steps[MAX_STEPS];
    int step_count;
    const char **inputs; /* Of the first step. */
    int input_count;
    const char **input_names; /* What a report calls each, in place of its path; may be NULL. */
    const char *output;       /* Of the last; may be NULL. */
    const char *profile_path; /* Of a settings profile; may be NULL. */
    struct Profile *profile;  /* Read from it. Texts in the steps' settings may point into it. */
    const NamedCloud *clouds; /* That job_read_cloud finds before any file. */
    int cloud_count;
    Encoding encoding;
    DeviceChoice device;
    bool json; /* The report's text will not be read, so a long one may be left out; otherwise its fields. */
} Request;

const Operation *request_last_operation(const Request *request);

/* Refuses a request whose parts do not fit together, with an ERROR_USAGE. */
bool request_check(const Request *request, Error *error);

/* True if `operation` is the last step, and the output is one of its own formats. */
bool request_wants_own_format(const Request *request, const Operation *operation);
