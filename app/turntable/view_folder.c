#include "app/turntable/view_folder.h"

#include "app/studio/folders.h"
#include "pointcloud/align/poses_file.h"

static bool note_entry(void *is_empty, const char *name) {
    (void)name;
    *(bool *)is_empty = false;
    return false;
}

/* part.stl gives part-views, then part-views-2. */
static Path name_after(const char *output) {
    const char *extension = strrchr(path_name(output), '.');
    const int stem = (int)MIN(extension ? (size_t)(extension - output) : strlen(output), PATH_LIMIT);
    Path path;
    snprintf(path.text, sizeof path.text, "%.*s-views", stem, output);
    for (int number = 2; platform_file_status(path.text).kind != FILE_MISSING; number++) {
        snprintf(path.text, sizeof path.text, "%.*s-views-%d", stem, output, number);
    }
    return path;
}

bool view_folder_open(ViewFolder *folder, const char *wanted, const char *output, Error *error) {
    *folder = (ViewFolder){.path = wanted ? path_join("", wanted) : name_after(output)};
    const char *path = folder->path.text;
    folder->is_new = platform_file_status(path).kind == FILE_MISSING;
    bool is_empty = true;
    if (!folder->is_new && (!platform_list_folder(path, note_entry, &is_empty) || !is_empty)) {
        return FAIL(error, "%s is not an empty folder; name a new one for the views", path);
    }
    return folder_create(path, error);
}

void view_folder_close(ViewFolder *folder) {
    if (folder->is_new && folder->files.count == 0) {
        platform_remove(folder->path.text);
    }
    names_free(&folder->files);
}

bool view_folder_write(ViewFolder *folder, Job *job, size_t index, const Cloud *cloud, Error *error) {
    const double start_ms = platform_clock_ms();
    char name[32];
    snprintf(name, sizeof name, "view-%03zu.ply", index + 1);
    const Path path = path_join(folder->path.text, name);
    Cloud copy = {0};
    const bool written = cloud_copy(&copy, cloud, job->cpu, error) &&
                         cloud_write(path.text, &copy, ENCODING_BINARY, NULL, error) &&
                         (index < folder->files.count || names_add(&folder->files, path.text, error));
    cloud_free(&copy);
    timeline_add_since(&job->report->timeline, "write", start_ms);
    return written;
}

bool view_folder_write_poses(const ViewFolder *folder, const TableViews *views, Error *error) {
    return poses_write(path_join(folder->path.text, POSES_FILE_NAME).text, views->names, views->poses,
                       views->count, error);
}
