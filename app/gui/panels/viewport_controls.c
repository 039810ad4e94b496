#include "app/gui/commands.h"
#include "app/gui/panels/viewport.h"

enum {
    TOOL_SIDE = 32,
    LOOP_STEPS = 24,
    INSET = 10, /* From the picture's edges. */
};

/* The icon font has none of these three. */

static void draw_box_icon(Vec2 middle, Ink ink) {
    for (int i = 0; i < 3; i++) {
        const float along = -7 + 5.5f * (float)i;
        for (int side = -7; side <= 6; side += 13) {
            ui_fill(rect(middle.x + along, middle.y + (float)side, 3, 1), ink, 0);
            ui_fill(rect(middle.x + (float)side, middle.y + along, 1, 3), ink, 0);
        }
    }
}

static void draw_lasso_icon(Vec2 middle, Ink ink) {
    Vec2 loop[LOOP_STEPS + 1];
    for (size_t i = 0; i < COUNT_OF(loop); i++) {
        const float angle = 2 * PI_F * (float)i / LOOP_STEPS;
        loop[i] = vec2(middle.x + 7.5f * cosf(angle), middle.y - 2 + 4.5f * sinf(angle) - cosf(angle));
    }
    ui_path(loop, COUNT_OF(loop), ink, 1.4f);
    ui_disc(vec2(middle.x - 4, middle.y + 3), 2, ink);
    line(vec2(middle.x - 4, middle.y + 3), vec2(middle.x - 2, middle.y + 8), ink, 1.4f);
}

static void draw_ruler_icon(Vec2 middle, Ink ink) {
    const Rect body = rect(middle.x - 8, middle.y - 5, 17, 10);
    ui_outline(body, ink, 2);
    for (int i = 1; i <= 3; i++) {
        ui_fill(rect(body.x + 1 + 3.0f * (float)i, body.y, 1, i % 2 ? 4 : 6), ink, 0);
    }
}

static const struct {
    const char *icon, *name, *advice;
    int key;
    void (*draw_icon)(Vec2 middle, Ink ink);
} MODES[MODE_COUNT] = {
    [MODE_ORBIT] = {ICON_POINTER, "Look around (V)", NULL, GLFW_KEY_V, NULL},
    [MODE_BOX] = {"", "Select with a box (B)", "Drag a box. Shift adds, Ctrl takes away, Alt orbits.",
                  GLFW_KEY_B, draw_box_icon},
    [MODE_LASSO] = {"", "Select with a lasso (L)",
                    "Draw around points. Shift adds, Ctrl takes away, Alt orbits.", GLFW_KEY_L,
                    draw_lasso_icon},
    [MODE_CLUSTER] = {ICON_PROJECT, "Select a cluster (C)", "Click a cluster. Shift adds, Ctrl takes away.",
                      GLFW_KEY_C, NULL},
    [MODE_MOVE] = {ICON_MOVE, "Move and turn scans (M)",
                   "Drag an arrow or a ring. Click a point to turn about it.", GLFW_KEY_M, NULL},
    [MODE_DISTANCE] = {"", "Measure a distance (D)", "Click two points.", GLFW_KEY_D, draw_ruler_icon},
};

static void draw_modes(Gui *gui, Rect room) {
    Rect column = card_begin("modes", rect(room.x, room.y, TOOL_SIDE + 2 * CARD_PADDING,
                                           MODE_COUNT * TOOL_SIDE + 2 * CARD_PADDING));
    for (MouseMode mode = 0; mode < MODE_COUNT; mode++) {
        const Look look = mode == gui->viewport.mode ? LOOK_CHOSEN : LOOK_QUIET;
        const Rect area = cut_top(&column, TOOL_SIDE);
        if (icon_button(area, MODES[mode].icon, MODES[mode].name, look) || is_key_struck(MODES[mode].key)) {
            viewport_set_mode(gui, mode);
        }
        if (MODES[mode].draw_icon) {
            MODES[mode].draw_icon(rect_middle(area), look == LOOK_CHOSEN ? INK_ACCENT_TEXT : INK_MUTED);
        }
    }
    card_end();
}

static void turn_to(Viewport *view, StandardView side) {
    view_turn_to(&view->camera, side);
    view->needs_fit = true;
}

static void draw_views(Gui *gui, Rect room) {
    const float width = 2 * TOOL_SIDE + 2 * CARD_PADDING;
    Rect row =
        card_begin("views", rect(rect_right(room) - width, room.y, width, TOOL_SIDE + 2 * CARD_PADDING));
    command_icon_button(gui, cut_left(&row, TOOL_SIDE), DO_FIT);
    if (icon_button(row, ICON_CUBE, "Standard views (1 to 7)", LOOK_QUIET)) {
        ui_open_popup("sides");
    }
    Rect column;
    if (menu_begin("sides", rect(rect_right(room) - 150, row.y, 150, row.height + CARD_PADDING), 150,
                   &column)) {
        for (StandardView side = 0; side < VIEW_COUNT; side++) {
            if (menu_item(&column, NULL, phrase_title(VIEW_NAMES[side]).text, phrase("%d", side + 1).text)) {
                turn_to(&gui->viewport, side);
            }
        }
        menu_end(column);
    }
    card_end();
    for (StandardView side = 0; side < VIEW_COUNT; side++) {
        if (is_key_struck(GLFW_KEY_1 + (int)side)) {
            turn_to(&gui->viewport, side);
        }
    }
}

static void draw_selection(Gui *gui, Rect room, uint64_t selected) {
    const Phrase count = phrase("%s selected", phrase_count(selected).text);
    const float count_width = text_width(FONT_BODY, count.text) + 20;
    const float width = count_width + 84 + 76 + 62 + TOOL_SIDE + 2 * CARD_PADDING;
    Rect row = card_begin("selection", rect_around(vec2(rect_middle(room).x, room.y + 20), width, 40));
    label_centered(cut_left(&row, count_width), FONT_BODY, INK_TEXT, count.text);
    command_button(gui, cut_left(&row, 84), DO_DELETE_POINTS, "Delete", LOOK_QUIET);
    command_button(gui, cut_left(&row, 76), DO_KEEP_POINTS, "Keep", LOOK_QUIET);
    command_button(gui, cut_left(&row, 62), DO_INVERT_SELECTION, "Invert", LOOK_QUIET);
    command_icon_button(gui, row, DO_CLEAR_SELECTION);
    card_end();
}

void draw_viewport_controls(Gui *gui) {
    const Rect room = rect_inset(gui->viewport.area, INSET, INSET);
    draw_views(gui, room);
    if (gui->part.picking.is_on) {
        return;
    }
    draw_modes(gui, room);
    const uint64_t selected = count_selected_points(gui);
    const char *advice = MODES[gui->viewport.mode].advice;
    if (selected > 0) {
        draw_selection(gui, room, selected);
    } else if (advice) {
        tag(vec2(rect_middle(room).x, room.y + 20), INK_MUTED, advice);
    }
}
