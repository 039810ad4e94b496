#include "app/studio/mailbox.h"

#include "base/deadline.h"
#include "base/platform.h"

#include <stdlib.h>
#include <time.h>

void mailbox_init(Mailbox *mailbox, const StudioOptions *options) {
    *mailbox = (Mailbox){.wake = options->wake, .wake_context = options->wake_context};
    pthread_mutex_init(&mailbox->mutex, NULL);
    pthread_cond_init(&mailbox->to_worker, NULL);
    pthread_cond_init(&mailbox->to_window, NULL);
}

void mailbox_destroy(Mailbox *mailbox) {
    pthread_cond_destroy(&mailbox->to_window);
    pthread_cond_destroy(&mailbox->to_worker);
    pthread_mutex_destroy(&mailbox->mutex);
}

static void nudge_and_unlock(Mailbox *mailbox) {
    mailbox->is_nudged = true;
    pthread_cond_signal(&mailbox->to_worker);
    pthread_mutex_unlock(&mailbox->mutex);
}

void mailbox_nudge(void *mailbox) {
    pthread_mutex_lock(&((Mailbox *)mailbox)->mutex);
    nudge_and_unlock(mailbox);
}

static bool supersedes(const Task *task, const Task *earlier) {
    return earlier && !earlier->is_cancelled && task->type->last_wins && task->type == earlier->type &&
           task->scan_count == earlier->scan_count &&
           memcmp(task->scans, earlier->scans, sizeof task->scans) == 0;
}

void mailbox_post(Mailbox *mailbox, const Task *task, ScanIds scans) {
    Task *copy = malloc(sizeof *copy);
    if (!copy) {
        cJSON_Delete(task->json);
        return;
    }
    *copy = *task;
    copy->number = ++mailbox->posted;
    copy->scan_count = MIN(scans.count, MAX_SCANS);
    for (int i = 0; i < copy->scan_count; i++) {
        copy->scans[i] = scans.ids[i];
    }
    pthread_mutex_lock(&mailbox->mutex);
    if (supersedes(copy, mailbox->last)) {
        copy->amends = mailbox->last->amends;
        cJSON_Delete(mailbox->last->json);
        *mailbox->last = *copy;
        free(copy);
    } else {
        *(mailbox->last ? &mailbox->last->next : &mailbox->first) = copy;
        mailbox->last = copy;
    }
    nudge_and_unlock(mailbox);
}

void mailbox_cancel(Mailbox *mailbox) {
    pthread_mutex_lock(&mailbox->mutex);
    atomic_fetch_add(&mailbox->cancels, 1);
    for (Task *task = mailbox->first; task; task = task->next) {
        task->is_cancelled = task->type->can_cancel;
    }
    nudge_and_unlock(mailbox);
}

const StudioState *mailbox_hold_latest(Mailbox *mailbox, bool waits) {
    pthread_mutex_lock(&mailbox->mutex);
    while (waits && mailbox->latest == mailbox->held) {
        pthread_cond_wait(&mailbox->to_window, &mailbox->mutex);
    }
    const StudioState *latest = mailbox->latest;
    if (mailbox->held == latest) {
        pthread_mutex_unlock(&mailbox->mutex);
    } else {
        mailbox->held = latest;
        nudge_and_unlock(mailbox);
    }
    return latest;
}

void mailbox_close(Mailbox *mailbox) {
    pthread_mutex_lock(&mailbox->mutex);
    mailbox->held = NULL;
    atomic_store(&mailbox->is_closing, true);
    nudge_and_unlock(mailbox);
}

Task *mailbox_take(Mailbox *mailbox, unsigned *cancels) {
    pthread_mutex_lock(&mailbox->mutex);
    Task *task = mailbox->first;
    if (task) {
        mailbox->first = task->next;
        mailbox->last = task->next ? mailbox->last : NULL;
    }
    *cancels = atomic_load(&mailbox->cancels);
    pthread_mutex_unlock(&mailbox->mutex);
    return task;
}

bool mailbox_has_task(Mailbox *mailbox) {
    pthread_mutex_lock(&mailbox->mutex);
    const bool has_task = mailbox->first != NULL;
    pthread_mutex_unlock(&mailbox->mutex);
    return has_task;
}

void task_free(Task *task) {
    cJSON_Delete(task->json);
    free(task);
}

void mailbox_sleep(Mailbox *mailbox, double until_ms) {
    const struct timespec deadline = time_after(until_ms - platform_clock_ms());
    pthread_mutex_lock(&mailbox->mutex);
    while (!mailbox->is_nudged &&
           pthread_cond_timedwait(&mailbox->to_worker, &mailbox->mutex, &deadline) == 0) {
    }
    mailbox->is_nudged = false;
    pthread_mutex_unlock(&mailbox->mutex);
}

void mailbox_publish(Mailbox *mailbox, const StudioState *state) {
    pthread_mutex_lock(&mailbox->mutex);
    const bool is_first = !mailbox->latest;
    mailbox->latest = state;
    pthread_cond_signal(&mailbox->to_window);
    pthread_mutex_unlock(&mailbox->mutex);
    if (mailbox->wake && !is_first && !atomic_load(&mailbox->is_closing)) {
        mailbox->wake(mailbox->wake_context);
    }
}

bool mailbox_is_using(Mailbox *mailbox, const StudioState *state) {
    pthread_mutex_lock(&mailbox->mutex);
    const bool is_used = state == mailbox->latest || state == mailbox->held;
    pthread_mutex_unlock(&mailbox->mutex);
    return is_used;
}
