#include "app/cli/cli.h"

#include "app/cli/arguments.h"
#include "app/cli/help.h"
#include "app/cli/wildcards.h"
#include "app/job.h"

static int find_word(int count, const char *const *words, const char *word) {
    for (int i = 0; i < count; i++) {
        if (strcmp(words[i], word) == 0) {
            return i;
        }
    }
    return -1;
}

/* True if the words ask about the program rather than for work. */
static bool answer_question(int count, const char *const *words, FILE *out) {
    if (strcmp(words[0], "--version") == 0) {
        fputs("nonius " NONIUS_VERSION "\n", out);
        return true;
    }
    if (strcmp(words[0], "--reference") == 0) {
        help_print_reference(out);
        return true;
    }
    const bool by_command = strcmp(words[0], "help") == 0;
    if (!by_command && find_word(count, words, "--help") < 0 && find_word(count, words, "-h") < 0) {
        return false;
    }
    const Operation *operation = operation_find(words[by_command && count > 1]);
    if (operation) {
        help_print_command(out, operation);
    } else if (by_command || words[0][0] == '-') {
        help_print_overview(out);
    } else {
        return false;
    }
    return true;
}

static void print_json(FILE *out, Report *report, const Error *error) {
    char *text = report_to_json(report, error);
    fprintf(out, "%s\n", text ? text : "{\"error\":\"out of memory\"}");
    cJSON_free(text);
}

static void print_failure(FILE *messages, const Request *request, const Error *error) {
    fprintf(messages, "nonius: %s\n", error->message);
    if (error->kind == ERROR_USAGE && request->step_count > 0) {
        fprintf(messages, "See \"nonius %s --help\".\n", request_last_operation(request)->name);
    } else if (error->kind == ERROR_USAGE) {
        fputs("See \"nonius --help\".\n", messages);
    }
}

int cli_run(int count, const char *const *words, FILE *out, FILE *messages) {
    if (count <= 0) {
        help_print_overview(messages);
        return EXIT_WRONG_USAGE;
    }
    if (answer_question(count, words, out)) {
        return EXIT_DONE;
    }
    Request request;
    Report report = {0};
    Error error = {0};
    Names inputs = {0};
    bool done = arguments_read(count, words, &request, &error) &&
                wildcards_expand(&request, &inputs, &error) && request_check(&request, &error) &&
                job_run(&request, &report, &error);

    for (int i = 0; i < report.warnings.count; i++) {
        fprintf(messages, "nonius: warning: %s\n", report.warnings.messages[i]);
    }
    /* Wrong usage can stop the parser before it reaches --json. */
    if (request.json || (!done && find_word(count, words, "--json") >= 0)) {
        print_json(out, &report, done ? NULL : &error);
    } else if (done && report.text) {
        fputs(report.text, out);
    }
    if (done && (fflush(out) != 0 || ferror(out))) {
        done = FAIL(&error, "cannot write the report to standard output");
    }
    if (!done) {
        print_failure(messages, &request, &error);
    }
    const int status_if_done = report.is_outside_limits ? EXIT_OUTSIDE_LIMITS : EXIT_DONE;
    report_free(&report);
    arguments_free(&request);
    names_free(&inputs);
    return done ? status_if_done : error.kind == ERROR_USAGE ? EXIT_WRONG_USAGE : EXIT_FAILED;
}
