/* Command lines, with clouds in memory where the program would have files. */
#include "app/cli/arguments.h"
#include "app/sdk/cloud_handle.h"

#include <stdlib.h>

enum {
    MAX_CLOUDS = 4096
};

/* Some operations make a cloud only for an output. This one is never written. */
static const char RESULT_NAME[] = "@result.ply";

typedef struct {
    const char *const *words;
    NoniusCloud *const *handles;
    uint32_t count;
    NoniusCloud **result;
} Command;

/* What the request borrows. */
typedef struct {
    NamedCloud clouds[MAX_CLOUDS];
    char names[MAX_CLOUDS][sizeof "@4294967295"];
} Naming;

/* As a word of its own, or as the value in --option=VALUE. */
static bool is_mentioned(const char *const *words, const char *name) {
    for (; *words; words++) {
        const char *equals = (*words)[0] == '-' ? strchr(*words, '=') : NULL;
        if (strcmp(equals ? equals + 1 : *words, name) == 0) {
            return true;
        }
    }
    return false;
}

static bool add_clouds(const Call *call, Naming *naming, Request *request) {
    const Command *command = call->arguments;
    const size_t most_inputs = (size_t)request->input_count + command->count;
    const char **inputs = realloc((void *)request->inputs, (most_inputs + 1) * sizeof *inputs);
    if (!inputs) {
        return FAIL_MEMORY(call->error);
    }
    request->inputs = inputs;
    request->clouds = naming->clouds;
    request->cloud_count = (int)command->count;
    const Operation *first = request->steps[0].operation;
    for (uint32_t i = 0; i < command->count; i++) {
        const NoniusCloud *handle = command->handles[i];
        if (!handle || handle->context != call->context) {
            return FAIL_USAGE(call->error, "clouds[%u] %s", i,
                              handle ? "belongs to another context" : "is NULL");
        }
        snprintf(naming->names[i], sizeof naming->names[i], "@%u", i);
        naming->clouds[i] = (NamedCloud){naming->names[i], &handle->cloud};
        if (is_mentioned(command->words, naming->names[i])) {
            continue;
        }
        if (first->input == INPUT_NONE || first->input == INPUT_PATH) {
            return FAIL_USAGE(call->error, "%s takes no cloud as its input", first->name);
        }
        inputs[request->input_count++] = naming->names[i];
    }
    return true;
}

static bool fit_request(const Call *call, Request *request) {
    const Command *command = call->arguments;
    const Operation *last = request_last_operation(request);
    if (request->device != CHOOSE_AUTO && request->device != call_job(call, request).choice) {
        return FAIL_USAGE(call->error, "--device cannot change a context's device");
    }
    if (command->result && !operation_gives_cloud(last)) {
        return FAIL_USAGE(call->error, "%s gives no cloud, so `result` must be NULL", last->name);
    }
    if (command->result && !request->output) {
        request->output = RESULT_NAME;
    }
    request->json = true;
    return request_check(request, call->error);
}

static bool run_request(const Call *call, const Request *request) {
    const Command *command = call->arguments;
    Job job = call_job(call, request);
    bool done = job_run_steps(&job, call->error) &&
                (request->output == RESULT_NAME || job_save_output(&job, call->error));
    if (done && command->result) {
        done = job.cloud.device ? cloud_hand_over(call, &job.cloud, command->result)
                                : FAIL_USAGE(call->error, "with these options, %s gives no cloud",
                                             request_last_operation(request)->name);
    }
    cloud_free(&job.cloud);
    return done;
}

static bool run(const Call *call) {
    const Command *command = call->arguments;
    if (!command->words[0]) {
        return FAIL_USAGE(call->error, "`words` must begin with a command");
    }
    if (command->count > MAX_CLOUDS) {
        return FAIL_USAGE(call->error, "a command takes up to %d clouds, not %u", MAX_CLOUDS, command->count);
    }
    int word_count = 0;
    while (command->words[word_count]) {
        word_count++;
    }
    Naming naming;
    Request request;
    const bool done = arguments_read(word_count, command->words, &request, call->error) &&
                      add_clouds(call, &naming, &request) && fit_request(call, &request) &&
                      run_request(call, &request);
    arguments_free(&request);
    return done;
}

NoniusStatus nonius_run(NoniusContext *context, const char *const *words, NoniusCloud *const *clouds,
                        uint32_t cloud_count, NoniusCloud **result) {
    /* `result` may point at one of the clouds, so it is set last. */
    NoniusCloud *made = NULL;
    Command command = {words, clouds, cloud_count, result ? &made : NULL};
    const char *missing = !context ? "context" : !words ? "words" : cloud_count && !clouds ? "clouds" : NULL;
    const NoniusStatus status = missing ? status_of_null(__func__, missing)
                                        : context_call(context, CALL_REPORTS_AND_CANCELS, run, &command);
    if (result) {
        *result = made;
    }
    return status;
}
