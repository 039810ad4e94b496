/* The scan list, and its earlier and later forms for undo and redo. */
#pragma once

#include "app/studio/revision.h"

enum {
    MAX_UNDO_STEPS = 500
};

typedef struct {
    uint32_t id;
    char name[LABEL_CAPACITY];
    Color tint;
    bool is_hidden;
    Pose world_from_cloud;
    Revision *revision;
} Entry;

/* Start from {0}. It holds a reference to each entry's revision. */
typedef struct {
    Entry *entries;
    int count;
    char label[LABEL_CAPACITY]; /* Of the step that made it. */
    uint64_t serial;            /* Differs for each; 0 for the one that a history starts from. */
    Measurements *measurements; /* A reference; NULL for none. */
} ScanList;

/* Takes over the entry's reference, also on failure. */
bool scan_list_add(ScanList *list, const Entry *entry, Error *error);
void scan_list_remove(ScanList *list, int index);
bool scan_list_copy(ScanList *copy, const ScanList *list, Error *error);
bool scan_list_uses(const ScanList *list, const Origin *origin);
void scan_list_free(ScanList *list);
/* NULL if there is none. */
const Entry *scan_list_find(const ScanList *list, uint32_t id);
/* Has the list's measurements follow what has become of the scans of `before`. */
void scan_list_carry_measurements(ScanList *list, const ScanList *before);

bool same_place(Pose a, Pose b);

/* An entry at the world's origin, in a colour that goes with its id. Takes over the revision. */
Entry entry_create(uint32_t id, const char *name, Revision *revision);
/* Cuts the name to whole characters that fit, and makes it one line. */
void entry_set_name(Entry *entry, const char *name);
/* True for a map that is still as its .bt file has it. */
bool entry_is_plain_map(const Entry *entry);

/* Start from {0}, which is an empty list. */
typedef struct {
    ScanList lists[MAX_UNDO_STEPS + 1];
    int position, last;
    uint64_t serials;
} History;

const ScanList *history_current(const History *history);
/* These take over the list. With `amends`, it replaces the last step if that has the same label. */
void history_push(History *history, ScanList *list, const char *label, bool amends);
void history_restart(History *history, ScanList *list);
