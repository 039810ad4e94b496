#include "app/gui/commands.h"
#include "app/gui/panels/panels.h"

void leave(Gui *gui, Leaving why) {
    gui->leaving = why;
    if (gui->state->is_continuous || gui->state->handheld.is_running) {
        studio_set_continuous(gui->studio, false);
    }
}

static void finish_leaving(Gui *gui) {
    if (gui->leaving == LEAVE_FOR_NEW || gui->state->has_unsaved_work) {
        studio_new_project(gui->studio);
    }
    if (gui->leaving == LEAVE_FOR_PROJECT) {
        studio_open_path(gui->studio, gui->next_project.text);
    }
    dismiss_notice(gui);
    gui->is_finished = gui->leaving == LEAVE_FOR_GOOD;
    gui->leaving = LEAVE_NOT;
}

static void ask_to_wait(Gui *gui) {
    Rect column;
    if (!dialog_begin("Work is still going on", 440, &column)) {
        return;
    }
    paragraph(&column, FONT_BODY, INK_MUTED, phrase("%s…", gui->state->activity).text);
    progress_bar(cut_top(&column, 4), gui->state->progress);
    cut_top(&column, 18);
    Rect row = cut_top(&column, ROW_HEIGHT + 2);
    if (dialog_button(&row, "Stop it", LOOK_PLAIN)) {
        studio_cancel(gui->studio);
    }
    if (dialog_button(&row, "Go back", LOOK_PLAIN) || ui_input()->key == GLFW_KEY_ESCAPE) {
        gui->leaving = LEAVE_NOT;
    }
    dialog_end(column);
}

/* After a save it is not asked again, unless that failed. */
static void ask_to_save(Gui *gui) {
    Rect column;
    if (!dialog_begin("Save your work first?", 440, &column)) {
        return;
    }
    paragraph(&column, FONT_BODY, INK_MUTED,
              phrase("“%s” has scans or changes that are not saved. Without saving, they are lost.",
                     project_name(gui).text)
                  .text);
    cut_top(&column, MARGIN);
    Rect row = cut_top(&column, ROW_HEIGHT + 2);
    const bool saves = dialog_button(&row, "Save", LOOK_PRIMARY) || ui_input()->key == GLFW_KEY_ENTER;
    if (dialog_button(&row, "Cancel", LOOK_PLAIN) || ui_input()->key == GLFW_KEY_ESCAPE) {
        gui->leaving = LEAVE_NOT;
    } else if (button(cut_left(&row, 100), NULL, "Don't save", LOOK_PLAIN)) {
        finish_leaving(gui);
    } else if (saves) {
        save_project(gui);
    }
    dialog_end(column);
}

static void draw_keys(Rect *column, const char *keys, const char *effect) {
    Rect row = cut_top(column, LINE_HEIGHT + 1);
    label(cut_left(&row, 124), FONT_SMALL, INK_ACCENT_TEXT, keys);
    label(row, FONT_SMALL, INK_TEXT, effect);
}

static void draw_help(Gui *gui) {
    static const char *const MOUSE[][2] = {
        {"Drag", "Orbit about the point under the cursor"},
        {"Right drag", "Pan; so does the middle button"},
        {"Wheel", "Zoom to the cursor"},
        {"1 to 7", "Standard views"},
        {"V", "Look around"},
        {"B, L, C", "Select by box, lasso or cluster"},
        {"Shift, Ctrl", "Add to the selection, take from it"},
        {"Alt+drag", "Orbit while selecting"},
        {"M", "Move and turn the chosen scans"},
        {"D", "Measure a distance"},
        {"Left, Right", "Step through the raw frames"},
    };
    Rect column;
    if (!dialog_begin("Mouse and keys", 760, &column)) {
        return;
    }
    Rect keys = cut_right(&column, column.width * 0.46f);
    for (size_t i = 0; i < COUNT_OF(MOUSE); i++) {
        draw_keys(&column, MOUSE[i][0], MOUSE[i][1]);
    }
    for (CommandId id = 0; id < DO_HELP; id++) {
        if (COMMANDS[id].shortcut) {
            draw_keys(id >= DO_SCAN ? &column : &keys, COMMANDS[id].shortcut, COMMANDS[id].name);
        }
    }
    column = rect(column.x, MAX(column.y, keys.y) + MARGIN, column.width + keys.width, column.height);
    Rect row = cut_top(&column, ROW_HEIGHT + 2);
    const int key = ui_input()->key;
    gui->shows_help =
        !dialog_button(&row, "Close", LOOK_PRIMARY) && key != GLFW_KEY_ESCAPE && key != GLFW_KEY_ENTER;
    label(row, FONT_SMALL, INK_FAINT,
          "Nonius Studio " NONIUS_VERSION ". Made with GLFW, Dear ImGui, Roboto and Font Awesome.");
    dialog_end(column);
}

void draw_dialogs(Gui *gui) {
    const bool is_done = studio_is_done(gui->studio, gui->state);
    if (chooser_is_open(gui->chooser)) {
        chooser_update(gui->chooser);
    } else if (gui->leaving && is_done && gui->state->has_unsaved_work) {
        ask_to_save(gui);
    } else if (gui->leaving && is_done) {
        finish_leaving(gui);
    } else if (gui->leaving && gui->state->activity[0]) {
        ask_to_wait(gui);
    } else if (gui->shows_help) {
        draw_help(gui);
    }
}
