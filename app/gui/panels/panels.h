/* The parts of the window, each in a file of its name. */
#pragma once

#include "app/gui/gui.h"

enum {
    SIDE_PANEL_WIDTH = 324
};

#define LEAST_POINT_SIZE 0.4f
#define MOST_POINT_SIZE 4.0f

void draw_top_bar(Gui *gui, Rect area);
void draw_status_bar(Gui *gui, Rect area);
void draw_scan_list(Gui *gui, Rect area);

/* The middle */

void draw_view_tabs(Gui *gui, Rect area);
void draw_colouring_choice(Gui *gui, Rect area);

/* `view` is zeroed, and the OpenGL context current. */
bool viewport_open(Viewport *view, DeviceChoice device, Error *error);
void viewport_close(Viewport *view);
/* After each new snapshot, whether or not the viewport is drawn. */
void viewport_show_scans(Gui *gui);
void viewport_set_mode(Gui *gui, MouseMode mode);
void draw_viewport(Gui *gui, Rect area);

/* Into a texture, which is made first if it is 0. */
void upload_colors(uint32_t *texture, uint32_t width, uint32_t height, const Color *colors);
void picture_view_fit(PictureView *view);
void draw_picture_view(Gui *gui, Rect area);

/* The newest warning or error, over the view until it is dismissed. */
void draw_notice(Gui *gui, Rect view);
void dismiss_notice(Gui *gui);
void draw_messages(Gui *gui, Rect area);
/* What the view says while it has nothing to show. */
void draw_placeholder(Gui *gui, Rect view, const char *title, const char *advice);

/* The right side */

void draw_side_panel(Gui *gui, Rect area);

void draw_scanner_panel(Gui *gui, Rect *column);
/* Fills the form from the chosen scan and the source, unless changes are still on their way. */
void follow_settings(Gui *gui);
/* Reprocesses the chosen scans as the form says. `amends`: as part of the last change. */
void apply_scan_settings(Gui *gui, bool amends);
ScanSettings *shown_scan_settings(const Gui *gui);

void draw_tools_panel(Gui *gui, Rect *column);
void open_tool(Gui *gui, const Operation *operation);
/* The one that is open, unless its form has a mistake. */
void run_tool(Gui *gui);
/* A report's text, or as much of it as is worth reading there. */
void draw_lines(Rect *column, Ink ink, const char *report);
/* Shows the result of a tool that has just finished. */
void follow_tool(Gui *gui);

void draw_display_panel(Gui *gui, Rect *column);

/* Below */

float bottom_panel_height(const Gui *gui, Rect room);
void draw_bottom_panel(Gui *gui, Rect area);
/* `is_of_frames`: the report's runs are tracked frames, not scans. */
void draw_timing(const TimingReport *timing, bool is_of_frames, Rect area);
/* INK_NONE for the total. */
Ink stage_ink(const TimingReport *timing, const char *name);
void draw_stage_table(const TimingReport *timing, bool is_of_frames, Rect area);
void draw_speed_up(Gui *gui, Rect area);

/* Over it all */

/* Does so once work is finished, and saved or given up. */
void leave(Gui *gui, Leaving why);
void draw_dialogs(Gui *gui);
