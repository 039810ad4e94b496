#include "app/gui/commands.h"
#include "app/gui/panels/handheld/handheld.h"
#include "app/gui/panels/panels.h"

enum {
    MENU_WIDTH = 310,
    CONTROL_HEIGHT = 32,
    SEPARATOR = DO_COUNT, /* These three stand among the commands of a menu. */
    RECENT_FILES,
    END,
};

static const struct {
    const char *name;
    int entries[20];
} MENUS[] = {
    {"File",
     {DO_NEW, DO_OPEN, DO_OPEN_FOLDER, SEPARATOR, DO_SAVE, DO_SAVE_AS, SEPARATOR, DO_EXPORT, DO_SAVE_PICTURE,
      DO_EXPORT_TIMING, SEPARATOR, DO_LOAD_PROFILE, DO_SAVE_PROFILE, RECENT_FILES, SEPARATOR, DO_QUIT, END}},
    {"Edit",
     {DO_UNDO, DO_REDO, SEPARATOR, DO_DELETE_POINTS, DO_KEEP_POINTS, DO_INVERT_SELECTION, DO_CLEAR_SELECTION,
      SEPARATOR, DO_CHOOSE_ALL, DO_SHOW_ONLY_CHOSEN, DO_SHOW_ALL, DO_RENAME, DO_REMOVE_SCANS, END}},
    {"Track", {DO_OPEN_RECORDING, DO_TRACK_SIMULATED, SEPARATOR, DO_EXPORT_TRAJECTORY, END}},
    {"Help", {DO_HELP, END}},
};

static void draw_recent_files(Gui *gui, Rect *column) {
    if (gui->state->recent_file_count == 0) {
        return;
    }
    menu_separator(column);
    label(rect_inset(cut_top(column, LINE_HEIGHT), 30, 0), FONT_SMALL, INK_FAINT, "Recent");
    for (int i = 0; i < gui->state->recent_file_count; i++) {
        const char *path = gui->state->recent_files[i].text;
        const Rect row = rect(column->x, column->y, column->width, ROW_HEIGHT);
        ui_begin_scope(i);
        if (menu_item(column, NULL, path_name(path), NULL)) {
            open_path(gui, path);
        }
        ui_tooltip(row, path);
        ui_end_scope();
    }
}

static void draw_menus(Gui *gui, Rect *row) {
    bool is_any_open = false;
    for (size_t i = 0; i < COUNT_OF(MENUS); i++) {
        is_any_open |= ui_is_popup_open(MENUS[i].name);
    }
    for (size_t i = 0; i < COUNT_OF(MENUS); i++) {
        const char *name = MENUS[i].name;
        const Rect area = cut_left(row, button_width(NULL, name));
        const bool is_open = ui_is_popup_open(name);
        if (button(area, NULL, name, is_open ? LOOK_PLAIN : LOOK_QUIET) ||
            (is_any_open && !is_open && ui_is_under_mouse(area))) {
            ui_open_popup(name);
        }
        Rect column;
        if (!menu_begin(name, area, MENU_WIDTH, &column)) {
            continue;
        }
        for (const int *entry = MENUS[i].entries; *entry != END; entry++) {
            if (*entry == SEPARATOR) {
                menu_separator(&column);
            } else if (*entry == RECENT_FILES) {
                draw_recent_files(gui, &column);
            } else {
                command_menu_item(gui, &column, *entry);
            }
        }
        menu_end(column);
    }
}

static void draw_divider(Rect *row) {
    ui_fill(rect_around(rect_middle(cut_left(row, 17)), 1, 20), INK_LINE, 0);
}

static void draw_logo(Rect *row) {
    const Rect mark = rect_band(cut_left(row, 24), 24);
    ui_fill(mark, INK_ACCENT, 5);
    for (int i = 0; i < 4; i++) {
        ui_fill(rect(mark.x + 4 + 5.0f * i - (i == 3), mark.y + 5, 2, 6), INK_WHITE, 0);
        ui_fill(rect(mark.x + 4 + 4.0f * i, mark.y + 13, 2, 6), INK_WHITE, 0);
    }
    cut_left(row, 9);
    label(cut_left(row, text_width(FONT_TITLE, "Nonius") + MARGIN), FONT_TITLE, INK_TEXT, "Nonius");
}

typedef struct {
    const char *text, *tooltip;
    Ink ink;
} Badge;

static Badge describe_source(const Gui *gui) {
    const SourceSettings *source = &gui->source;
    if (gui->handheld.is_on && gui->handheld.replays) {
        return (Badge){ICON_FOLDER "  Recorded run", gui->handheld.choice.recording.text, INK_ACCENT_TEXT};
    }
    if (source_is_simulated(source)) {
        return (Badge){ICON_FLASK "  Simulated scanner",
                       "Scans are computed from a model of a scanner and a part. Nothing real is measured.",
                       INK_WARNING};
    }
    if (source->kind == SOURCE_RECORDING) {
        return (Badge){ICON_FOLDER "  Recorded capture", source->recording.text, INK_ACCENT_TEXT};
    }
    if ((gui->state->is_source_ready || gui->state->handheld.is_running) &&
        gui->state->source.kind == SOURCE_SCANNER) {
        return (Badge){ICON_CAMERA "  Scanner", source->scanner.cameras[0].name, INK_GOOD};
    }
    return (Badge){ICON_CAMERA "  Scanner not connected", "The Scanner tab has its set-up.",
                   gui->state->source_failure.message[0] ? INK_ERROR : INK_MUTED};
}

static void draw_source_badge(const Gui *gui, Rect *row) {
    const Badge badge = describe_source(gui);
    const Rect area = rect_band(cut_right(row, text_width(FONT_SMALL, badge.text) + 24), 24);
    ui_fill(area, ink_faded(badge.ink, 0x22), 12);
    label_centered(area, FONT_SMALL, badge.ink, badge.text);
    ui_tooltip(area, badge.tooltip);
}

static void draw_scan_buttons(Gui *gui, Rect area) {
    if (gui->handheld.is_on) {
        draw_handheld_button(gui, area);
        return;
    }
    if (gui->state->is_continuous) {
        if (button(area, ICON_STOP, "Stop", LOOK_PRIMARY)) {
            gui->command = &COMMANDS[DO_SCAN_CONTINUOUSLY];
        }
        ui_tooltip(area, "Stop, and keep the last scan (Shift+F5)");
        return;
    }
    command_button(gui, cut_left(&area, 120), DO_SCAN_CONTINUOUSLY, "Continuous", LOOK_PLAIN);
    cut_left(&area, 8);
    command_button(gui, area, DO_SCAN, "Scan", LOOK_PRIMARY);
}

void draw_top_bar(Gui *gui, Rect area) {
    draw_scan_buttons(gui, rect_inset(cut_right(&area, SIDE_PANEL_WIDTH), MARGIN, 8));
    Rect row = rect_band(area, CONTROL_HEIGHT);
    cut_left(&row, MARGIN);
    draw_logo(&row);
    draw_menus(gui, &row);
    draw_divider(&row);
    command_icon_button(gui, cut_left(&row, 34), DO_OPEN);
    command_icon_button(gui, cut_left(&row, 34), DO_SAVE);
    command_button(gui, cut_left(&row, button_width(ICON_EXPORT, "Export")), DO_EXPORT, "Export", LOOK_QUIET);
    draw_divider(&row);
    command_icon_button(gui, cut_left(&row, 34), DO_UNDO);
    command_icon_button(gui, cut_left(&row, 34), DO_REDO);
    draw_source_badge(gui, &row);
}
