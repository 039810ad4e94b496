#include "app/studio/history.h"

#include "app/studio/json.h"
#include "app/studio/measurements.h"

#include <stdio.h>
#include <stdlib.h>

/* Calm enough to be lit, and far enough apart to tell scans that overlap. */
static const Color TINTS[] = {
    {122, 172, 230, 255}, {236, 178, 104, 255}, {132, 200, 150, 255}, {214, 140, 186, 255},
    {168, 150, 228, 255}, {110, 202, 204, 255}, {222, 208, 118, 255}, {228, 138, 126, 255},
};

bool scan_list_add(ScanList *list, const Entry *entry, Error *error) {
    Entry *entries =
        list->count < MAX_SCANS ? realloc(list->entries, ((size_t)list->count + 1) * sizeof *entries) : NULL;
    if (!entries) {
        revision_release(entry->revision);
        return list->count < MAX_SCANS ? FAIL_MEMORY(error)
                                       : FAIL(error, "a project holds at most %d scans", MAX_SCANS);
    }
    list->entries = entries;
    entries[list->count++] = *entry;
    return true;
}

void scan_list_remove(ScanList *list, int index) {
    Entry *entry = &list->entries[index];
    revision_release(entry->revision);
    memmove(entry, entry + 1, (size_t)(--list->count - index) * sizeof *entry);
}

bool scan_list_copy(ScanList *copy, const ScanList *list, Error *error) {
    *copy = (ScanList){.entries = calloc((size_t)list->count + 1, sizeof(Entry))};
    if (!copy->entries) {
        return FAIL_MEMORY(error);
    }
    copy->measurements = measurements_retain(list->measurements);
    for (; copy->count < list->count; copy->count++) {
        copy->entries[copy->count] = list->entries[copy->count];
        revision_retain(list->entries[copy->count].revision);
    }
    return true;
}

const Entry *scan_list_find(const ScanList *list, uint32_t id) {
    for (int i = 0; i < list->count; i++) {
        if (list->entries[i].id == id) {
            return &list->entries[i];
        }
    }
    return NULL;
}

bool scan_list_uses(const ScanList *list, const Origin *origin) {
    for (int i = 0; i < list->count; i++) {
        if (list->entries[i].revision->origin == origin) {
            return true;
        }
    }
    return false;
}

void scan_list_free(ScanList *list) {
    for (int i = 0; i < list->count; i++) {
        revision_release(list->entries[i].revision);
    }
    measurements_release(list->measurements);
    free(list->entries);
    *list = (ScanList){0};
}

bool same_place(Pose a, Pose b) {
    double difference = vec3d_length(vec3d_sub(a.translation, b.translation));
    for (int row = 0; row < 3; row++) {
        difference += vec3d_length(vec3d_sub(a.rotation.rows[row], b.rotation.rows[row]));
    }
    return difference == 0.0;
}

Entry entry_create(uint32_t id, const char *name, Revision *revision) {
    Entry entry = {
        .id = id,
        .tint = TINTS[(id - 1) % COUNT_OF(TINTS)],
        .world_from_cloud.rotation = mat3d_identity(),
        .revision = revision,
    };
    entry_set_name(&entry, name);
    return entry;
}

void entry_set_name(Entry *entry, const char *name) {
    size_t length = strnlen(name, sizeof entry->name - 1);
    while (length > 0 && (name[length] & 0xC0) == 0x80) {
        length--;
    }
    for (size_t i = 0; i < length; i++) {
        entry->name[i] = (char)((unsigned char)name[i] < ' ' ? ' ' : name[i]);
    }
    entry->name[length] = '\0';
}

bool entry_is_plain_map(const Entry *entry) {
    return entry->revision->origin->kind == SCAN_OF_MAP && !revision_unselected(entry->revision)->parent &&
           pose_is_identity(entry->world_from_cloud);
}

const ScanList *history_current(const History *history) {
    return &history->lists[history->position];
}

static void drop_from(History *history, int first) {
    for (; history->last >= first; history->last--) {
        scan_list_free(&history->lists[history->last]);
    }
}

static void append(History *history, ScanList *list) {
    history->position = ++history->last;
    history->lists[history->position] = *list;
    *list = (ScanList){0};
}

void history_push(History *history, ScanList *list, const char *label, bool amends) {
    const bool replaces = amends && history->position > 0 && history->position == history->last &&
                          strcmp(history_current(history)->label, label) == 0;
    scan_list_carry_measurements(list, history_current(history));
    drop_from(history, history->position + !replaces);
    if (history->last == MAX_UNDO_STEPS) {
        scan_list_free(&history->lists[0]);
        memmove(history->lists, history->lists + 1, (size_t)history->last-- * sizeof(ScanList));
    }
    snprintf(list->label, sizeof list->label, "%s", label);
    list->serial = ++history->serials;
    append(history, list);
}

void history_restart(History *history, ScanList *list) {
    drop_from(history, 0);
    list->serial = 0;
    append(history, list);
}
