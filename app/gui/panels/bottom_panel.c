#include "app/gui/commands.h"
#include "app/gui/panels/panels.h"
#include "app/gui/panels/part/part.h"
#include "app/gui/panels/tracking.h"

enum {
    LEAST_HEIGHT = 150,
    LEAST_VIEW_HEIGHT = 290,
};

float bottom_panel_height(const Gui *gui, Rect room) {
    return gui->is_bottom_folded
               ? STRIP_HEIGHT
               : roundf(MAX(MIN(gui->bottom_height, room.height - LEAST_VIEW_HEIGHT), LEAST_HEIGHT));
}

static void draw_splitter(Gui *gui, Rect area) {
    const Rect edge = rect(area.x, area.y, area.width, 5);
    const Touch touch = ui_touch("Splitter", edge);
    if (touch.is_hovered || touch.is_held) {
        ui_set_cursor(CURSOR_UP_DOWN);
        ui_fill(rect(edge.x, edge.y, edge.width, 2), INK_ACCENT, 0);
    }
    if (touch.is_held) {
        gui->bottom_height = rect_bottom(area) - ui_input()->mouse.y;
        gui->is_bottom_folded = gui->bottom_height < 2 * STRIP_HEIGHT;
    }
}

void draw_bottom_panel(Gui *gui, Rect area) {
    const char *const names[] = {
        "Timing", "Stages", "Compare with CPU", "Messages", gui->state->aligned ? "Pairs" : NULL, NULL};
    gui->bottom_tab = names[gui->bottom_tab] ? gui->bottom_tab : BOTTOM_TIMING;
    const TimingReport *timing = shown_timing(gui);
    draw_splitter(gui, area);
    Rect strip = cut_top(&area, STRIP_HEIGHT);
    if (tabs(&strip, names, &gui->bottom_tab)) {
        gui->is_bottom_folded = false;
    }
    strip = rect_band(rect_inset(strip, GAP, 0), ROW_HEIGHT);
    const bool is_folded = gui->is_bottom_folded;
    if (icon_button(cut_right(&strip, ROW_HEIGHT), is_folded ? ICON_ANGLE_UP : ICON_ANGLE_DOWN,
                    is_folded ? "Unfold" : "Fold away", LOOK_QUIET)) {
        gui->is_bottom_folded = !is_folded;
    }
    if (area.height < 1) {
        return;
    }
    ui_fill(rect(area.x, area.y - 1, area.width, 1), INK_SEAM, 0);
    if (gui->bottom_tab == BOTTOM_MESSAGES) {
        draw_messages(gui, area);
        return;
    }
    if (gui->bottom_tab == BOTTOM_PAIRS) {
        draw_pair_table(gui, area);
        return;
    }
    command_icon_button(gui, cut_right(&strip, ROW_HEIGHT), DO_EXPORT_TIMING);
    if (gui->bottom_tab == BOTTOM_SPEED_UP) {
        draw_speed_up(gui, area);
    } else if (gui->bottom_tab == BOTTOM_TIMING && timing->stage_count > 0) {
        draw_timing(timing, gui->shows_tracking, area);
    } else if (timing->stage_count + timing->tool_count > 0) {
        draw_stage_table(timing, gui->shows_tracking, area);
    } else {
        label_centered(area, FONT_BODY, INK_FAINT, "After a scan, this shows where its time went.");
    }
}
