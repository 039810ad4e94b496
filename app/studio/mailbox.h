/* All that the window's thread and the worker share: tasks go one way, and snapshots the other. */
#pragma once

#include "app/studio/history.h"
#include "app/studio/measurements.h"
#include "app/studio/part.h"
#include "app/studio/rigging.h"
#include "app/studio/roaming.h"
#include "app/studio/studio.h"
#include "app/studio/turntable.h"

#include <cJSON.h>
#include <pthread.h>
#include <stdatomic.h>

typedef struct Worker Worker;
typedef struct Task Task;

/* Changes one of a task's scans, or on failure leaves it as it was. */
typedef bool Change(Worker *worker, const Task *task, Entry *entry, Error *error);

typedef struct {
    const char *label;    /* Of its undo step. */
    const char *activity; /* NULL for what takes no time. */
    const char *failure;  /* Begins its error message; NULL for "Cannot do that". */
    bool can_cancel;
    bool last_wins; /* It takes the place of one just like it at the end of the queue. */
    /* Changes nothing if it fails, so that after an ERROR_GPU it can be run again. */
    bool (*run)(Worker *worker, const Task *task, Error *error);
    Change *change; /* In place of `run`, for a task that only changes each of its scans. */
} TaskType;

/* A request and its arguments. */
struct Task {
    const TaskType *type;
    uint32_t scans[MAX_SCANS];
    int scan_count; /* Negative for the visible ones. */
    bool amends;
    Path text;   /* A path, a name or a message. */
    cJSON *json; /* The task's own. */
    union {
        bool is_on;
        Severity severity;
        Color tint;
        Pose pose;
        int pose_number;
        SourceSettings source;
        PictureChoice picture;
        LiveChoice live;
        TableSetup table;
        AxisPlan axis_plan;
        struct {
            uint32_t stops;
            bool turns_over;
        } round;
        PickedPoints picked;
        FuseSettings fuse;
        HandheldChoice handheld;
        KalibrChoice kalibr;
        WavingPlan waving;
        struct {
            const Operation *operation;
            Path input;
        } tool;
        struct {
            SelectMode mode;
            double pixel_from_world[12];
            uint32_t point; /* Whose cluster is meant. */
        } select;
        struct {
            Encoding encoding;
            bool keeps_grid;
        } file;
        struct {
            FeatureRequest request;
            bool skips_known;
            uint32_t number; /* Of a feature, or a scan's id. */
            KeptPair pair;
            bool is_kept;
            SectionChoice section;
            ComparisonSettings comparison;
        } measure;
    };

    uint64_t number;
    bool is_cancelled;
    Task *next;
};

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t to_worker, to_window;
    void (*wake)(void *context);
    void *wake_context;

    Task *first, *last;
    uint64_t posted; /* The window's alone. */
    bool is_nudged;
    atomic_bool is_closing;
    atomic_uint cancels;
    atomic_uint answers; /* To requests that a task in hand makes of the operator. */

    const StudioState *latest;
    const StudioState *held; /* By the window. */
} Mailbox;

void mailbox_init(Mailbox *mailbox, const StudioOptions *options);
void mailbox_destroy(Mailbox *mailbox);

/* For the window: */

/* Queues a copy of the task. */
void mailbox_post(Mailbox *mailbox, const Task *task, ScanIds scans);
void mailbox_cancel(Mailbox *mailbox);
/* Holds the latest snapshot. With `waits`, first waits until that is not the one held. */
const StudioState *mailbox_hold_latest(Mailbox *mailbox, bool waits);
/* Lets go of the snapshot, and has the worker end once the queue is empty. */
void mailbox_close(Mailbox *mailbox);

/* For any thread: ends the worker's sleep. */
void mailbox_nudge(void *mailbox);

/* For the worker: */

/* The next task, or NULL. `cancels` is their count at that moment. */
Task *mailbox_take(Mailbox *mailbox, unsigned *cancels);
bool mailbox_has_task(Mailbox *mailbox);
void task_free(Task *task);
/* Until a nudge, or until that time on platform_clock_ms, which may be infinite. */
void mailbox_sleep(Mailbox *mailbox, double until_ms);
void mailbox_publish(Mailbox *mailbox, const StudioState *state);
bool mailbox_is_using(Mailbox *mailbox, const StudioState *state);
