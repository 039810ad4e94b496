/* The view of a recording that is being tracked: its frame, its path, and the controls that play it. */
#pragma once

#include "app/gui/gui.h"
#include "app/studio/player.h"

typedef struct {
    ViewCamera camera;
    bool is_steered; /* By the operator. Until then it keeps the whole path in sight. */
} PathView;

struct Tracking {
    Path path; /* Empty for the simulated walk. */
    Player *player;
    const PlayerView *view;
    bool is_paused, hurries;
    int told_warnings;
    bool has_told_end;
    uint64_t uploaded_version;
    PathView path_view;
};

/* tracking.c. `gui->tracking` is NULL until one is opened, which takes the place of any before. */

/* An empty `path` plays a simulated walk. */
void open_tracking(Gui *gui, const char *path);
void close_tracking(Gui *gui);
void track_simulated_walk(Gui *gui);
void ask_to_open_recording(Gui *gui);
void ask_to_export_trajectory(Gui *gui);
bool has_trajectory(const Gui *gui);
/* Once in each frame, before drawing. */
void follow_tracking(Gui *gui);
/* Of the frames while they are in view; else of the scans. */
const TimingReport *shown_timing(const Gui *gui);

/* tracking_view.c */
void draw_tracking_view(Gui *gui, Rect area);
Ink tracking_state_ink(TrackingState state);

/* path_view.c */
PathView path_view(void);
void draw_path_view(PathView *path, const PlayerView *view, Rect area);
