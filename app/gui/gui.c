#include "app/gui/gui.h"

#include "app/gui/commands.h"
#include "app/gui/panels/handheld/handheld.h"
#include "app/gui/panels/hardware.h"
#include "app/gui/panels/panels.h"
#include "app/gui/panels/part/part.h"
#include "app/gui/panels/tracking.h"
#include "scanner/projector/display.h"

#include <stdlib.h>

enum {
    TOP_BAR_HEIGHT = 52,
    STATUS_BAR_HEIGHT = 28,
    SCAN_LIST_WIDTH = 232,
    FIRST_BOTTOM_HEIGHT = 196,
    /* A click's effect is drawn in the next frame, and a popup that it opens knows its size one later. */
    SETTLING_FRAMES = 3,
};

static void load_preferences(Gui *gui) {
    const Studio *studio = gui->studio;
    gui->zoom = (float)CLAMP(studio_preference(studio, "zoom", 1), 1, 2);
    gui->bottom_height = (float)studio_preference(studio, "bottom_height", FIRST_BOTTOM_HEIGHT);
    gui->is_bottom_folded = studio_preference(studio, "bottom_folded", 0) != 0;
    const double point_size = studio_preference(studio, "point_size", DEFAULT_VIEWER_STYLE.point_size);
    gui->viewport.style.point_size = (float)CLAMP(point_size, LEAST_POINT_SIZE, MOST_POINT_SIZE);
}

static void save_preferences(Gui *gui) {
    studio_set_preference(gui->studio, "zoom", gui->zoom);
    studio_set_preference(gui->studio, "bottom_height", gui->bottom_height);
    studio_set_preference(gui->studio, "bottom_folded", gui->is_bottom_folded);
    studio_set_preference(gui->studio, "point_size", gui->viewport.style.point_size);
}

static bool start(Gui *gui, DeviceChoice device, Error *error) {
    if (!window_open(&gui->window, error) || !viewport_open(&gui->viewport, device, error)) {
        return false;
    }
    gui->chooser = chooser_create();
    gui->profile = profile_create(error);
    if (!gui->chooser || !gui->profile) {
        return FAIL_MEMORY(error);
    }
    gui->studio = studio_open(&(StudioOptions){.device = device, .wake = window_wake}, error);
    if (!gui->studio) {
        return false;
    }
    gui->state = studio_update(gui->studio);
    gui->source = gui->state->source;
    picture_view_fit(&gui->picture);
    load_preferences(gui);
    window_show(&gui->window);
    return true;
}

static void stop(Gui *gui) {
    close_tracking(gui);
    viewport_close(&gui->viewport);
    if (gui->studio) {
        glfwHideWindow(gui->window.handle);
        save_preferences(gui);
    }
    display_host_end();
    studio_close(gui->studio);
    profile_free(gui->profile);
    chooser_destroy(gui->chooser);
    window_close(&gui->window);
}

/* Paints a panel's ground, with a seam around it. */
static Rect ground(Rect area, Ink ink) {
    ui_fill(area, ink, 0);
    ui_outline(rect(area.x - 1, area.y - 1, area.width + 1, area.height + 1), INK_SEAM, 0);
    return area;
}

static void draw_middle(Gui *gui, Rect area) {
    const Rect bottom = cut_bottom(&area, bottom_panel_height(gui, area));
    draw_view_tabs(gui, ground(cut_top(&area, STRIP_HEIGHT), INK_PANEL));
    if (gui->shows_tracking) {
        draw_tracking_view(gui, area);
    } else if (gui->hardware.live.is_on) {
        draw_live_view(gui, area);
    } else if (gui->picture.choice.kind == PICTURE_NONE) {
        draw_viewport(gui, area);
    } else {
        draw_picture_view(gui, area);
    }
    draw_notice(gui, area);
    draw_bottom_panel(gui, ground(bottom, INK_PANEL));
}

static void draw_panels(Gui *gui, Rect area) {
    draw_top_bar(gui, ground(cut_top(&area, TOP_BAR_HEIGHT), INK_BAR));
    const Rect status = cut_bottom(&area, STATUS_BAR_HEIGHT);
    const Rect side = cut_right(&area, SIDE_PANEL_WIDTH);
    draw_scan_list(gui, ground(cut_left(&area, SCAN_LIST_WIDTH), INK_PANEL));
    draw_middle(gui, area);
    draw_side_panel(gui, ground(side, INK_PANEL));
    draw_status_bar(gui, ground(status, INK_BAR));
}

static void heed_desktop(Gui *gui) {
    AppWindow *window = &gui->window;
    for (size_t i = 0; i < window->dropped.count; i++) {
        open_path(gui, window->dropped.items[i]);
    }
    names_free(&window->dropped);
    if (window->is_asked_to_close) {
        window->is_asked_to_close = false;
        leave(gui, LEAVE_FOR_GOOD);
    }
    window_set_title(
        window,
        phrase("%s%s - Nonius Studio", project_name(gui).text, gui->state->has_unsaved_work ? "*" : "").text);
}

/* True if the window looks different for it. */
static bool run_frame(Gui *gui) {
    gui->state = studio_update(gui->studio);
    follow_scans(gui);
    follow_tool(gui);
    follow_part(gui);
    follow_handheld(gui);
    follow_settings(gui);
    follow_tracking(gui);
    const Rect area = ui_begin_frame(&gui->window.input);
    viewport_show_scans(gui);
    follow_wizard(gui);
    heed_desktop(gui);
    commands_read_key(gui);
    draw_panels(gui, area);
    follow_live_view(gui);
    if (gui->command) {
        gui->command->run(gui);
        gui->command = NULL;
    }
    draw_dialogs(gui);
    return ui_end_frame();
}

static void take_turn(void *context) {
    Gui *gui = context;
    AppWindow *window = &gui->window;
    const bool has_input = window_read_input(window, gui->zoom);
    const bool had_popup = ui_has_popup();
    const bool has_changed = run_frame(gui);
    window_present(window, has_changed);
    /* Frames that change nothing are not drawn, and cost next to nothing. */
    const bool is_unsettled = has_input || has_changed || had_popup != ui_has_popup();
    gui->frames_due = is_unsettled ? SETTLING_FRAMES : MAX(gui->frames_due - 1, 0);
    gui->sleep_s = gui->frames_due > 0 || gui->is_finished ? 0 : ui_sleep_seconds();
    const bool is_quiet = gui->sleep_s > 0 && window->events.taken == window->events.added &&
                          studio_is_done(gui->studio, gui->state) && !gui->state->activity[0];
    transcript_write(&gui->transcript, window->title, window->events.strokes, is_quiet);
}

static void run_frames(Gui *gui) {
    transcript_open(&gui->transcript);
    while (!gui->is_finished) {
        take_turn(gui);
        window_wait(&gui->window, gui->sleep_s, take_turn, gui);
    }
    transcript_close(&gui->transcript);
}

/* A project takes the list's place, so it goes first. Unsaved work of an earlier run is kept for the next. */
static void open_paths(Gui *gui, const char *const *paths, int count) {
    for (int wants_projects = 1; wants_projects >= 0; wants_projects--) {
        for (int i = 0; i < count; i++) {
            if (path_is_project(paths[i]) == wants_projects) {
                open_in_studio(gui, paths[i]);
            }
        }
    }
}

bool gui_run(DeviceChoice device, const char *const *paths, int path_count, Error *error) {
    Gui *gui = calloc(1, sizeof *gui);
    if (!gui) {
        return FAIL_MEMORY(error);
    }
    const bool has_started = start(gui, device, error);
    if (has_started) {
        open_paths(gui, paths, path_count);
        run_frames(gui);
    }
    stop(gui);
    free(gui);
    return has_started;
}
