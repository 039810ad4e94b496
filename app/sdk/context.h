/* Inside the library: a context, and how a public function has its work done there. */
#pragma once

#include "app/job.h"
#include "app/sdk/nonius.h"
#include "app/sdk/servant.h"

#include <stdatomic.h>

struct NoniusContext {
    Servant servant;
    atomic_uint holders; /* The caller, and each handle made from it. */
    atomic_bool is_cancelled;
    bool can_cancel; /* The call in progress. */
    Device *cpu;
    Device *device; /* Where the work runs and clouds lie, which may be `cpu`. */
    char *report;
};

/* What a public function's work is given. */
typedef struct {
    NoniusContext *context;
    void *arguments;
    Report *report;
    Error *error;
} Call;

typedef bool Work(const Call *call);

typedef enum {
    CALL_QUIET,
    CALL_REPORTS,
    CALL_REPORTS_AND_CANCELS,
} CallKind;

/* Does the work on the context's thread, and waits for the device. */
NoniusStatus context_call(NoniusContext *context, CallKind kind, Work *work, void *arguments);

/* Allocates a zeroed handle, which holds the context until context_destroy_handle. NULL on failure. */
void *context_create_handle(const Call *call, size_t bytes);
/* Has `empty` free what the handle owns, on the context's thread, and then frees the handle. */
void context_destroy_handle(NoniusContext *context, void (*empty)(void *handle), void *handle);
/* Within the call that made it, frees a handle that owns nothing yet. */
void context_drop_handle(NoniusContext *context, void *handle);

/* For device_watch and scanner_watch. */
bool context_should_stop(void *context);

/* A job on the context's devices, for the steps that the operations share. */
Job call_job(const Call *call, const Request *request);

/* These set the thread's last error. */
NoniusStatus status_of(const Error *error);
NoniusStatus status_of_null(const char *function, const char *parameter);

/* Leaves a public function whose parameter is NULL. */
#define REQUIRE(parameter)                               \
    do {                                                 \
        if (!(parameter)) {                              \
            return status_of_null(__func__, #parameter); \
        }                                                \
    } while (0)
