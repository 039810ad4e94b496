#include "app/gui/commands.h"

#include "app/gui/panels/handheld/handheld.h"
#include "app/gui/panels/hardware.h"
#include "app/gui/panels/panels.h"
#include "app/gui/panels/part/part.h"
#include "app/gui/panels/tracking.h"

enum {
    CTRL = GLFW_MOD_CONTROL,
    SHIFT = GLFW_MOD_SHIFT,
};

static bool has_scans(const Gui *gui) {
    return gui->state->scan_count > 0;
}

static bool has_target(const Gui *gui) {
    return first_target(gui);
}

static bool has_chosen(const Gui *gui) {
    return gui->chosen_count > 0;
}

static bool shows_others(const Gui *gui) {
    for (int i = 0; i < gui->state->scan_count; i++) {
        if (!gui->state->scans[i].is_hidden && !is_target(gui, &gui->state->scans[i])) {
            return true;
        }
    }
    return false;
}

static bool has_hidden(const Gui *gui) {
    for (int i = 0; i < gui->state->scan_count; i++) {
        if (gui->state->scans[i].is_hidden) {
            return true;
        }
    }
    return false;
}

static bool has_selection(const Gui *gui) {
    return count_selected_points(gui) > 0;
}

static bool has_picture(const Gui *gui) {
    return gui->viewport.viewer && gui->viewport.item_count > 0;
}

static bool has_timing(const Gui *gui) {
    return shown_timing(gui)->stage_count + shown_timing(gui)->tool_count > 0;
}

static bool can_undo(const Gui *gui) {
    return gui->state->undo_label[0];
}

static bool can_redo(const Gui *gui) {
    return gui->state->redo_label[0];
}

static bool is_calibrating(const Gui *gui) {
    return gui->state->scanner.calibration.is_open;
}

static bool can_scan(const Gui *gui) {
    return !gui->state->is_continuous && !is_calibrating(gui);
}

static bool can_scan_continuously(const Gui *gui) {
    return !gui->handheld.is_on && !is_calibrating(gui);
}

static void new_project(Gui *gui) {
    leave(gui, LEAVE_FOR_NEW);
}

static void quit(Gui *gui) {
    leave(gui, LEAVE_FOR_GOOD);
}

static void undo(Gui *gui) {
    studio_undo(gui->studio);
}

static void redo(Gui *gui) {
    studio_redo(gui->studio);
}

static void delete_points(Gui *gui) {
    studio_delete_selected(gui->studio, VISIBLE_SCANS);
}

static void keep_points(Gui *gui) {
    studio_keep_selected(gui->studio, VISIBLE_SCANS);
}

static void invert_selection(Gui *gui) {
    studio_invert_selection(gui->studio, VISIBLE_SCANS);
}

static void clear_selection(Gui *gui) {
    studio_clear_selection(gui->studio, VISIBLE_SCANS);
}

static void choose_all(Gui *gui) {
    for (int i = 0; i < gui->state->scan_count; i++) {
        choose_scan(gui, gui->state->scans[i].id, i > 0);
    }
}

/* Changes those scans that are not yet as `is_hidden` says, among the chosen or among the others. */
static void set_hidden(Gui *gui, bool takes_chosen, bool takes_others, bool is_hidden) {
    uint32_t ids[MAX_SCANS];
    int count = 0;
    for (int i = 0; i < MIN(gui->state->scan_count, MAX_SCANS); i++) {
        const StudioScan *scan = &gui->state->scans[i];
        if (scan->is_hidden != is_hidden && (is_chosen(gui, scan->id) ? takes_chosen : takes_others)) {
            ids[count++] = scan->id;
        }
    }
    if (count > 0) {
        studio_set_hidden(gui->studio, (ScanIds){ids, count}, is_hidden);
    }
}

static void show_only_chosen(Gui *gui) {
    set_hidden(gui, true, false, false);
    set_hidden(gui, false, true, true);
}

static void show_all(Gui *gui) {
    set_hidden(gui, true, true, false);
}

static void rename_scan(Gui *gui) {
    gui->renamed = gui->chosen[0];
    gui->is_rename_new = true;
}

static void remove_scans(Gui *gui) {
    studio_remove(gui->studio, target_scans(gui));
}

/* The form may show an older scan's settings, and what it shows is what counts. */
static void prepare_scan(Gui *gui) {
    gui->shows_tracking = false;
    dismiss_notice(gui);
    studio_set_settings(gui->studio, NO_SCANS, shown_scan_settings(gui), false);
}

static void scan(Gui *gui) {
    prepare_scan(gui);
    if (gui->handheld.is_on) {
        toggle_handheld_run(gui);
    } else {
        studio_scan(gui->studio);
    }
}

static void scan_continuously(Gui *gui) {
    prepare_scan(gui);
    studio_set_continuous(gui->studio, !gui->state->is_continuous);
}

/* Backs out of the innermost thing. */
static void cancel(Gui *gui) {
    if (gui->state->activity[0] || gui->state->is_continuous || gui->state->handheld.is_running) {
        studio_cancel(gui->studio);
    } else if (gui->part.picking.is_on) {
        end_picking(gui);
    } else if (has_selection(gui)) {
        clear_selection(gui);
    } else {
        viewport_set_mode(gui, MODE_ORBIT);
    }
}

static void fit(Gui *gui) {
    gui->viewport.needs_fit = true;
    picture_view_fit(&gui->picture);
}

static void help(Gui *gui) {
    gui->shows_help = true;
}

const Command COMMANDS[DO_COUNT] = {
    [DO_NEW] = {"New project", ICON_FILE, "Ctrl+N", GLFW_KEY_N, CTRL, new_project, NULL},
    [DO_OPEN] = {"Open…", ICON_OPEN, "Ctrl+O", GLFW_KEY_O, CTRL, ask_to_open, NULL},
    [DO_OPEN_FOLDER] = {"Open project or capture…", NULL, "Ctrl+Shift+O", GLFW_KEY_O, CTRL | SHIFT,
                        ask_to_open_folder, NULL},
    [DO_OPEN_RECORDING] = {"Track a recording…", ICON_PLAY, .run = ask_to_open_recording},
    [DO_TRACK_SIMULATED] = {"Track a simulated walk", ICON_FLASK, .run = track_simulated_walk},
    [DO_SAVE] = {"Save project", ICON_SAVE, "Ctrl+S", GLFW_KEY_S, CTRL, save_project, NULL},
    [DO_SAVE_AS] = {"Save project as…", NULL, "Ctrl+Shift+S", GLFW_KEY_S, CTRL | SHIFT, ask_to_save_project,
                    NULL},
    [DO_EXPORT] = {"Export…", ICON_EXPORT, "Ctrl+E", GLFW_KEY_E, CTRL, ask_to_export, has_target},
    [DO_SAVE_PICTURE] = {"Save 3D view as picture…", ICON_CAMERA, .run = ask_to_save_picture, has_picture},
    [DO_EXPORT_TRAJECTORY] = {"Export trajectory…", ICON_EXPORT, .run = ask_to_export_trajectory,
                              has_trajectory},
    [DO_EXPORT_TIMING] = {"Export timing report…", ICON_EXPORT, .run = ask_to_export_timing, has_timing},
    [DO_LOAD_PROFILE] = {"Load settings profile…", .run = ask_to_load_profile},
    [DO_SAVE_PROFILE] = {"Save settings profile…", .run = ask_to_save_profile},
    [DO_QUIT] = {"Quit", NULL, "Ctrl+Q", GLFW_KEY_Q, CTRL, quit, NULL},
    [DO_UNDO] = {"Undo", ICON_UNDO, "Ctrl+Z", GLFW_KEY_Z, CTRL, undo, can_undo},
    [DO_REDO] = {"Redo", ICON_REDO, "Ctrl+Y", GLFW_KEY_Y, CTRL, redo, can_redo},
    [DO_DELETE_POINTS] = {"Delete selected points", ICON_TRASH, "Delete", GLFW_KEY_DELETE, 0, delete_points,
                          has_selection},
    [DO_KEEP_POINTS] = {"Keep only selected points", ICON_CROP, "Shift+Delete", GLFW_KEY_DELETE, SHIFT,
                        keep_points, has_selection},
    [DO_INVERT_SELECTION] = {"Invert selection", NULL, "Ctrl+I", GLFW_KEY_I, CTRL, invert_selection,
                             has_scans},
    [DO_CLEAR_SELECTION] = {"Clear selection", ICON_CLOSE, "Ctrl+D", GLFW_KEY_D, CTRL, clear_selection,
                            has_selection},
    [DO_CHOOSE_ALL] = {"Choose all scans", NULL, "Ctrl+A", GLFW_KEY_A, CTRL, choose_all, has_scans},
    [DO_SHOW_ONLY_CHOSEN] = {"Hide the other scans", ICON_HIDDEN, "H", GLFW_KEY_H, 0, show_only_chosen,
                             shows_others},
    [DO_SHOW_ALL] = {"Show all scans", ICON_SHOWN, "Shift+H", GLFW_KEY_H, SHIFT, show_all, has_hidden},
    [DO_RENAME] = {"Rename scan", NULL, "F2", GLFW_KEY_F2, 0, rename_scan, has_chosen},
    [DO_REMOVE_SCANS] = {"Remove chosen scans", ICON_TRASH, "Ctrl+Delete", GLFW_KEY_DELETE, CTRL,
                         remove_scans, has_chosen},
    [DO_SCAN] = {"Scan", ICON_CAMERA, "F5", GLFW_KEY_F5, 0, scan, can_scan},
    [DO_SCAN_CONTINUOUSLY] = {"Scan continuously, or stop", ICON_PLAY, "Shift+F5", GLFW_KEY_F5, SHIFT,
                              scan_continuously, can_scan_continuously},
    [DO_CAPTURE_POSE] = {"Capture a pose, while calibrating", ICON_CAMERA, "F5", GLFW_KEY_F5, 0, capture_pose,
                         is_calibrating},
    [DO_REMOVE_TABLE] = {"Remove the table", NULL, "T", GLFW_KEY_T, 0, remove_table, has_part_scans},
    [DO_ALIGN] = {"Align the scans", NULL, "A", GLFW_KEY_A, 0, align_scans, can_align},
    [DO_REFINE] = {"Refine from the present poses", NULL, "Shift+A", GLFW_KEY_A, SHIFT, refine_scans,
                   can_align},
    [DO_PICK_POINTS] = {"Align two scans by picked points", .run = begin_picking, can_align},
    [DO_FUSE] = {"Fuse the scans", NULL, "U", GLFW_KEY_U, 0, fuse_scans, has_part_scans},
    [DO_CANCEL] = {"Cancel", NULL, "Esc", GLFW_KEY_ESCAPE, 0, cancel, NULL},
    [DO_FIT] = {"Fit to the view", ICON_FIT, "F", GLFW_KEY_F, 0, fit, NULL},
    [DO_HELP] = {"Mouse and keys", ICON_INFO, "F1", GLFW_KEY_F1, 0, help, NULL},
};

bool command_is_possible(const Gui *gui, CommandId id) {
    return !COMMANDS[id].is_possible || COMMANDS[id].is_possible(gui);
}

/* Undo and Redo say what they would act on. */
static Phrase full_name(const Gui *gui, CommandId id) {
    const char *step = id == DO_UNDO ? gui->state->undo_label : id == DO_REDO ? gui->state->redo_label : "";
    return phrase("%s%s%s", COMMANDS[id].name, step[0] ? ": " : "", step);
}

static Phrase tooltip_of(const Gui *gui, CommandId id) {
    const Phrase name = full_name(gui, id);
    return COMMANDS[id].shortcut ? phrase("%s (%s)", name.text, COMMANDS[id].shortcut) : name;
}

void command_menu_item(Gui *gui, Rect *column, CommandId id) {
    ui_begin_disabled(!command_is_possible(gui, id));
    if (menu_item(column, COMMANDS[id].icon, full_name(gui, id).text, COMMANDS[id].shortcut)) {
        gui->command = &COMMANDS[id];
    }
    ui_end_disabled();
}

void command_icon_button(Gui *gui, Rect area, CommandId id) {
    ui_begin_disabled(!command_is_possible(gui, id));
    if (icon_button(area, COMMANDS[id].icon, tooltip_of(gui, id).text, LOOK_QUIET)) {
        gui->command = &COMMANDS[id];
    }
    ui_end_disabled();
}

void command_button(Gui *gui, Rect area, CommandId id, const char *text, Look look) {
    ui_begin_disabled(!command_is_possible(gui, id));
    if (button(area, COMMANDS[id].icon, text, look)) {
        gui->command = &COMMANDS[id];
    }
    ui_tooltip(area, tooltip_of(gui, id).text);
    ui_end_disabled();
}

static bool edits_text(int key, int modifiers) {
    const bool is_function_key = key >= GLFW_KEY_F1 && key <= GLFW_KEY_F25;
    return !is_function_key && (!(modifiers & CTRL) || key == GLFW_KEY_DELETE || strchr("AYZ", key));
}

void commands_read_key(Gui *gui) {
    const bool is_other_redo = ui_input()->key == GLFW_KEY_Z && ui_input()->modifiers == (CTRL | SHIFT);
    const int key = is_other_redo ? GLFW_KEY_Y : ui_input()->key;
    const int modifiers = is_other_redo ? CTRL : ui_input()->modifiers;
    if (!key || ui_has_popup() || (ui_is_editing() && edits_text(key, modifiers))) {
        return;
    }
    for (CommandId id = 0; id < DO_COUNT; id++) {
        /* A request that waits may yet make it possible. */
        const bool is_due = command_is_possible(gui, id) || (id >= DO_UNDO && id <= DO_CLEAR_SELECTION &&
                                                             !studio_is_done(gui->studio, gui->state));
        if (COMMANDS[id].key == key && COMMANDS[id].modifiers == modifiers && is_due) {
            ui_stop_editing(); /* What was typed counts. */
            gui->command = &COMMANDS[id];
        }
    }
}
