/* Nonius Studio without its window: scanning, tools, undo, timing and projects.
 *
 * One thread, the window's, makes all these calls. Each only queues a request, with copies of its arguments,
 * and returns. A worker thread does them in order, on its own Device, and publishes snapshots. What goes
 * wrong becomes a message there, and leaves the scans as they were. */
#pragma once

#include "app/request.h"
#include "app/studio/state.h"

typedef struct Studio Studio;

typedef struct {
    DeviceChoice device;
    const SourceSettings *source; /* NULL for the last one used, or else DEFAULT_SOURCE. */
    /* Holds preferences and unsaved work. NULL for the variable NONIUS_HOME, or else the user's own. */
    const char *home;
    size_t undo_bytes;           /* The most that clouds kept only for undo may take; 0 for a gigabyte. */
    void (*wake)(void *context); /* Called from other threads when there is a new snapshot. May be NULL. */
    void *wake_context;
} StudioOptions;

/* Begins to set up the source, and to recover any unsaved work that an earlier run left. */
Studio *studio_open(const StudioOptions *options, Error *error);
/* Finishes what is queued; studio_cancel makes that short. Unsaved work is recovered at the next start unless
 * studio_new_project came before. Destroy the viewer first. Accepts NULL. */
void studio_close(Studio *studio);

/* The newest snapshot. It and its clouds live until the next call of this or of studio_wait, so pass them to
 * viewer_show before drawing again. Call it after every wake: older clouds are freed only then. */
const StudioState *studio_update(Studio *studio);
/* True if that snapshot reflects every request made so far. */
bool studio_is_done(const Studio *studio, const StudioState *state);
/* For scripts and tests: updates until that is so. */
const StudioState *studio_wait(Studio *studio);

/* Stops the work in hand and continuous scanning, and drops the scans, tools and files that wait. */
void studio_cancel(Studio *studio);
/* Adds a message of the window's own. */
void studio_tell(Studio *studio, Severity severity, const char *text);
/* For a window that can no longer draw on the GPU: brings the scans and all further work to the CPU. */
void studio_leave_gpu(Studio *studio, const char *cause);

/* The scans that a request acts on. Ids that no longer exist are passed over. */
typedef struct {
    const uint32_t *ids;
    int count;
} ScanIds;

#define VISIBLE_SCANS ((ScanIds){NULL, -1})
#define NO_SCANS ((ScanIds){NULL, 0})
#define ONE_SCAN(id) ((ScanIds){(const uint32_t[]){id}, 1})

/* Scanning */

void studio_set_source(Studio *studio, const SourceSettings *source);
void studio_scan(Studio *studio);
/* Each scan replaces the one before, and the last is kept. */
void studio_set_continuous(Studio *studio, bool is_on);
/* For the scans to come; and reprocesses those named, replaying their edits. Of such requests in a row only
 * the last is done. `amends` joins this to the undo step of the request before: set it while a drag goes on.
 */
void studio_set_settings(Studio *studio, ScanIds scans, const ScanSettings *settings, bool amends);

/* A scanner as the source */

/* Lists cameras and displays. Only `asks_network` lets it broadcast for cameras. */
void studio_find_hardware(Studio *studio, bool asks_network);
void studio_show_live(Studio *studio, LiveChoice choice);
/* These two put what they find into the source's set-up. */
void studio_choose_exposures(Studio *studio, bool allows_several);
void studio_measure_projector(Studio *studio);

/* `board` is as board_parse reads it. Poses of a calibration before are dropped, as they are when the source
 * gets other cameras. */
void studio_begin_calibration(Studio *studio, const char *board);
void studio_capture_pose(Studio *studio);
/* `number` is one of the snapshot's `pose_numbers`; any other is passed over. */
void studio_remove_pose(Studio *studio, int number);
void studio_solve_calibration(Studio *studio, bool refines_board);
/* Saves the solution there, and scans with it from now on. NULL gives the calibration up. */
void studio_end_calibration(Studio *studio, const char *path);

/* The scan list. These, and all that changes a scan, can be undone. */

void studio_rename(Studio *studio, uint32_t scan, const char *name);
void studio_set_hidden(Studio *studio, ScanIds scans, bool is_hidden);
void studio_set_tint(Studio *studio, uint32_t scan, Color tint, bool amends);
/* Applies a motion of the world to each pose. While a gizmo is dragged, only draw them moved. */
void studio_move(Studio *studio, ScanIds scans, Pose moved_from_world);
void studio_remove(Studio *studio, ScanIds scans);
void studio_undo(Studio *studio);
void studio_redo(Studio *studio);

/* Tools */

/* Runs any operation of the table, in world coordinates; `settings` NULL means its defaults.
 * - One that takes a cloud runs on each scan, and the cloud that it gives replaces that scan's.
 * - One that takes clouds or a map gets the scans together.
 * - `input` is for the rest that take a path, and `output` for those that write their own. Otherwise both may
 * be NULL. A new cloud or map joins the scan list. */
void studio_run_tool(Studio *studio, ScanIds scans, const Operation *operation, const void *settings,
                     const char *input, const char *output);

typedef enum {
    SELECT_REPLACE,
    SELECT_ADD,
    SELECT_SUBTRACT,
} SelectMode;

/* Selects the points, hidden ones too, that lie in a polygon of the picture: a box's corners, or a lasso of
 * any length. The matrix is view_matrix's. */
void studio_select_region(Studio *studio, ScanIds scans, const double pixel_from_world[12],
                          const Vec2 *polygon, uint32_t corner_count, SelectMode mode);
/* The points with the label of the point that viewer_pick found. */
void studio_select_cluster_at(Studio *studio, uint32_t scan, uint32_t point_index, SelectMode mode);
void studio_invert_selection(Studio *studio, ScanIds scans);
void studio_clear_selection(Studio *studio, ScanIds scans);
/* These pass over scans in which nothing is selected. */
void studio_delete_selected(Studio *studio, ScanIds scans);
void studio_keep_selected(Studio *studio, ScanIds scans);

/* The snapshot's picture shows this from now on, and follows changes. PICTURE_NONE saves that work. */
void studio_show_picture(Studio *studio, PictureChoice choice);

/* Timing */

/* Reconstructs the newest scan's frames several times on each device. */
void studio_compare_with_cpu(Studio *studio);
/* To a .csv or .json file. */
void studio_export_timing(Studio *studio, const char *path);

/* Files */

#define PROJECT_EXTENSION ".nonius" /* Customary for a project's folder, but not needed. */
#define PROJECT_FILE_NAME "project.json"

/* A cloud, mesh, capture or .bt map joins the scan list. A project, named by its folder or its file, takes
 * the list's place: first ask about unsaved work, and save it or call studio_new_project. If neither is done,
 * the next start recovers that work. */
void studio_open_path(Studio *studio, const char *path);
bool path_is_project(const char *path);

/* Writes the scans as one file, in world coordinates: any format of cloud_write; .bt for one map; .tif for
 * the depth of one scan. `keeps_grid` is for one scan that still lies on its pixel grid. */
void studio_export(Studio *studio, ScanIds scans, const char *path, Encoding encoding, bool keeps_grid);

/* `folder` is new, empty or a project, which is replaced; NULL for the project's own. */
void studio_save(Studio *studio, const char *folder);
/* Empties the list, and discards unsaved work for good. */
void studio_new_project(Studio *studio);

/* Numbers that the window keeps from one run to the next. These two act at once. */
double studio_preference(const Studio *studio, const char *name, double fallback);
void studio_set_preference(Studio *studio, const char *name, double value);
