#include "app/sdk/context.h"

#include <stdlib.h>

static _Thread_local Error last_error;

uint32_t nonius_api_version(void) {
    return NONIUS_API_VERSION;
}

const char *nonius_version(void) {
    return NONIUS_VERSION;
}

const char *nonius_last_error(void) {
    return last_error.message;
}

NoniusStatus status_of(const Error *error) {
    last_error = *error;
    return error->kind == ERROR_USAGE ? NONIUS_ERROR_USAGE
           : error->kind == ERROR_GPU ? NONIUS_ERROR_GPU
                                      : NONIUS_ERROR_FAILED;
}

NoniusStatus status_of_null(const char *function, const char *parameter) {
    error_set(&last_error, ERROR_USAGE, "%s: `%s` is NULL", function, parameter);
    return NONIUS_ERROR_USAGE;
}

bool context_should_stop(void *untyped) {
    NoniusContext *context = untyped;
    return context->can_cancel && atomic_load(&context->is_cancelled);
}

Job call_job(const Call *call, const Request *request) {
    const NoniusContext *context = call->context;
    return (Job){.request = request,
                 .cpu = context->cpu,
                 .device = context->device,
                 .report = call->report,
                 .choice = device_is_cuda(context->device) ? CHOOSE_CUDA : CHOOSE_CPU};
}

typedef struct {
    NoniusContext *context;
    CallKind kind;
    Work *work;
    void *arguments;
    Error error;
    bool is_done, was_cancelled;
} Errand;

static void publish_report(NoniusContext *context, Report *report, const Error *error) {
    report_set(report, "device", cJSON_CreateString(device_kind_name(device_info(context->device)->kind)));
    cJSON_free(context->report);
    context->report = report_to_json(report, error);
}

static void run_errand(void *untyped) {
    Errand *errand = untyped;
    NoniusContext *context = errand->context;
    atomic_store(&context->is_cancelled, false);
    context->can_cancel = errand->kind == CALL_REPORTS_AND_CANCELS;
    Report report = {0};
    errand->is_done = errand->work(&(Call){context, errand->arguments, &report, &errand->error});
    errand->was_cancelled = !errand->is_done && context_should_stop(context);
    context->can_cancel = false;

    /* A stop or a shortage of memory must not stick to the next call. */
    if (context->device) {
        device_stage(context->device, NULL);
        device_take_stages(context->device, &report.timeline);
        device_recover(context->device);
        device_recover(context->cpu);
    }
    if (errand->kind != CALL_QUIET) {
        publish_report(context, &report, errand->is_done ? NULL : &errand->error);
    }
    report_free(&report);
}

NoniusStatus context_call(NoniusContext *context, CallKind kind, Work *work, void *arguments) {
    Errand errand = {.context = context, .kind = kind, .work = work, .arguments = arguments};
    servant_do(&context->servant, run_errand, &errand);
    if (errand.is_done) {
        return NONIUS_OK;
    }
    const NoniusStatus status = status_of(&errand.error);
    return errand.was_cancelled ? NONIUS_ERROR_CANCELLED : status;
}

void *context_create_handle(const Call *call, size_t bytes) {
    void *handle = calloc(1, bytes);
    if (!handle) {
        (void)FAIL_MEMORY(call->error);
        return NULL;
    }
    atomic_fetch_add(&call->context->holders, 1);
    return handle;
}

/* Whoever made the call still holds the context, so this is never its last holder. */
void context_drop_handle(NoniusContext *context, void *handle) {
    free(handle);
    atomic_fetch_sub(&context->holders, 1);
}

void context_destroy_handle(NoniusContext *context, void (*empty)(void *handle), void *handle) {
    servant_do(&context->servant, empty, handle);
    free(handle);
    nonius_context_destroy(context);
}

static bool open_devices(const Call *call) {
    NoniusContext *context = call->context;
    const NoniusDevice choice = *(const NoniusDevice *)call->arguments;
    if (choice < NONIUS_DEVICE_AUTO || choice > NONIUS_DEVICE_CUDA) {
        return FAIL_USAGE(call->error, "%d is no NoniusDevice", (int)choice);
    }
    context->cpu = device_open(DEVICE_CPU, call->error);
    Device *gpu = context->cpu && choice != NONIUS_DEVICE_CPU ? device_open(DEVICE_CUDA, call->error) : NULL;
    if (!context->cpu || (!gpu && choice == NONIUS_DEVICE_CUDA)) {
        return false;
    }
    if (!gpu && choice == NONIUS_DEVICE_AUTO) {
        report_set(call->report, "gpu_unavailable", cJSON_CreateString(call->error->message));
    }
    context->device = gpu ? gpu : context->cpu;
    device_watch(context->device, context_should_stop, context);
    publish_report(context, call->report, NULL);
    return true;
}

NoniusStatus nonius_context_create(NoniusDevice device, NoniusContext **context) {
    REQUIRE(context);
    *context = NULL;
    Error error;
    NoniusContext *made = calloc(1, sizeof *made);
    if (!(made || FAIL_MEMORY(&error)) || !servant_start(&made->servant, &error)) {
        free(made);
        return status_of(&error);
    }
    atomic_init(&made->holders, 1);
    const NoniusStatus status = context_call(made, CALL_QUIET, open_devices, &device);
    if (status == NONIUS_OK) {
        *context = made;
    } else {
        nonius_context_destroy(made);
    }
    return status;
}

static void close_devices(void *untyped) {
    NoniusContext *context = untyped;
    if (context->device != context->cpu) {
        device_close(context->device);
    }
    device_close(context->cpu);
}

void nonius_context_destroy(NoniusContext *context) {
    if (context && atomic_fetch_sub(&context->holders, 1) == 1) {
        servant_do(&context->servant, close_devices, context);
        servant_stop(&context->servant);
        cJSON_free(context->report);
        free(context);
    }
}

NoniusDevice nonius_context_device(const NoniusContext *context) {
    return context && device_is_cuda(context->device) ? NONIUS_DEVICE_CUDA : NONIUS_DEVICE_CPU;
}

const char *nonius_context_report(const NoniusContext *context) {
    return context && context->report ? context->report : "{}";
}

void nonius_context_cancel(NoniusContext *context) {
    if (context) {
        atomic_store(&context->is_cancelled, true);
    }
}
