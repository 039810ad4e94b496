#include "app/studio/worker.h"

#include "app/studio/log.h"
bool worker_should_stop(void *context) {
    Worker *worker = context;
    Mailbox *mailbox = worker->mailbox;
    return worker->can_stop && (atomic_load(&mailbox->cancels) != worker->cancels ||
                                (worker->stops_at_close && atomic_load(&mailbox->is_closing)));
}

bool worker_may_go_on(Worker *worker, Error *error) {
    return !worker_should_stop(worker) || FAIL(error, "the work was cancelled");
}

static void open_gpu(Worker *worker) {
    Error error;
    Device *gpu = device_open(DEVICE_CUDA, &error);
    if (gpu) {
        worker->state.timing.link_gb_per_s = measure_link(gpu);
        device_watch(gpu, worker_should_stop, worker);
        if (device_recover(gpu)) {
            worker->bench.device = worker->bench.gpu = gpu;
            log_add(worker->journal.home.text, SEVERITY_NOTE, device_info(gpu)->name);
            return;
        }
        device_check(gpu, &error);
        device_close(gpu);
    }
    worker_tell(worker, worker->device_choice == CHOOSE_CUDA ? SEVERITY_ERROR : SEVERITY_NOTE,
                "Working on the CPU, because %s", error.message);
}

static bool start(Worker *worker, const Task *task, Error *error) {
    (void)task, (void)error;
    device_watch(worker->bench.cpu, worker_should_stop, worker);
    if (worker->device_choice != CHOOSE_CPU) {
        open_gpu(worker);
    }
    worker->state.device = *device_info(worker->bench.device);
    worker_load_tables(worker);
    worker_start_source(worker);
    worker_recover(worker);
    return true;
}

const TaskType START_TASK = {.activity = "Starting", .run = start};

static bool attempt_task(Worker *worker, const void *context, Error *error) {
    const Task *task = context;
    const TaskType *type = task->type;
    return type->run ? type->run(worker, task, error)
                     : worker_change_scans(worker, task, type->label, type->change, error);
}

static void perform(Worker *worker, const Task *task) {
    const TaskType *type = task->type;
    worker->can_stop = type->can_cancel;
    worker->task_began = worker->bench.revisions.clock;
    if (type->activity) {
        worker_show_progress(worker, type->activity, 0, 1);
    }
    Error error = {0};
    if (worker_try(worker, attempt_task, task, &error)) {
        return;
    }
    if (worker_should_stop(worker)) {
        worker_tell(worker, SEVERITY_NOTE, "Cancelled");
    } else {
        worker_tell(worker, SEVERITY_ERROR, "%s: %s", type->failure ? type->failure : "Cannot do that",
                    error.message);
    }
}

/* What a task has left to show. A cancel from now on puts that off until after the next task. */
static void settle(Worker *worker) {
    worker->can_stop = false;
    worker_tidy_memory(worker);
    worker->can_stop = worker->stops_at_close = true;
    worker->cancels = atomic_load(&worker->mailbox->cancels);
    worker_restore_clouds(worker);
    worker_refresh_picture(worker);
    worker_refresh_measures(worker);
    worker->can_stop = worker->stops_at_close = false;
}

static void run_task(Worker *worker, Task *task) {
    if (!task->is_cancelled) {
        perform(worker, task);
    }
    settle(worker);
    worker->state.requests_done = task->number;
    worker_show_progress(worker, "", 0, 1);
    task_free(task);
}

static void finish(Worker *worker) {
    worker_stop_run(worker, true);
    worker_leave_project(worker);
    source_setup_close(&worker->setup);
    worker_reset_view(worker);
    worker_close_wizard(worker);
    picture_release(worker->picture);
    measured_scan_release(worker->measured);
    align_outcome_release(worker->aligned);
    report_free(&worker->report);
    preferences_save(worker->preferences, &(Error){0});
}

void *worker_main(void *context) {
    Worker *worker = context;
    for (;;) {
        /* Read first: every task was posted before the mailbox closed. */
        const bool is_closing = atomic_load(&worker->mailbox->is_closing);
        Task *task = mailbox_take(worker->mailbox, &worker->cancels);
        const bool was_idle = !task;
        if (task) {
            run_task(worker, task);
        } else if (is_closing) {
            break;
        }
        worker_free_snapshots(worker, false);
        const double due_ms = fmin(worker_tend_source(worker), worker_tend_handheld(worker));
        /* A task that slept meanwhile may have used up a nudge, so look once more before sleeping. */
        if (was_idle) {
            mailbox_sleep(worker->mailbox, fmin(due_ms, worker_tend_view(worker)));
        }
    }
    finish(worker);
    platform_join_helper_threads();
    return NULL;
}
