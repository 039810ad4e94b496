/* The folder into which a turntable's views go as they are taken, so that no failure loses one. */
#pragma once

#include "app/job.h"
#include "base/names.h"
#include "scanner/turntable/placing.h"

#define POSES_FILE_NAME "poses.yaml"

typedef struct {
    Path path;
    bool is_new;
    Names files; /* Their paths, in order. */
} ViewFolder;

/* `wanted` must be new or empty. If it is NULL, a new one is named after the output. The caller calls
 * view_folder_close, whatever the outcome. */
bool view_folder_open(ViewFolder *folder, const char *wanted, const char *output, Error *error);
/* Removes a new folder that has stayed empty. */
void view_folder_close(ViewFolder *folder);

/* `index` is the next one, or an earlier one to replace. */
bool view_folder_write(ViewFolder *folder, Job *job, size_t index, const Cloud *cloud, Error *error);
bool view_folder_write_poses(const ViewFolder *folder, const TableViews *views, Error *error);
