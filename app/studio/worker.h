/* Inside Studio: what its worker thread owns, and what the tasks share. Each file of tasks/ holds some calls
 * of studio.h, which run on the window's thread and only post, beside the worker's side of them. */
#pragma once

#include "app/studio/history.h"
#include "app/studio/journal.h"
#include "app/studio/mailbox.h"
#include "app/studio/picture.h"
#include "app/studio/preferences.h"
#include "app/studio/source_setup.h"
#include "app/studio/timing_log.h"
#include "app/studio/workbench.h"

typedef struct Snapshot Snapshot;
typedef struct Wizard Wizard;
typedef struct Roaming Roaming;

enum {
    GROWING_MODEL,
    GROWING_UNSEEN,
    GROWING_CLOUDS,
};

typedef struct {
    LiveChoice choice;
    LiveFrame *frame;
    uint64_t frames_taken;
    double due_ms;
    double began_ms; /* Of the frame in hand, */
    bool gave_way;   /* and whether it was given up for other work. */
} LiveView;

struct Worker {
    Mailbox *mailbox;
    Preferences *preferences;
    DeviceChoice device_choice;
    size_t undo_bytes;

    Workbench bench;
    Device *lost_gpu; /* Stays open for the snapshots that still point into it. */
    SourceSetup setup;
    LiveView view;
    Wizard *wizard; /* NULL unless a calibration is under way. */
    History history;
    uint32_t last_id;
    Entry live; /* Its revision is NULL if there is none. */

    FolderLock *project_lock;
    uint64_t saved_serial; /* Of the list that the project's folder holds. */
    Journal journal;
    bool is_journal_failing; /* The operator has been told. */

    bool can_stop; /* The work in hand stops if the mailbox's count of cancels leaves the next one. */
    unsigned cancels;
    bool stops_at_close;
    unsigned run_cancels; /* Likewise for continuous scanning. */
    uint64_t task_began;  /* On the revisions' clock. */

    StudioState state; /* Less its scans, report and picture. */
    Report report;
    TimingLog timing_log;
    PictureChoice picture_choice;
    Picture *picture;
    uint32_t measured_scan;
    MeasuredScan *measured;
    AlignOutcome *aligned;
    Roaming *roaming;                /* NULL unless a handheld run is under way. */
    Result *growing[GROWING_CLOUDS]; /* Its clouds; each may be NULL. */
    Snapshot *snapshots;
};

struct Studio {
    Mailbox mailbox;
    Preferences preferences;
    pthread_t thread;
    Worker worker;
};

/* worker.c */

extern const TaskType START_TASK;
/* In these two, `context` is the Worker. */
void *worker_main(void *context);
bool worker_should_stop(void *context);
/* False, with an error, if the work in hand should stop. */
bool worker_may_go_on(Worker *worker, Error *error);

/* snapshot.c */

/* False if memory is short; the window then keeps the snapshot before. */
bool worker_publish(Worker *worker);
/* Frees those that the window cannot see any more, or at the end all. True if only the latest is left. */
bool worker_free_snapshots(Worker *worker, bool all);
/* Publishes this activity, as step `done` of `count`. */
void worker_show_progress(Worker *worker, const char *activity, int done, int count);
void worker_tell(Worker *worker, Severity severity, const char *format, ...) PRINTF_LIKE(3);
void worker_tell_warnings(Worker *worker, const char *subject, const Warnings *warnings);

/* memory.c */

typedef bool Attempt(Worker *worker, const void *context, Error *error);
/* If the card is full, makes room and tries again; if it stays so or is lost, does the work on the CPU. */
bool worker_try(Worker *worker, Attempt *attempt, const void *context, Error *error);
/* Between tasks: notices a lost GPU, bounds what undo holds, and leaves room on the card for the viewer. */
void worker_tidy_memory(Worker *worker);

/* changes.c */

bool task_names(const Task *task, const Entry *entry);
/* Fills `chosen`, which has room for MAX_SCANS, from the current list. Returns their number. */
int worker_chosen(const Worker *worker, const Task *task, const Entry **chosen);
/* Makes the list the current one, as a step that can be undone, and records it in the journal. */
void worker_commit(Worker *worker, ScanList *list, const char *label, bool amends);
/* The same for the current list and one more scan, whose origin is stored first. Retains its revision. */
bool worker_add_scan(Worker *worker, const Entry *entry, const char *label, Error *error);
/* Changes all the task's scans in one step, or none. If nothing differs then, there is no step. */
bool worker_change_scans(Worker *worker, const Task *task, const char *label, Change *change, Error *error);
/* Develops `revision` and gives it to the entry. Takes over the reference, which may be NULL after a failure.
 */
bool worker_advance(Worker *worker, Entry *entry, Revision *revision, Report *report, Error *error);
/* Develops the current scans that have no cloud: after opening, undoing or a loss. */
void worker_restore_clouds(Worker *worker);

/* tasks/scanning.c */

/* Lets go of all that points into the source's buffers, or describes it. */
void worker_leave_source(Worker *worker);
void worker_start_source(Worker *worker);
/* Makes it the one that the next run starts with. */
void worker_remember_source(Worker *worker);
/* Tries again to open one that failed to. `activity` is shown after any wait. */
bool worker_await_source(Worker *worker, const char *activity, Error *error);
/* Notices that the source is ready, and takes a continuous scan if one is due. Returns when to come back. */
double worker_tend_source(Worker *worker);
void worker_stop_run(Worker *worker, bool keeps_last);
void worker_drop_live(Worker *worker);
/* The live scan, or else the last in the list that has frames; or NULL. */
const Entry *worker_newest_frames(const Worker *worker);
/* A new scan of these frames, which is shown and then kept. */
bool worker_scan_from(Worker *worker, Source *source, const char *name, Error *error);

/* tasks/hardware.c */

/* NULL unless the source is a scanner, and open. */
Scanner *worker_scanner(const Worker *worker);
/* Ends any continuous run. NULL on failure. */
Scanner *worker_await_scanner(Worker *worker, const char *activity, Error *error);
/* As worker_start_source, but a scanner stays connected if it can. */
void worker_change_source(Worker *worker);

/* tasks/live_view.c */

/* Takes a frame if one is due. Returns when to come back. */
double worker_tend_view(Worker *worker);
/* For work that holds a camera itself: shows its image, and where the board is in it. */
bool worker_show_image(Worker *worker, const Image *image, const Board *board, Error *error);
/* Forgets its frame, or its failure. */
void worker_reset_view(Worker *worker);
/* Accepts NULL. */
void live_frame_release(LiveFrame *frame);

/* tasks/calibrating.c */

/* The operator's source, with what a calibration under way needs changed. */
SourceSettings worker_source_in_use(const Worker *worker);
void worker_close_wizard(Worker *worker);

/* tasks/table.c */

void worker_load_tables(Worker *worker);

/* tasks/pictures.c */

void worker_refresh_picture(Worker *worker);

/* tasks/fitting.c */

/* NULL, with an error, if the current list has no such scan. */
const Entry *worker_one_scan(const Worker *worker, uint32_t scan, Error *error);
/* A copy of the current list, with measurements of its own to change. */
bool worker_begin_measuring(Worker *worker, ScanList *list, Error *error);

/* tasks/measures.c */

void worker_refresh_measures(Worker *worker);

/* tasks/aligning.c */

/* Accepts NULL. */
void align_outcome_release(AlignOutcome *outcome);
/* The last alignment, if its scans still lie as it left them; else NULL. */
AlignOutcome *worker_standing_alignment(const Worker *worker);
/* In the scan's own frame. NULL on failure. */
AlignView *worker_sample(Worker *worker, const Entry *entry, Error *error);

/* tasks/fusing.c */

/* A scan in its own frame, on the bench's device, to be read. The caller frees `copy`, whatever the outcome.
 */
bool worker_borrow_cloud(Worker *worker, const Entry *entry, Cloud *cloud, Cloud *copy, Error *error);
bool worker_extract(Worker *worker, Tsdf *tsdf, const FuseSettings *settings, Cloud *surface,
                    Warnings *warnings, Error *error);

typedef struct {
    const char *label;   /* Of the step. */
    const char *stem;    /* Of its name. */
    const Task *sources; /* Names the scans to hide. */
    Pose world_from_surface;
    uint32_t views;
    double voxel;
    bool is_simulated, is_in_mm;
} NewSurface;

/* Stores it and adds it to the list, in one step. The caller frees `surface`. */
bool worker_add_surface(Worker *worker, Cloud *surface, const NewSurface *about, Error *error);

/* tasks/roaming.c */

/* Takes a handheld run's next step if that is due. Returns when to come back. */
double worker_tend_handheld(Worker *worker);
void worker_end_handheld(Worker *worker, bool keeps_model);

/* tasks/files.c */

/* Adds a cloud or map to the list. If `is_temporary`, failing to store it is an error. */
bool worker_import(Worker *worker, const char *path, const char *name, bool is_temporary, Error *error);
/* A scan in the world's coordinates, on `device`. */
bool worker_world_cloud(Worker *worker, const Entry *entry, bool keeps_grid, Device *device, Cloud *cloud,
                        Error *error);
/* Several as one, on the CPU. */
bool worker_merged_cloud(Worker *worker, const Entry *const *entries, int count, bool keeps_grid,
                         Cloud *cloud, Warnings *warnings, Error *error);

/* tasks/projects.c */

bool worker_has_unsaved_work(const Worker *worker);
/* Brings the journal up to date with the current list. False if that failed, which the operator is told. */
bool worker_record(Worker *worker);
/* Takes up the newest work that an earlier run left, if there is any. */
void worker_recover(Worker *worker);
bool worker_open_project(Worker *worker, const char *path, Error *error);
/* Leaves any unsaved work for a later run to recover. */
void worker_leave_project(Worker *worker);
void worker_note_recent(Worker *worker, const char *path);
