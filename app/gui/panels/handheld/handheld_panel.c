#include "app/gui/commands.h"
#include "app/gui/panels/handheld/handheld.h"
#include "app/gui/panels/hardware.h"
#include "app/gui/panels/measure/measure.h"
#include "app/gui/panels/part/part.h"
#include "app/handheld/handheld.h"

void toggle_handheld_run(Gui *gui) {
    HandheldPanel *panel = &gui->handheld;
    if (gui->state->handheld.is_running) {
        studio_stop_handheld(gui->studio);
        return;
    }
    panel->choice.kind = panel->replays ? SOURCE_RECORDING : gui->source.kind;
    studio_start_handheld(gui->studio, &panel->choice);
}

void follow_handheld(Gui *gui) {
    HandheldPanel *panel = &gui->handheld;
    const HandheldView *view = &gui->state->handheld;
    if (panel->known_runs != view->runs) {
        panel->known_runs = view->runs;
        show_part_panel(gui);
        gui->side_tab = SIDE_SCANNER;
        viewport_set_mode(gui, MODE_ORBIT);
        gui->viewport.style.coloring = COLOR_BY_TINT;
        panel->is_steered = false;
        /* The next run must not write over this one. */
        panel->choice.record_to.text[0] = '\0';
    }
    const StudioScan *result = state_find_scan(gui->state, gui->state->fused.scan);
    if (panel->was_running && !view->is_running && result && !result->is_hidden) {
        gui->side_tab = SIDE_PART;
        view_turn_to(&gui->viewport.camera, VIEW_OBLIQUE);
        gui->viewport.needs_fit = true;
    }
    panel->was_running = view->is_running;
}

bool draw_handheld_switch(Gui *gui, Rect *column) {
    HandheldPanel *panel = &gui->handheld;
    ui_begin_disabled(gui->state->handheld.is_running || gui->state->is_continuous);
    const Rect row =
        form_row(column, "Handheld", "You move the scanner, and it shoots by itself whenever it is steady.");
    if (toggle(row, "Handheld", &panel->is_on) && panel->is_on && gui->source.kind == SOURCE_RECORDING) {
        gui->source.kind = SOURCE_SIMULATOR;
        studio_set_source(gui->studio, &gui->source);
    }
    ui_end_disabled();
    return panel->is_on;
}

void draw_handheld_button(Gui *gui, Rect area) {
    const bool is_running = gui->state->handheld.is_running;
    if (button(area, is_running ? ICON_STOP : ICON_PLAY, is_running ? "Stop" : "Start", LOOK_PRIMARY)) {
        gui->command = &COMMANDS[DO_SCAN];
    }
    ui_tooltip(area, is_running ? "Stop, and keep the model (F5)" : "Start a handheld run (F5)");
}

static void take_recording(void *context, const char *path, int type) {
    (void)type;
    HandheldPanel *panel = &((Gui *)context)->handheld;
    panel->choice.recording = path_join("", path);
    panel->replays = true;
}

static void take_record_folder(void *gui, const char *path, int type) {
    (void)type;
    ((Gui *)gui)->handheld.choice.record_to = path_join("", path);
}

static void ask_for_recording(Gui *gui) {
    ask_for_path(gui, PICK_FOLDER, "Choose a handheld run to replay", NULL, "", take_recording);
}

static void draw_source(Gui *gui, Rect *column) {
    HandheldPanel *panel = &gui->handheld;
    int kind = panel->replays ? SOURCE_RECORDING : (int)gui->source.kind;
    bool has_changed = false;
    if (segments(cut_top(column, ROW_HEIGHT + 2), SOURCE_TITLES, &kind)) {
        panel->replays = kind == SOURCE_RECORDING && panel->choice.recording.text[0];
        has_changed = kind != SOURCE_RECORDING && kind != (int)gui->source.kind;
        gui->source.kind = has_changed ? (SourceKind)kind : gui->source.kind;
        if (kind == SOURCE_RECORDING && !panel->replays) {
            ask_for_recording(gui);
        }
    }
    cut_top(column, 8);
    const char *recording = panel->choice.recording.text;
    if (panel->replays) {
        if (button(form_row(column, "Run", recording), ICON_OPEN, path_name(recording), LOOK_PLAIN)) {
            ask_for_recording(gui);
        }
    } else if (gui->source.kind == SOURCE_SIMULATOR) {
        has_changed |= draw_simulated_cameras(&gui->source, column);
        toggle(form_row(column, "Lose tracking", "Covers the simulated tracking camera for three seconds."),
               "Lose tracking", &panel->choice.is_covered);
    } else {
        draw_rig_opener(gui, column);
        draw_setup_form(gui, column);
    }
    if (has_changed) {
        studio_set_source(gui->studio, &gui->source);
    }
}

static void draw_run_form(Gui *gui, Rect *column) {
    HandheldChoice *choice = &gui->handheld.choice;
    heading(column, "Run");
    int result = choice->gives_mesh;
    segments(form_row(column, "Result", "A cloud can still be cleaned, and then meshed in the Part tab."),
             (const char *const[]){"Cloud", "Mesh", NULL}, &result);
    choice->gives_mesh = result;
    double speed = choice->max_speed_mm_s > 0.0 ? choice->max_speed_mm_s : DEFAULT_HANDHELD.max_speed_mm_s;
    if (number_row(gui, column, "Speed, mm/s",
                   "It shoots while the scene moves no faster than this in its view. A higher limit shoots "
                   "sooner, and leaves more to compensate.",
                   &speed)) {
        choice->max_speed_mm_s = CLAMP(speed, 0.1, 1e4);
    }
    bool records = choice->record_to.text[0];
    Rect row = form_row(column, "Record", "Keeps all the input of the next run in a folder, to replay it.");
    label(rect(row.x, row.y, row.width - 40, row.height), FONT_BODY, INK_TEXT,
          path_name(choice->record_to.text));
    if (toggle(row, "Record", &records)) {
        choice->record_to.text[0] = '\0';
        if (records) {
            ask_for_path(gui, PICK_NEW_FILE, "Name the recording's folder", NULL, "run", take_record_folder);
        }
    }
}

static void draw_shots(Rect *column, const HandheldStatus *status) {
    figure_row(column, "Time", phrase("%.0f s", status->seconds).text);
    figure_row(column, "Shots fused", phrase_count(status->verdicts[SHOT_FUSED]).text);
    figure_row(column, "Shots rejected", phrase_count(status->shots - status->verdicts[SHOT_FUSED]).text);
    for (ShotVerdict verdict = SHOT_FUSED + 1; verdict < SHOT_VERDICTS; verdict++) {
        if (status->verdicts[verdict] > 0) {
            label(cut_top(column, LINE_HEIGHT), FONT_SMALL, INK_FAINT,
                  phrase("%u: %s", status->verdicts[verdict], shot_verdict_reason(verdict)).text);
        }
    }
    if (status->losses > 0) {
        figure_row(column, "Losses of tracking", phrase_count(status->losses).text);
    }
    if (status->unseen_revision > 0) {
        figure_row(column, "Still unseen", phrase("%.0f cm²", status->next_view.unseen_mm2 / 100.0).text);
    }
}

static bool inverse_toggle(Rect *column, const char *name, const char *tooltip, bool is_off) {
    bool is_on = !is_off;
    toggle(form_row(column, name, tooltip), name, &is_on);
    return !is_on;
}

void draw_handheld_panel(Gui *gui, Rect *column) {
    HandheldPanel *panel = &gui->handheld;
    const HandheldView *view = &gui->state->handheld;
    if (!view->is_running) {
        draw_source(gui, column);
        draw_run_form(gui, column);
    }
    if (view->runs > 0) {
        heading(column, !view->is_running   ? "Last run"
                        : view->is_recorded ? "This run, recorded"
                                            : "This run");
        draw_shots(column, &view->status);
    }
    if (view->is_running) {
        heading(column, "View");
        panel->is_steered = inverse_toggle(
            column, "Follow", "The view stays behind the scanner, until you drag it.", panel->is_steered);
        panel->hides_unseen =
            inverse_toggle(column, "Show unseen", "Marks where the model borders on what no shot has seen.",
                           panel->hides_unseen);
    }
}
