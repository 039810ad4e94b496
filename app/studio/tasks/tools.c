/* Running the operations of the table. */
#include "app/studio/edit.h"
#include "app/studio/folders.h"
#include "app/studio/json.h"
#include "app/studio/worker.h"
#include "base/names.h"

#include <ctype.h>

enum {
    MAX_REPORT_BYTES = 256 << 10 /* Every snapshot has a copy. */
};

typedef struct {
    char text[LABEL_CAPACITY];
} Title;

static Title title_of(const Operation *operation) {
    Title title;
    snprintf(title.text, sizeof title.text, "%s", operation->name);
    title.text[0] = (char)toupper((unsigned char)title.text[0]);
    return title;
}

/* Passes on what one run has to tell. */
/* `subject` is the scan that the tool ran on, or empty. */
static void hear(Worker *worker, const Task *task, const char *subject, const Report *report,
                 double start_ms) {
    const Operation *operation = task->tool.operation;
    const double duration_ms = platform_clock_ms() - start_ms;
    timing_add_tool(&worker->timing_log, &worker->state.timing, operation->name, duration_ms);
    worker_tell_warnings(worker, subject[0] ? subject : title_of(operation).text, &report->warnings);
    const char *text = report->text ? report->text : "Done\n";
    worker_tell(worker, SEVERITY_NOTE, "%s%s%s: %.*s", title_of(operation).text, subject[0] ? ", " : "",
                subject, (int)strcspn(text, "\n"), text);
    if (worker->report.text_length < MAX_REPORT_BYTES) {
        size_t length = strnlen(text, MAX_REPORT_BYTES);
        while (length > 0 && text[length - 1] != '\n') {
            length--;
        }
        report_line(&worker->report, "%s%s%.*s%s", subject, subject[0] ? "\n" : "", (int)length, text,
                    text[length] ? "(The command line prints the rest.)" : "");
    }
}

static const char *output_of(const Task *task) {
    return task->text.text[0] ? task->text.text : NULL;
}

static bool is_own_format(const Operation *operation, const char *output) {
    const Request request = {.steps = {{.operation = operation}}, .step_count = 1, .output = output};
    return request_wants_own_format(&request, operation);
}

static bool writes_itself(const Operation *operation, const char *output) {
    return output && (operation->output == OUTPUT_OWN || is_own_format(operation, output));
}

/* The pose goes into the points first, so that the tool's coordinates are those on the screen. */
static bool edit_with_tool(Worker *worker, const Task *task, Entry *entry, Report *report, Error *error) {
    Revisions *all = &worker->bench.revisions;
    cJSON *placing = edit_of_placing(entry->world_from_cloud);
    cJSON *tool = edit_of_tool(task->tool.operation, task->json);
    Revision *before = revision_retain(revision_unselected(entry->revision));
    const bool done = (pose_is_identity(entry->world_from_cloud) ||
                       revision_replace(&before, revision_extend(all, before, placing, error))) &&
                      worker_advance(worker, entry, revision_extend(all, before, tool, error), report, error);
    if (done) {
        entry->world_from_cloud = (Pose){.rotation = mat3d_identity()};
    }
    revision_release(before);
    cJSON_Delete(placing);
    cJSON_Delete(tool);
    return done;
}

static bool write_cloud(Worker *worker, const char *path, Cloud *cloud, Report *report, Error *error) {
    return cloud_move(cloud, worker->bench.cpu, error) &&
           cloud_write(path, cloud, ENCODING_BINARY, &report->warnings, error);
}

static bool run_on_scan(Worker *worker, const Task *task, Entry *entry, Error *error) {
    const double start_ms = platform_clock_ms();
    Report report = {0};
    Cloud cloud = {0};
    const ToolCall call = {.operation = task->tool.operation, .options = task->json};
    const bool done = operation_gives_cloud(call.operation)
                          ? edit_with_tool(worker, task, entry, &report, error)
                          : worker_world_cloud(worker, entry, false, worker->bench.device, &cloud, error) &&
                                workbench_run(&worker->bench, &call, &cloud, &report, error);
    if (done) {
        hear(worker, task, entry->name, &report, start_ms);
    }
    cloud_free(&cloud);
    report_free(&report);
    return done;
}

/* One run of an operation that works on files, or on all the chosen scans at once. */
typedef struct {
    const Task *task;
    Path scratch; /* A folder, once it is needed. */
    Names inputs;
    Names input_names; /* Of those that are scans. */
    Path output;
    Cloud cloud;
    Report report;
} Errand;

static bool scratch_path(Worker *worker, Errand *errand, const char *ending, Path *path, Error *error) {
    if (!errand->scratch.text[0]) {
        if (!journal_begin(&worker->journal, error)) {
            return false;
        }
        errand->scratch = path_aside(path_join(worker->journal.folder.text, "tool").text);
    }
    char name[2 * LABEL_CAPACITY];
    snprintf(name, sizeof name, "%zu%s", errand->inputs.count + 1, ending);
    *path = path_join(errand->scratch.text, name);
    return folder_create(errand->scratch.text, error);
}

/* PCD keeps the sensor's pose, and PLY the faces. */
static bool hand_over_as_file(Worker *worker, Errand *errand, const Entry *entry, Error *error) {
    char name[2 * LABEL_CAPACITY];
    snprintf(name, sizeof name, "%s%s", entry->name,
             entry->revision->origin->is_simulated ? " (simulated)" : "");
    if (!names_add(&errand->input_names, name, error)) {
        return false;
    }
    if (entry_is_plain_map(entry)) {
        return names_add(&errand->inputs, entry->revision->origin->path.text, error);
    }
    Cloud cloud = {0};
    Path path;
    const bool written = worker_world_cloud(worker, entry, false, worker->bench.cpu, &cloud, error) &&
                         scratch_path(worker, errand, cloud.triangles ? ".ply" : ".pcd", &path, error) &&
                         cloud_write(path.text, &cloud, ENCODING_BINARY, NULL, error) &&
                         names_add(&errand->inputs, path.text, error);
    cloud_free(&cloud);
    return written;
}

static bool hand_over_path(Errand *errand, const Entry *const *chosen, int count, Error *error) {
    const Task *task = errand->task;
    if (task->tool.input.text[0]) {
        return names_add(&errand->inputs, task->tool.input.text, error);
    }
    const char *wanted = task->tool.operation->input_name;
    if (!wanted || !path_has_extension(wanted, ".bt")) {
        return FAIL_USAGE(error, "choose its input");
    }
    for (int i = count - 1; i >= 0; i--) {
        if (entry_is_plain_map(chosen[i])) {
            return names_add(&errand->inputs, chosen[i]->revision->origin->path.text, error);
        }
    }
    return FAIL_USAGE(error, "choose an occupancy map that has not been moved or edited");
}

static bool hand_over_inputs(Worker *worker, Errand *errand, Error *error) {
    const InputKind kind = errand->task->tool.operation->input;
    const Entry *chosen[MAX_SCANS];
    const int count = worker_chosen(worker, errand->task, chosen);
    if (kind == INPUT_NONE || kind == INPUT_PATH) {
        return kind == INPUT_NONE || hand_over_path(errand, chosen, count, error);
    }
    if (kind == INPUT_PATHS) {
        return !errand->task->tool.input.text[0] || hand_over_path(errand, chosen, count, error);
    }
    const bool reports_names = errand->task->tool.operation->topic == TOPIC_SCANNING;
    if (kind == INPUT_CLOUD || (count == 1 && !reports_names && !entry_is_plain_map(chosen[0]))) {
        return worker_merged_cloud(worker, chosen, count, false, &errand->cloud, &errand->report.warnings,
                                   error) &&
               cloud_move(&errand->cloud, worker->bench.device, error);
    }
    /* A map to add to comes first. */
    bool done = true;
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; done && i < count; i++) {
            if (entry_is_plain_map(chosen[i]) == (pass == 0)) {
                done = worker_may_go_on(worker, error) && hand_over_as_file(worker, errand, chosen[i], error);
            }
        }
    }
    return done;
}

static bool choose_output(Worker *worker, Errand *errand, Error *error) {
    const Operation *operation = errand->task->tool.operation;
    const char *given = output_of(errand->task);
    if (given) {
        errand->output = errand->task->text;
        if (operation->output == OUTPUT_OWN) {
            return !operation->own_formats || is_own_format(operation, given) ||
                   FAIL_USAGE(error, "it writes %s files, not %s", operation->own_formats[0], given);
        }
        return operation->output == OUTPUT_NONE || is_own_format(operation, given) ||
               cloud_can_write(given, ENCODING_BINARY, error);
    }
    if (operation_gives_cloud(operation) || is_own_format(operation, "map.bt")) {
        return scratch_path(worker, errand, operation_gives_cloud(operation) ? ".ply" : ".bt",
                            &errand->output, error);
    }
    return operation->output == OUTPUT_NONE || operation->output_is_optional ||
           FAIL_USAGE(error, "choose where its result goes");
}

/* The line that names a file which is about to be removed. */
static void drop_last_line_with(Report *report, const char *part) {
    char *end = report->text ? strstr(report->text, part) : NULL;
    while (end && end > report->text && end[-1] != '\n') {
        end--;
    }
    if (end) {
        *end = '\0';
    }
}

static bool run_errand(Worker *worker, Errand *errand, Error *error) {
    const double start_ms = platform_clock_ms();
    const Task *task = errand->task;
    const Operation *operation = task->tool.operation;
    if (!hand_over_inputs(worker, errand, error) || !choose_output(worker, errand, error)) {
        return false;
    }
    const char *output =
        errand->output.text[0] && operation->output != OUTPUT_NONE ? errand->output.text : NULL;
    const ToolCall call = {operation,
                           task->json,
                           (const char **)errand->inputs.items,
                           (int)errand->inputs.count,
                           output,
                           (const char **)errand->input_names.items};
    if (!workbench_run(&worker->bench, &call, &errand->cloud, &errand->report, error) ||
        (output && !writes_itself(operation, output) &&
         !write_cloud(worker, output, &errand->cloud, &errand->report, error))) {
        return false;
    }
    const bool is_temporary = output && !output_of(task);
    if (is_temporary) {
        drop_last_line_with(&errand->report, output);
    }
    const bool joins_list = is_temporary || (output && path_has_extension(output, ".bt"));
    if (joins_list && !worker_import(worker, output, title_of(operation).text, is_temporary, error)) {
        return false;
    }
    hear(worker, task, "", &errand->report, start_ms);
    return true;
}

static bool run_tool(Worker *worker, const Task *task, Error *error) {
    const Operation *operation = task->tool.operation;
    const Entry *chosen[MAX_SCANS];
    if (operation_takes_cloud(operation) && worker_chosen(worker, task, chosen) == 0) {
        return FAIL_USAGE(error, "%s needs a scan; take or open one, and choose it", operation->name);
    }
    report_free(&worker->report);
    if (operation->input == INPUT_CLOUD && operation->output != OUTPUT_OWN && !output_of(task)) {
        return worker_change_scans(worker, task, title_of(operation).text, run_on_scan, error);
    }
    Errand errand = {.task = task};
    const bool done = run_errand(worker, &errand, error);
    if (errand.scratch.text[0]) {
        file_remove_tree(errand.scratch.text);
    }
    names_free(&errand.inputs);
    names_free(&errand.input_names);
    cloud_free(&errand.cloud);
    report_free(&errand.report);
    return done;
}

void studio_run_tool(Studio *studio, ScanIds scans, const Operation *operation, const void *settings,
                     const char *input, const char *output) {
    static const TaskType type = {
        .activity = "Running the tool", .failure = "The tool failed", .can_cancel = true, .run = run_tool};
    const Task task = {
        &type,
        .text = path_join("", output ? output : ""),
        .json = options_to_json(operation->parameters, settings ? settings : operation->defaults),
        .tool = {operation, path_join("", input ? input : "")},
    };
    mailbox_post(&studio->mailbox, &task, scans);
}
