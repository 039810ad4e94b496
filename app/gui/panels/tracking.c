#include "app/gui/panels/tracking.h"

#include "app/gui/commands.h"
#include "app/gui/panels/panels.h"

#include <stdlib.h>

static const FileType TRAJECTORY_TYPES[] = {{"TUM trajectory", ".tum .txt"}, {0}};

void close_tracking(Gui *gui) {
    if (gui->tracking) {
        player_close(gui->tracking->player);
        free(gui->tracking);
    }
    gui->tracking = NULL;
    gui->shows_tracking = false;
}

void open_tracking(Gui *gui, const char *path) {
    Tracking opened = {.path = path_join("", path),
                       .hurries = gui->tracking && gui->tracking->hurries,
                       .path_view = path_view()};
    close_tracking(gui);
    dismiss_notice(gui);
    Error error = {ERROR_FAILED, "Out of memory"};
    Tracking *tracking = malloc(sizeof *tracking);
    opened.player =
        tracking ? player_open(opened.path.text, gui->viewport.device_choice, window_wake, &error) : NULL;
    if (!opened.player) {
        free(tracking);
        studio_tell(gui->studio, SEVERITY_ERROR, error.message);
        return;
    }
    player_set_pace(opened.player, false, opened.hurries);
    opened.view = player_update(opened.player);
    *tracking = opened;
    gui->tracking = tracking;
    gui->shows_tracking = true;
}

void track_simulated_walk(Gui *gui) {
    open_tracking(gui, "");
}

static void take_recording(void *gui, const char *path, int type) {
    (void)type;
    open_tracking(gui, path);
}

void ask_to_open_recording(Gui *gui) {
    ask_for_path(gui, PICK_FOLDER, "Track a recording", NULL, "", take_recording);
}

static void take_trajectory(void *context, const char *path, int type) {
    (void)type;
    Gui *gui = context;
    Error error = {ERROR_FAILED, "There is no trajectory to export"};
    tell_outcome(gui, has_trajectory(gui) && player_export(gui->tracking->player, path, &error), "Exported",
                 path, &error);
}

void ask_to_export_trajectory(Gui *gui) {
    ask_for_path(gui, PICK_NEW_FILE, "Export the trajectory", TRAJECTORY_TYPES, "trajectory",
                 take_trajectory);
}

bool has_trajectory(const Gui *gui) {
    return gui->tracking && gui->tracking->view->summary.poses > 0;
}

void follow_tracking(Gui *gui) {
    Tracking *tracking = gui->tracking;
    if (!tracking) {
        return;
    }
    const PlayerView *view = tracking->view = player_update(tracking->player);
    while (tracking->told_warnings < view->warnings.count) {
        studio_tell(gui->studio, SEVERITY_WARNING, view->warnings.messages[tracking->told_warnings++]);
    }
    if (view->phase == PLAYER_FAILED && !tracking->has_told_end) {
        tracking->has_told_end = true;
        studio_tell(gui->studio, SEVERITY_ERROR, view->failure.message);
    }
}

const TimingReport *shown_timing(const Gui *gui) {
    return gui->shows_tracking ? &gui->tracking->view->timing : &gui->state->timing;
}
