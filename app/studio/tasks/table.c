/* Setting up the turntable, and calibrating its axis. */
#include "app/studio/folders.h"
#include "app/studio/table_bench.h"
#include "app/turntable/table_job.h"

static const char *const FILE_NAMES[] = {"turntable.yaml", "simulated-turntable.yaml"};

const TableSetup *state_table(const StudioState *state) {
    return &state->turntable.tables[source_is_simulated(&state->source)];
}

void worker_load_tables(Worker *worker) {
    for (size_t i = 0; i < COUNT_OF(FILE_NAMES); i++) {
        const Path path = path_join(worker->journal.home.text, FILE_NAMES[i]);
        TableSetup *table = &worker->state.turntable.tables[i];
        const bool exists =
            worker->journal.home.text[0] && platform_file_status(path.text).kind != FILE_MISSING;
        Error error;
        if (exists && table_setup_read(path.text, table, &error)) {
            continue;
        }
        if (exists) {
            worker_tell(worker, SEVERITY_WARNING, "The turntable must be set up again: %s", error.message);
        }
        *table = table_setup_defaults();
        table->drive.kind = i ? DRIVE_SIMULATED : DRIVE_HAND;
    }
}

static void keep_table(Worker *worker, const TableSetup *table) {
    const bool is_simulated = source_is_simulated(&worker->state.source);
    const char *home = worker->journal.home.text;
    worker->state.turntable.tables[is_simulated] = *table;
    Error error;
    /* A motor whose port is still to be typed cannot be stored yet. */
    if (home[0] && table_drive_check(&table->drive, &error) &&
        (!folder_create(home, &error) ||
         !table_setup_write(path_join(home, FILE_NAMES[is_simulated]).text, table, &error))) {
        worker_tell(worker, SEVERITY_WARNING, "The turntable is not kept for the next start: %s",
                    error.message);
    }
}

static bool set_table(Worker *worker, const Task *task, Error *error) {
    TableDrive drive = task->table.drive;
    drive.kind = DRIVE_HAND;
    if (!table_drive_check(&drive, error)) {
        return false;
    }
    worker->state.turntable.axis_figures[0] = '\0';
    keep_table(worker, &task->table);
    return true;
}

void studio_set_table(Studio *studio, const TableSetup *table) {
    static const TaskType type = {.failure = "Cannot change the turntable", .run = set_table};
    mailbox_post(&studio->mailbox, &(Task){&type, .table = *table}, NO_SCANS);
}

static bool calibrate_axis(Worker *worker, const Task *task, Error *error) {
    TableSetup table = *state_table(&worker->state);
    TableBench bench;
    AxisFit fit;
    Report report = {0};
    const bool done = table_bench_open(&bench, worker, task->type->activity, error) &&
                      turntable_calibrate(bench.scanner, worker->bench.device, &task->axis_plan,
                                          bench.attendant, &table, &fit, &report.warnings, error);
    worker_tell_warnings(worker, "The turntable", &report.warnings);
    if (done) {
        TurntableState *state = &worker->state.turntable;
        keep_table(worker, &table);
        report_axis(&report, &table, &fit, (int)task->axis_plan.stops);
        snprintf(state->axis_figures, sizeof state->axis_figures, "%s", report.text ? report.text : "");
        worker_tell(worker, SEVERITY_NOTE, "The turntable's axis is calibrated");
    }
    report_free(&report);
    return table_bench_close(&bench, done, error);
}

void studio_calibrate_axis(Studio *studio, const AxisPlan *plan) {
    static const TaskType type = {.activity = "Calibrating the axis",
                                  .failure = "Cannot calibrate the axis",
                                  .can_cancel = true,
                                  .run = calibrate_axis};
    mailbox_post(&studio->mailbox, &(Task){&type, .axis_plan = *plan}, NO_SCANS);
}
