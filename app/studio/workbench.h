/* Where the worker makes clouds: its devices, and the means to develop any revision. */
#pragma once

#include "app/operation.h"
#include "app/report.h"
#include "app/studio/darkroom.h"
#include "app/studio/revision.h"

typedef struct {
    Device *cpu;
    Device *gpu;    /* NULL if there is none, or it was lost. */
    Device *device; /* Where new work runs. */
    Darkroom darkroom;
    Revisions revisions;
} Workbench;

/* Gives a revision its result, from the nearest one before it that still has its own. `report`, unless NULL,
 * hears of the last step alone. */
bool workbench_develop(Workbench *bench, Revision *revision, Report *report, Error *error);

typedef struct {
    const Operation *operation;
    const cJSON *options;
    const char **inputs;
    int input_count;
    const char *output;       /* For an operation that writes its own. */
    const char **input_names; /* As in a Request. */
} ToolCall;

/* `cloud` is zeroed or on the bench's device, and afterwards is what the operation left. */
bool workbench_run(Workbench *bench, const ToolCall *call, Cloud *cloud, Report *report, Error *error);

/* Counts the points and waits for the device. Takes over the cloud, also on failure. */
Result *result_of_cloud(Cloud *cloud, Error *error);

/* A developed revision's cloud, less the columns that are Studio's own. It owns nothing. */
Cloud revision_plain_view(const Revision *revision);
/* A copy of that for a tool or a file. Like `nonius reconstruct`, it drops a scan's pixels without a point.
 */
bool revision_copy_cloud(const Revision *revision, Device *device, Cloud *cloud, Error *error);

/* The identity leaves every bit as it is. */
bool cloud_place(Cloud *cloud, Pose world_from_cloud, Error *error);
