/* Bringing a turntable's views into one frame. */
#pragma once

#include "pointcloud/align/align.h"

/* The views of a set have starting poses in a common frame: one round with a calibrated axis, or rounds that
 * are joined already. A view without a starting pose is a set of its own. */
typedef struct {
    int count;
    AlignView *views[MAX_ALIGNED_VIEWS];
    const char *names[MAX_ALIGNED_VIEWS];
    int sets[MAX_ALIGNED_VIEWS];
    Pose poses[MAX_ALIGNED_VIEWS];
} TableViews;

/* `cloud` is a cropped scan. The name is borrowed. Fails if too little of the part is in it. */
bool table_views_add(TableViews *views, const Cloud *cloud, const char *name, int set, Pose pose,
                     Error *error);
void table_views_free(TableViews *views);

typedef struct {
    int pairs;
    double rms_mm; /* Over the pairs; NaN without any. */
    double
        correction_degrees; /* The most that a view has turned within its set; NaN without starting poses. */
} Placement;

/* Refines the poses together, and joins the sets in the frame of the first. If the starting poses prove
 * wrong, it does without them. On failure the poses are as they were. */
bool table_views_place(TableViews *views, Placement *placement, Warnings *warnings, Error *error);
