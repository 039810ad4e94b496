/* One change to a scan's points, as the JSON object that a project stores; docs/projects.md lists them. An
 * edit names no point by its index, so it can be replayed after the frames are reprocessed. */
#pragma once

#include "app/studio/selection.h"
#include "app/studio/workbench.h"
#include "scanner/turntable/table_setup.h"

/* The caller deletes what these make. */
cJSON *edit_of_tool(const Operation *operation, const cJSON *options);
/* Moves the points themselves, so that a tool can work in the world's coordinates. */
cJSON *edit_of_placing(Pose world_from_cloud);
/* `polygon` lists the x and y of each corner. */
cJSON *edit_of_region(const double pixel_from_cloud[12], const cJSON *polygon, SelectMode mode);
cJSON *edit_of_cluster(const Landmark *landmark, SelectMode mode);
cJSON *edit_of_inverting(void);
/* Keeps what stands on a turntable. */
cJSON *edit_of_table_space(const TableSpace *space);
/* Keeps the selected points, or deletes them. */
cJSON *edit_of_cutting(bool keeps_selected);

/* True if a turntable's round has left the table out. */
bool edits_keep_table_space(const Revision *revision);

/* True if it changes only which points are selected. */
bool edit_is_selection(const cJSON *edit);

/* The result of a revision whose parent has one; NULL on failure. */
Result *edit_apply(Workbench *bench, const Revision *revision, Report *report, Error *error);
