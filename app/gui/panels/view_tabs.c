#include "app/gui/panels/hardware.h"
#include "app/gui/panels/panels.h"

enum {
    CHOICE_WIDTH = 124
};

static const char *const COLORINGS[COLORING_COUNT + 1] = {
    [COLOR_BY_TEXTURE] = "Texture", [COLOR_BY_TINT] = "Scan colour", [COLOR_BY_DEPTH] = "Depth",
    [COLOR_BY_NORMAL] = "Normal",   [COLOR_BY_SIGMA] = "Sigma",      [COLOR_BY_CLUSTER] = "Cluster",
};

void draw_colouring_choice(Gui *gui, Rect area) {
    int coloring = (int)gui->viewport.style.coloring;
    if (dropdown(area, "Colour by", COLORINGS, &coloring)) {
        gui->viewport.style.coloring = coloring;
        gui->viewport.shows_new_clusters = false;
    }
}

/* The model makes a picture only while it is looked at. */
static void ask_for_picture(Gui *gui) {
    PictureView *view = &gui->picture;
    const StudioScan *scan = gui->chosen_count > 0 ? first_target(gui) : NULL;
    view->choice.scan = scan && !scan->is_live && view->choice.kind != PICTURE_NONE ? scan->id : 0;
    if (memcmp(&view->choice, &view->asked_for, sizeof view->choice) != 0) {
        view->asked_for = view->choice;
        studio_show_picture(gui->studio, view->choice);
    }
}

void draw_view_tabs(Gui *gui, Rect area) {
    /* By PictureKind; then the live view, which only a scanner has, and any recording that is tracked. */
    const char *views[PICTURE_REASONS + 4] = {"3D", "Frames", "Phase", "Depth", "Sigma", "Missing"};
    int count = PICTURE_REASONS + 1;
    const int live_tab = gui->source.kind == SOURCE_SCANNER ? count++ : -1;
    const int tracking_tab = gui->tracking ? count++ : -1;
    for (int tab = PICTURE_REASONS + 1; tab < count; tab++) {
        views[tab] = tab == live_tab ? "Live" : "Tracking";
    }
    int kind = gui->shows_tracking                         ? tracking_tab
               : gui->hardware.live.is_on && live_tab >= 0 ? live_tab
                                                           : (int)gui->picture.choice.kind;
    tabs(&area, views, &kind);
    gui->hardware.live.is_on = kind == live_tab;
    gui->shows_tracking = kind == tracking_tab;
    gui->picture.choice.kind = kind > PICTURE_REASONS ? PICTURE_NONE : kind;
    Rect controls = rect_band(rect_inset(area, GAP, 0), 26);
    if (kind == live_tab) {
        draw_live_controls(gui, controls);
    } else if (kind == PICTURE_NONE && controls.width >= CHOICE_WIDTH) {
        draw_colouring_choice(gui, cut_right(&controls, CHOICE_WIDTH));
        cut_right(&controls, 8);
        if (controls.width > text_width(FONT_BODY, "Colour by")) {
            label_right(controls, FONT_BODY, INK_FAINT, "Colour by");
        }
    }
    ask_for_picture(gui);
}
