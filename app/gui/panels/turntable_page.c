/* The turntable's page, which takes the place of the scanner's panel. */
#include "app/gui/commands.h"
#include "app/gui/panels/hardware.h"
#include "app/gui/panels/part/part.h"

static const FileType TABLE_TYPES[] = {{"Turntable", ".yaml .yml"}, {0}};
static const char *const STOPS_PREFERENCE = "turntable_stops";

void draw_turntable_opener(Gui *gui, Rect *heading_row) {
    const char *text = "Turntable…";
    const Rect area = rect_band(cut_right(heading_row, button_width(ICON_REDO, text)), ROW_HEIGHT - 4);
    cut_right(heading_row, GAP);
    gui->turntable.is_open |= button(area, ICON_REDO, text, LOOK_PLAIN);
    ui_tooltip(area, "Scan a part all round, by hand or with a motor");
}

static int count_views(const StudioState *state) {
    int count = 0;
    for (int i = 0; i < state->turntable.view_count; i++) {
        count += state_find_scan(state, state->turntable.views[i]) != NULL;
    }
    return count;
}

static void choose_views(Gui *gui) {
    const TurntableState *state = &gui->state->turntable;
    gui->chosen_count = 0;
    for (int i = 0; i < state->view_count; i++) {
        if (state_find_scan(gui->state, state->views[i])) {
            choose_scan(gui, state->views[i], true);
        }
    }
}

void follow_turntable(Gui *gui) {
    const TurntableState *state = &gui->state->turntable;
    if (state->request[0]) {
        gui->side_tab = SIDE_SCANNER;
        gui->turntable.is_open = true;
    }
    /* Each new scan is the chosen one, but after a round that is all of them. */
    if (gui->turntable.was_running && !state->is_running && state->view_count > 0 &&
        is_chosen(gui, state->views[state->view_count - 1])) {
        choose_views(gui);
    }
    gui->turntable.was_running = state->is_running;
}

static bool draw_motor(Gui *gui, Rect *column, TableDrive *drive) {
    double baud = drive->baud;
    int motor = (int)drive->motor;
    bool has_changed = text_row(gui, column, "Port", "Of a GRBL or Marlin controller.", "COM4, /dev/ttyUSB0",
                                drive->port, sizeof drive->port);
    has_changed |= number_row(gui, column, "Baud", "115200 for GRBL; that or 250000 for Marlin.", &baud);
    has_changed |= dropdown(form_row(column, "Motor", "The G-code axis that is the table."), "Motor",
                            MOTOR_NAMES, &motor);
    has_changed |= number_row(gui, column, "Units per degree",
                              "Of that axis. Calibrating the axis corrects it.", &drive->units_per_degree);
    has_changed |= number_row(gui, column, "Speed, °/s", "Of a turn.", &drive->degrees_per_second);
    has_changed |= number_row(gui, column, "Settling, s", "The wait after each turn.", &drive->settle_s);
    has_changed |=
        number_row(gui, column, "Timeout, s",
                   "The longest wait for the controller, beyond twice a turn's time.", &drive->timeout_s);
    has_changed |=
        text_row(gui, column, "Start with", "Commands to send first, with semicolons between them.", "$X",
                 drive->start, sizeof drive->start);
    drive->baud = (uint32_t)CLAMP(baud, 0, INT32_MAX);
    drive->motor = (uint32_t)motor;
    return has_changed;
}

static void draw_drive(Gui *gui, Rect *column) {
    const TableSetup *before = state_table(gui->state);
    TableSetup table = *before;
    const char *const kinds[] = {"By hand", "G-code",
                                 source_is_simulated(&gui->state->source) ? "Simulated" : NULL, NULL};
    int kind = (int)table.drive.kind;
    heading(column, "Table");
    bool has_changed = segments(cut_top(column, ROW_HEIGHT + 2), kinds, &kind);
    cut_top(column, 8);
    table.drive.kind = kind;
    if (kind == DRIVE_GCODE) {
        has_changed |= draw_motor(gui, column, &table.drive);
    }
    if (has_changed) {
        table_follow_drive(&table, &before->drive);
        studio_set_table(gui->studio, &table);
    }
}

static void take_table(void *context, const char *path, int type) {
    (void)type;
    Gui *gui = context;
    TableSetup table;
    Error error;
    const bool is_read = table_setup_read(path, &table, &error) &&
                         table_setup_check_scanner(&table, source_is_simulated(&gui->state->source), &error);
    if (is_read) {
        studio_set_table(gui->studio, &table);
    }
    tell_outcome(gui, is_read, "Opened", path, &error);
}

static void save_table(void *context, const char *path, int type) {
    (void)type;
    Gui *gui = context;
    Error error;
    tell_outcome(gui, table_setup_write(path, state_table(gui->state), &error), "Saved", path, &error);
}

static void calibrate_axis(Gui *gui, const char *board) {
    AxisPlan plan = AXIS_PLAN_DEFAULTS;
    Error error;
    dismiss_notice(gui);
    if (board_parse(board, &plan.board, &error)) {
        studio_calibrate_axis(gui->studio, &plan);
    } else {
        studio_tell(gui->studio, SEVERITY_ERROR, error.message);
    }
}

static void draw_axis_state(Gui *gui, Rect *column, const TableSetup *table) {
    if (!table->is_calibrated) {
        paragraph(
            column, FONT_SMALL, INK_MUTED,
            "Not calibrated, so the views are aligned by their shape alone. To calibrate it, stand the board "
            "on the table, facing the scanner.");
        return;
    }
    remark(column, ICON_CHECK, INK_TEXT, "Calibrated");
    const char *figures = gui->state->turntable.axis_figures;
    paragraph(
        column, FONT_SMALL, INK_MUTED,
        figures[0]
            ? figures
            : phrase("To %.2g mm and %.2g degrees. Calibrate again if the table or the scanner is moved.",
                     table->sigma_mm, table->sigma_degrees)
                  .text);
}

static void draw_axis(Gui *gui, Rect *column) {
    TableSetup table = *state_table(gui->state);
    char *board = gui->turntable.board;
    if (!board[0]) {
        const Board *last = &gui->state->scanner.calibration.board;
        snprintf(board, sizeof gui->turntable.board, "%s",
                 last->columns > 0 ? board_name(last).text : "chess:9x6:15");
    }
    heading(column, "Axis");
    draw_axis_state(gui, column, &table);
    cut_top(column, GAP);
    text_row(gui, column, "Board", "chess, circles or acircles; its columns and rows; and its pitch in mm.",
             "", board, sizeof gui->turntable.board);
    Rect row = cut_top(column, ROW_HEIGHT);
    if (shared_button(&row, 1, "Calibrate the axis",
                      "Looks at the board at seven stops, and then at the empty table")) {
        calibrate_axis(gui, board);
    }
    cut_top(column, GAP);
    row = cut_top(column, ROW_HEIGHT);
    if (shared_button(&row, 3, "Open…", "A table's file, as nonius turntable-axis writes it")) {
        ask_for_path(gui, PICK_FILES, "Open a turntable", TABLE_TYPES, "", take_table);
    }
    if (shared_button(&row, 2, "Save…", "For nonius turntable --table")) {
        ask_for_path(gui, PICK_NEW_FILE, "Save the turntable", TABLE_TYPES, "table", save_table);
    }
    ui_begin_disabled(!table.is_calibrated);
    if (shared_button(&row, 1, "Forget", "Scan without a calibrated axis")) {
        table.is_calibrated = false;
        studio_set_table(gui->studio, &table);
    }
    ui_end_disabled();
}

static void scan_round(Gui *gui, double stops, bool turns_over) {
    gui->shows_tracking = gui->hardware.live.is_on = false;
    gui->picture.choice.kind = PICTURE_NONE;
    dismiss_notice(gui);
    studio_scan_round(gui->studio, (uint32_t)stops, turns_over);
    gui->viewport.fits_when_done = true;
}

static void draw_round(Gui *gui, Rect *column) {
    const int views = count_views(gui->state);
    const bool is_begun = views > 0;
    const bool is_whole = is_begun && gui->state->turntable.has_both_sides;
    double stops = studio_preference(gui->studio, STOPS_PREFERENCE, USUAL_TABLE_STOPS);
    heading(column, "All round");
    const bool has_changed = number_row(
        gui, column, "Stops", "Scans in one round. Without a calibrated axis, take eight or more.", &stops);
    stops = CLAMP(round(stops), MIN_TABLE_STOPS, MAX_TABLE_STOPS);
    if (has_changed) {
        studio_set_preference(gui->studio, STOPS_PREFERENCE, stops);
    }
    if (button(cut_top(column, ROW_HEIGHT + 4), ICON_CAMERA, "Scan all round",
               is_begun ? LOOK_PLAIN : LOOK_PRIMARY)) {
        scan_round(gui, stops, false);
    }
    cut_top(column, GAP);
    ui_begin_disabled(!is_begun);
    if (button(cut_top(column, ROW_HEIGHT + 4), ICON_REDO, "Turn the part over, and scan",
               is_begun && !is_whole ? LOOK_PRIMARY : LOOK_PLAIN)) {
        scan_round(gui, stops, true);
    }
    cut_top(column, GAP);
    if (button(cut_top(column, ROW_HEIGHT + 4), ICON_CUBE,
               is_begun ? phrase("Fuse %d views", views).text : "Fuse",
               is_whole ? LOOK_PRIMARY : LOOK_PLAIN)) {
        choose_views(gui);
        fuse_scans(gui);
    }
    ui_end_disabled();
    if (is_begun) {
        cut_top(column, GAP);
        paragraph(column, FONT_SMALL, INK_MUTED, gui->state->turntable.view_figures);
    }
}

static void draw_progress(Gui *gui, Rect *column) {
    const StudioState *state = gui->state;
    heading(column, "Turntable");
    paragraph(column, FONT_BODY, INK_TEXT, state->activity);
    progress_bar(rect_band(cut_top(column, 20), 4), state->progress);
    if (state->turntable.request[0]) {
        paragraph(column, FONT_TITLE, INK_TEXT, phrase("%s.", state->turntable.request).text);
        cut_top(column, GAP);
        if (button(cut_top(column, ROW_HEIGHT + 4), ICON_PLAY, "Continue (Enter)", LOOK_PRIMARY) ||
            is_key_struck(GLFW_KEY_ENTER) || is_key_struck(GLFW_KEY_KP_ENTER)) {
            studio_go_on(gui->studio);
        }
    }
    cut_top(column, GAP);
    Rect row = cut_top(column, ROW_HEIGHT);
    if (shared_button(&row, 1, "Cancel", "The scans so far stay in the list")) {
        studio_cancel(gui->studio);
    }
}

void draw_turntable_page(Gui *gui, Rect *column) {
    if (gui->state->turntable.is_running) {
        draw_progress(gui, column);
        return;
    }
    Rect row = cut_top(column, ROW_HEIGHT);
    gui->turntable.is_open = !button(cut_left(&row, button_width(ICON_ANGLE_LEFT, "Source")), ICON_ANGLE_LEFT,
                                     "Source", LOOK_QUIET);
    if (source_is_simulated(&gui->state->source)) {
        label_right(row, FONT_SMALL, INK_FAINT, "Simulated scanner and part");
    }
    draw_drive(gui, column);
    draw_axis(gui, column);
    draw_round(gui, column);
}
