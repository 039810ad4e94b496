/* Bringing a turntable's views into one frame. */
#pragma once

#include "pointcloud/align/align.h"
#include "scanner/turntable/flank.h"

typedef struct {
    const char *name;    /* Borrowed. */
    bool is_turned_over; /* Such views come last. */
    bool is_posed;       /* Alike for all views of a side. If not, the pose is the identity. */
    Pose pose;           /* To its side's frame. */
    Vec3d up;            /* From the table, in the cloud's frame. */
} TableView;

/* Start from {0}. */
typedef struct {
    int count;
    int upright_count;
    bool is_posed[2]; /* By side. */
    Device *device;
    AlignView *views[MAX_ALIGNED_VIEWS];
    Flank flanks[MAX_ALIGNED_VIEWS];
    const char *names[MAX_ALIGNED_VIEWS];
    Pose poses[MAX_ALIGNED_VIEWS];
} TableViews;

/* `cloud` is a cropped scan, on the same device as the others. Fails if too little of the part is in it. */
bool table_views_add(TableViews *views, const Cloud *cloud, const TableView *view, Error *error);
void table_views_free(TableViews *views);

typedef struct {
    int pairs;
    double rms_mm;             /* Over the pairs; NaN without any. */
    double correction_degrees; /* The most that a view has turned from its starting pose; NaN without any. */
} TableFit;

/* Aligns each side, joins the second to the first, and refines all poses together. If a side's starting poses
 * prove wrong, it does without them. On failure the poses are as they were. */
bool table_views_place(TableViews *views, TableFit *placement, Warnings *warnings, Error *error);
