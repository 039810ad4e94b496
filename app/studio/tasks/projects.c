/* Opening, saving and recovering projects. */
#include "app/studio/folders.h"
#include "app/studio/worker.h"

#include <errno.h>

/* The serial of no list: recovered work differs from whatever was saved. */
static const uint64_t NEVER_SAVED = UINT64_MAX;

bool path_is_project(const char *path) {
    const Path inside = path_join(path, PROJECT_FILE_NAME);
    return platform_file_status(strcmp(path_name(path), PROJECT_FILE_NAME) == 0 ? path : inside.text).kind ==
           FILE_REGULAR;
}

bool worker_has_unsaved_work(const Worker *worker) {
    const ScanList *list = history_current(&worker->history);
    return list->serial != worker->saved_serial && (list->count > 0 || worker->state.project.text[0]);
}

/* It borrows the list. */
static ProjectFile current_file(const Worker *worker) {
    return (ProjectFile){*history_current(&worker->history), worker->state.settings, worker->state.project};
}

bool worker_record(Worker *worker) {
    if (!worker_has_unsaved_work(worker)) {
        journal_clear(&worker->journal);
        return true;
    }
    const ProjectFile file = current_file(worker);
    Error error;
    const bool recorded = journal_record(&worker->journal, &file, &error);
    if (!recorded && !worker->is_journal_failing) {
        worker_tell(worker, SEVERITY_WARNING,
                    "Changes from now on would not survive a crash, so save the project soon: %s",
                    error.message);
    }
    worker->is_journal_failing = !recorded;
    return recorded;
}

void worker_note_recent(Worker *worker, const char *path) {
    Path absolute;
    if (platform_absolute_path(path, &absolute)) {
        preferences_add_recent(worker->preferences, absolute.text);
        preferences_save(worker->preferences, &(Error){0});
    }
}

static void close_project(Worker *worker, bool keeps_journal) {
    worker_stop_run(worker, false);
    darkroom_free(&worker->bench.darkroom);
    history_restart(&worker->history, &(ScanList){0});
    journal_end(&worker->journal, keeps_journal);
    platform_unlock_folder(worker->project_lock);
    worker->project_lock = NULL;
    worker->state.project = (Path){""};
    worker->saved_serial = 0;
    report_free(&worker->report);
}

void worker_leave_project(Worker *worker) {
    close_project(worker, worker_has_unsaved_work(worker));
}

/* Takes over the file's list and the lock. */
static void enter_project(Worker *worker, ProjectFile *file, const char *folder, FolderLock *lock,
                          bool is_recovered) {
    worker->project_lock = lock;
    worker->state.project = path_join("", lock ? folder : "");
    worker->state.settings = file->settings;
    worker->saved_serial = is_recovered ? NEVER_SAVED : 0;
    worker->last_id = 0;
    for (int i = 0; i < file->list.count; i++) {
        worker->last_id = MAX(worker->last_id, file->list.entries[i].id);
    }
    if (is_recovered) {
        worker_tell(worker, SEVERITY_WARNING, "Recovered unsaved work with %d scan%s", file->list.count,
                    file->list.count == 1 ? "" : "s");
    }
    history_restart(&worker->history, &file->list);
}

void worker_recover(Worker *worker) {
    ProjectFile file;
    Warnings warnings = {0};
    int others;
    if (journal_adopt(&worker->journal, NULL, &worker->bench.revisions, &file, &others, &warnings)) {
        const char *project = file.project.text;
        enter_project(worker, &file, project, project[0] ? platform_lock_folder(project) : NULL, true);
    }
    worker_tell_warnings(worker, "Cannot recover some unsaved work", &warnings);
    if (others > 0) {
        worker_tell(
            worker, SEVERITY_NOTE,
            "There is older unsaved work too; once this is saved or discarded, the next start recovers it");
    }
}

static FolderLock *lock_project(const char *folder, Error *error) {
    FolderLock *lock = platform_lock_folder(folder);
    if (!lock) {
        error_set(error, ERROR_FAILED, "%s: %s", folder,
                  errno == EBUSY ? "another Nonius Studio has this project open" : strerror(errno));
    }
    return lock;
}

bool worker_open_project(Worker *worker, const char *path, Error *error) {
    Path folder;
    if (!path_is_project(path) || !platform_absolute_path(path, &folder)) {
        return FAIL(error,
                    platform_file_status(path).kind == FILE_MISSING ? "%s does not exist"
                                                                    : "%s holds no " PROJECT_FILE_NAME,
                    path);
    }
    if (platform_file_status(folder.text).kind != FILE_FOLDER) {
        folder = path_folder(folder.text);
    }
    if (strcmp(folder.text, worker->state.project.text) == 0) {
        return true;
    }
    FolderLock *lock = lock_project(folder.text, error);
    Journal journal = {.home = worker->journal.home};
    ProjectFile file = {0};
    Revisions *revisions = &worker->bench.revisions;
    int others;
    const bool is_recovered = lock && journal_adopt(&journal, folder.text, revisions, &file, &others, NULL);
    if (!lock || !(is_recovered || project_file_read(folder.text, false, revisions, &file, error))) {
        scan_list_free(&file.list);
        platform_unlock_folder(lock);
        return false;
    }
    if (worker_has_unsaved_work(worker)) {
        worker_tell(worker, SEVERITY_NOTE, "The unsaved work is put aside, and the next start recovers it");
    }
    worker_leave_project(worker);
    worker->journal = journal;
    worker_tell(worker, SEVERITY_NOTE, "Opened %s", folder.text);
    enter_project(worker, &file, folder.text, lock, is_recovered);
    worker_note_recent(worker, folder.text);
    return true;
}

static bool new_project(Worker *worker, const Task *task, Error *error) {
    (void)task, (void)error;
    close_project(worker, false);
    worker->last_id = 0;
    return true;
}

void studio_new_project(Studio *studio) {
    static const TaskType type = {.run = new_project};
    mailbox_post(&studio->mailbox, &(Task){.type = &type}, NO_SCANS);
}

/* Nothing is ever written over, or among, files that are not a project of a format that we know. */
static bool check_destination(const char *folder, Error *error) {
    if (!path_is_project(folder)) {
        return folder_is_vacant(folder) ||
               FAIL(error, "%s holds other files; choose a new or empty folder", folder);
    }
    Revisions revisions = {0};
    ProjectFile file;
    const bool is_readable = project_file_read(folder, false, &revisions, &file, error);
    scan_list_free(&file.list);
    return is_readable;
}

/* A kill between writing a project and clearing the journal must not leave the same work twice, once as the
 * project's and once as unsaved work that belongs elsewhere. So the journal names the new project first. */
static void bind_journal(Worker *worker, const char *folder) {
    if (worker->journal.lock && worker_has_unsaved_work(worker) &&
        strcmp(folder, worker->state.project.text) != 0) {
        ProjectFile file = current_file(worker);
        file.project = path_join("", folder);
        journal_record(&worker->journal, &file, &(Error){0});
    }
}

/* The data comes first, under names that the old project.json does not use; so until that is replaced, the
 * old project is whole. */
static bool write_project(Worker *worker, const char *folder, Error *error) {
    const ProjectFile file = current_file(worker);
    bool is_new[MAX_SCANS] = {false};
    bool written = true;
    for (int i = 0; written && i < file.list.count; i++) {
        const Entry *entry = &file.list.entries[i];
        const Origin *origin = entry->revision->origin;
        is_new[i] = platform_file_status(origin_path_in(folder, origin->key).text).kind == FILE_MISSING;
        /* Data that is gone from the project itself cannot be copied, and must not keep the rest from being
         * saved. */
        if (is_new[i] && !origin_is_in(origin, folder)) {
            worker_show_progress(worker, "Saving", i, file.list.count);
            written = origin_copy_to(origin, folder, true, error) || FAIL_IN(error, "%s", entry->name);
        }
    }
    const Path data = path_join(folder, DATA_FOLDER_NAME);
    platform_flush(data.text);
    if (written) {
        bind_journal(worker, folder);
        if (project_file_write(folder, false, &file, error)) {
            return true;
        }
        worker_record(worker);
    }
    for (int i = 0; i < file.list.count; i++) {
        if (is_new[i]) {
            data_remove(origin_path_in(folder, file.list.entries[i].revision->origin->key).text);
        }
    }
    platform_remove(data.text);
    return false;
}

/* The project keeps only what its list needs; what only undo needs goes to the journal. */
static void settle_data(Worker *worker, const char *folder) {
    Workbench *bench = &worker->bench;
    const ScanList *list = history_current(&worker->history);
    for (Revision *revision = bench->revisions.first; revision; revision = revision->next) {
        Origin *origin = revision->origin;
        if (revision->parent) {
            continue;
        }
        if (scan_list_uses(list, origin)) {
            if (origin->own_frames) {
                darkroom_forget(&bench->darkroom);
            }
            origin_move_to(origin, folder);
        } else if (origin_is_in(origin, folder) && journal_begin(&worker->journal, &(Error){0})) {
            origin_store(origin, worker->journal.folder.text, &(Error){0});
        }
    }
    data_folder_sweep(folder, &bench->revisions);
    if (worker->journal.lock) {
        data_folder_sweep(worker->journal.folder.text, &bench->revisions);
    }
}

static bool save_into(Worker *worker, const char *given, Error *error) {
    Path folder;
    if (!platform_absolute_path(given, &folder)) {
        return FAIL(error, "%s: %s", given, strerror(errno));
    }
    const bool is_own = strcmp(folder.text, worker->state.project.text) == 0;
    FolderLock *lock = is_own ? NULL : lock_project(folder.text, error);
    if (!(is_own || (lock && check_destination(folder.text, error))) ||
        !write_project(worker, folder.text, error)) {
        platform_unlock_folder(lock);
        return false;
    }
    if (!is_own) {
        platform_unlock_folder(worker->project_lock);
        worker->project_lock = lock;
        worker->state.project = folder;
    }
    worker->saved_serial = history_current(&worker->history)->serial;
    worker->is_journal_failing = false;
    journal_clear(&worker->journal);
    settle_data(worker, folder.text);
    worker_note_recent(worker, folder.text);
    worker_tell(worker, SEVERITY_NOTE, "Saved %s", folder.text);
    return true;
}

static bool save(Worker *worker, const Task *task, Error *error) {
    Path folder = task->text.text[0] ? task->text : worker->state.project;
    if (strcmp(path_name(folder.text), PROJECT_FILE_NAME) == 0) {
        folder = path_folder(folder.text);
    }
    if (!folder.text[0]) {
        return FAIL_USAGE(error, "choose a folder for the project");
    }
    const bool is_new = platform_file_status(folder.text).kind == FILE_MISSING;
    const bool saved = folder_create(folder.text, error) && save_into(worker, folder.text, error);
    if (is_new && !saved) {
        platform_remove(folder.text);
    }
    return saved;
}

void studio_save(Studio *studio, const char *folder) {
    static const TaskType type = {.activity = "Saving", .failure = "Cannot save", .run = save};
    mailbox_post(&studio->mailbox, &(Task){&type, .text = path_join("", folder ? folder : "")}, NO_SCANS);
}
