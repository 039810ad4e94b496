/* How tasks change the scan list: on a copy, which becomes one step of the history. */
#include "app/studio/worker.h"

bool task_names(const Task *task, const Entry *entry) {
    for (int i = 0; i < task->scan_count; i++) {
        if (task->scans[i] == entry->id) {
            return true;
        }
    }
    return task->scan_count < 0 && !entry->is_hidden;
}

int worker_chosen(const Worker *worker, const Task *task, const Entry **chosen) {
    const ScanList *list = history_current(&worker->history);
    int count = 0;
    for (int i = 0; i < list->count; i++) {
        if (task_names(task, &list->entries[i])) {
            chosen[count++] = &list->entries[i];
        }
    }
    return count;
}

void worker_commit(Worker *worker, ScanList *list, const char *label, bool amends) {
    history_push(&worker->history, list, label, amends);
    worker_record(worker);
}

static bool store(Worker *worker, const Entry *entry, Error *error) {
    Origin *origin = entry->revision->origin;
    Error cause;
    if (origin->is_stored || (journal_begin(&worker->journal, &cause) &&
                              origin_store(origin, worker->journal.folder.text, &cause))) {
        return true;
    }
    worker_tell(worker, SEVERITY_WARNING, "%s would not survive a crash, so save the project soon: %s",
                entry->name, cause.message);
    return origin_keep_in_memory(origin, worker->bench.cpu, error);
}

bool worker_add_scan(Worker *worker, const Entry *entry, const char *label, Error *error) {
    ScanList list;
    if (!scan_list_copy(&list, history_current(&worker->history), error)) {
        return false;
    }
    revision_retain(entry->revision);
    if (!scan_list_add(&list, entry, error) || !store(worker, entry, error)) {
        scan_list_free(&list);
        return false;
    }
    worker->last_id = MAX(worker->last_id, entry->id);
    history_push(&worker->history, &list, label, false);
    if (worker_record(worker) && worker->journal.lock) {
        data_folder_sweep(worker->journal.folder.text, &worker->bench.revisions);
    }
    return true;
}

typedef struct {
    const Task *task;
    Change *change;
    Entry *entry;
} Changing;

static bool attempt_change(Worker *worker, const void *context, Error *error) {
    const Changing *changing = context;
    return worker_may_go_on(worker, error) &&
           changing->change(worker, changing->task, changing->entry, error);
}

static bool is_same_entry(const Entry *a, const Entry *b) {
    return a->revision == b->revision && a->is_hidden == b->is_hidden && strcmp(a->name, b->name) == 0 &&
           memcmp(&a->tint, &b->tint, sizeof a->tint) == 0 &&
           same_place(a->world_from_cloud, b->world_from_cloud);
}

bool worker_change_scans(Worker *worker, const Task *task, const char *label, Change *change, Error *error) {
    const ScanList *before = history_current(&worker->history);
    const Entry *chosen[MAX_SCANS];
    const int count = worker_chosen(worker, task, chosen);
    ScanList list;
    bool done = scan_list_copy(&list, before, error);
    bool differs = false;
    for (int i = 0; done && i < count; i++) {
        if (count > 1 && task->type->activity) {
            worker_show_progress(worker, task->type->activity, i, count);
        }
        const Changing changing = {task, change, &list.entries[chosen[i] - before->entries]};
        done = worker_try(worker, attempt_change, &changing, error) || FAIL_IN(error, "%s", chosen[i]->name);
        differs |= !is_same_entry(changing.entry, chosen[i]);
    }
    if (done && differs) {
        worker_commit(worker, &list, label, task->amends);
    }
    scan_list_free(&list);
    return done;
}

bool worker_advance(Worker *worker, Entry *entry, Revision *revision, Report *report, Error *error) {
    if (!revision || !workbench_develop(&worker->bench, revision, report, error)) {
        revision_release(revision);
        return false;
    }
    return revision_replace(&entry->revision, revision);
}

static bool attempt_developing(Worker *worker, const void *entry, Error *error) {
    return workbench_develop(&worker->bench, ((const Entry *)entry)->revision, NULL, error);
}

static bool lacks_cloud(const Entry *entry) {
    return !entry->revision->result && !entry->revision->has_failed;
}

/* True if it found work. */
static bool restore_each(Worker *worker, bool takes_hidden) {
    const ScanList *list = history_current(&worker->history);
    bool has_worked = false;
    for (int i = 0; i < list->count && !worker_should_stop(worker); i++) {
        const Entry *entry = &list->entries[i];
        if (!lacks_cloud(entry) || (entry->is_hidden && !takes_hidden)) {
            continue;
        }
        has_worked = true;
        worker_show_progress(worker, "Loading scans", i, list->count);
        Error error;
        if (!worker_try(worker, attempt_developing, entry, &error) && !worker_should_stop(worker)) {
            entry->revision->has_failed = true;
            worker_tell(worker, SEVERITY_ERROR, "Cannot show %s: %s", entry->name, error.message);
        }
    }
    return has_worked;
}

void worker_restore_clouds(Worker *worker) {
    const bool restored_visible = restore_each(worker, false);
    /* A GPU that is lost on the way takes the first ones with it. */
    if (restore_each(worker, true) || restored_visible) {
        worker_tidy_memory(worker);
        restore_each(worker, true);
    }
}
