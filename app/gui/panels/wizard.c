/* The calibration's steps, which take the place of the scanner's panel. */
#include "app/gui/commands.h"
#include "app/gui/panels/hardware.h"
#include "app/gui/panels/panels.h"

enum {
    ERROR_PLOT_HEIGHT = 76,
    FIGURE_ROW_HEIGHT = 18,
    DISCARD_MENU_WIDTH = 200,
};

static const FileType BOARD_TYPES[] = {{"PDF", ".pdf"}, {"SVG", ".svg"}, {0}};
static const FileType CALIBRATION_TYPES[] = {{"Calibration", ".yaml .yml"}, {0}};

static void show_cameras(Gui *gui) {
    gui->hardware.live.is_on = true;
    gui->picture.choice.kind = PICTURE_NONE;
}

void open_wizard(Gui *gui) {
    const Board *last = &gui->state->scanner.calibration.board;
    /* The simulated rig sees less than a sheet of A4. */
    const char *usual = setup_is_simulated(&gui->source.scanner) ? "chess:9x6:15" : "chess:11x8:15";
    dismiss_notice(gui);
    gui->hardware.chosen_pose = 0;
    gui->hardware.watch = (PoseWatch){0};
    studio_begin_calibration(gui->studio, last->columns > 0 ? board_name(last).text : usual);
    show_cameras(gui);
}

void capture_pose(Gui *gui) {
    dismiss_notice(gui);
    studio_capture_pose(gui->studio);
    show_cameras(gui);
}

void follow_wizard(Gui *gui) {
    HardwarePanels *panels = &gui->hardware;
    const CalibrationState *state = &gui->state->scanner.calibration;
    const int poses = state->is_open ? state->pose_count : 0;
    if (poses > panels->known_poses && state->advice.is_enough) {
        panels->watch.is_on = false;
        studio_solve_calibration(gui->studio, panels->refines_board);
    }
    panels->known_poses = poses;
    if (state->is_open) {
        watch_for_pose(gui);
    }
}

static void take_board(void *context, const char *path, int type) {
    (void)type;
    Gui *gui = context;
    Error error;
    tell_outcome(gui, board_print(&gui->state->scanner.calibration.board, path, &error),
                 "Print this at actual size:", path, &error);
}

static void take_calibration(void *context, const char *path, int type) {
    (void)type;
    studio_end_calibration(((Gui *)context)->studio, path);
}

static void draw_board_step(Gui *gui, Rect *column, const CalibrationState *state) {
    heading(column, "1. The board");
    Board board = state->board;
    if (state->pose_count > 0) {
        paragraph(column, FONT_SMALL, INK_MUTED,
                  phrase("%d × %d points, %g mm apart", board.columns, board.rows, board.pitch_mm).text);
        return;
    }
    int kind = (int)board.kind;
    double columns = board.columns;
    double rows = board.rows;
    bool has_changed =
        dropdown(form_row(column, "Kind", "What is printed on it."), "Kind",
                 (const char *const[]){"Chessboard", "Circles", "Staggered circles", NULL}, &kind);
    has_changed |= number_row(gui, column, "Columns", "Of inner corners, or of circles.", &columns);
    has_changed |= number_row(gui, column, "Rows", "Of inner corners, or of circles.", &rows);
    has_changed |=
        number_row(gui, column, "Pitch, mm", "From row to row, as measured on the print.", &board.pitch_mm);
    if (has_changed) {
        board.kind = kind;
        board.columns = (int)CLAMP(columns, 0, MAX_BOARD_SIDE + 1);
        board.rows = (int)CLAMP(rows, 0, MAX_BOARD_SIDE + 1);
        studio_begin_calibration(gui->studio, board_name(&board).text);
    }
    if (button(form_row(column, "", "As PDF or SVG."), ICON_FILE, "Save to print…", LOOK_PLAIN)) {
        ask_for_path(gui, PICK_NEW_FILE, "Save the board", BOARD_TYPES, "board", take_board);
    }
    paragraph(column, FONT_SMALL, INK_FAINT,
              "Mount the print on something flat, and measure its pitch: that sets the scale of every scan.");
}

static bool step_button(Rect *column, const char *icon, const char *text, bool is_next) {
    const Rect area = cut_top(column, ROW_HEIGHT + 4);
    cut_top(column, GAP);
    return button(area, icon, text, is_next ? LOOK_PRIMARY : LOOK_PLAIN);
}

static void draw_poses_step(Gui *gui, Rect *column, const CalibrationState *state) {
    heading(column, "2. The poses");
    if (!state->is_solved) {
        draw_exposure_rows(gui, column);
    }
    if (toggle(
            form_row(column, "Hands-free",
                     "Captures a pose whenever the board has rested for a second in a new place, until there "
                     "are enough. Stand the board on something."),
            "Hands-free", &gui->hardware.watch.is_on)) {
        show_cameras(gui);
    }
    command_button(gui, cut_top(column, ROW_HEIGHT + 4), DO_CAPTURE_POSE, "Capture pose",
                   state->advice.is_enough || state->is_solved ? LOOK_PLAIN : LOOK_PRIMARY);
    cut_top(column, GAP);
    Rect row = cut_top(column, ROW_HEIGHT);
    ui_begin_disabled(state->pose_count == 0);
    if (icon_button(cut_right(&row, ROW_HEIGHT), ICON_UNDO, "Drop the last pose", LOOK_QUIET)) {
        studio_remove_pose(gui->studio, state->pose_numbers[MAX(state->pose_count, 1) - 1]);
    }
    ui_end_disabled();
    label(cut_left(&row, 72), FONT_BODY, INK_TEXT,
          phrase("%d pose%s", state->pose_count, state->pose_count == 1 ? "" : "s").text);
    Rect bar = rect_band(rect_inset(row, GAP, 0), 4);
    ui_fill(bar, INK_CONTROL, 2);
    bar.width *= (float)state->advice.progress;
    ui_fill(bar, state->advice.is_enough ? INK_GOOD : INK_ACCENT, 2);
    paragraph(column, FONT_BODY, state->advice.is_enough ? INK_GOOD : INK_ACCENT_TEXT, state->advice.text);
    if (setup_is_simulated(&gui->source.scanner)) {
        paragraph(column, FONT_SMALL, INK_WARNING, "The simulated board moves on by itself after each pose.");
    }
}

/* The index of the pose that was clicked, or else of the worst. */
static int chosen_pose(const Gui *gui, const CalibrationState *state) {
    int worst = 0;
    for (int i = 0; i < state->pose_count; i++) {
        if (state->pose_numbers[i] == gui->hardware.chosen_pose) {
            return i;
        }
        worst = isnan(state->pose_rms_px[i]) || state->pose_rms_px[i] > state->pose_rms_px[worst] ? i : worst;
    }
    return worst;
}

static Phrase describe_pose(const CalibrationState *state, int index) {
    const int number = state->pose_numbers[index];
    const float error_px = state->pose_rms_px[index];
    return isnan(error_px) ? phrase("Pose %d is left out", number)
                           : phrase("Pose %d: %.3f px", number, error_px);
}

static void draw_pose_errors(Gui *gui, const CalibrationState *state, Rect area) {
    ui_fill(area, INK_FIELD, ROUNDING);
    area = rect_inset(area, GAP, GAP);
    float largest = 1e-6f;
    for (int i = 0; i < state->pose_count; i++) {
        largest = fmaxf(largest, state->pose_rms_px[i]);
    }
    const Rect title = cut_top(&area, 16);
    cut_top(&area, GAP);
    label(title, FONT_SMALL, INK_FAINT, "Error of each pose");
    label_right(title, FONT_SMALL, INK_FAINT, phrase("up to %.3f px", largest).text);
    const int chosen = chosen_pose(gui, state);
    const float width = area.width / (float)state->pose_count;
    for (int i = 0; i < state->pose_count; i++) {
        const float error_px = state->pose_rms_px[i];
        const bool is_used = !isnan(error_px);
        Rect slot = cut_left(&area, width);
        const Touch touch = ui_touch(phrase("Pose %d", state->pose_numbers[i]).text, slot);
        if (touch.was_clicked) {
            gui->hardware.chosen_pose = state->pose_numbers[i];
        }
        ui_fill(slot, touch.is_hovered || i == chosen ? INK_HOVER : INK_NONE, 0);
        ui_tooltip(slot, phrase("%s. Click to choose it.", describe_pose(state, i).text).text);
        ui_fill(rect_inset(cut_bottom(&slot, is_used ? area.height * error_px / largest : 3), width / 8, 0),
                !is_used      ? INK_WARNING
                : i == chosen ? INK_ACCENT_TEXT
                              : INK_ACCENT,
                0);
    }
}

static void draw_drop_row(Gui *gui, const CalibrationState *state, Rect row) {
    const int chosen = chosen_pose(gui, state);
    const int number = state->pose_numbers[chosen];
    const Phrase text = phrase("Drop pose %d", number);
    if (button(cut_right(&row, button_width(ICON_TRASH, text.text)), ICON_TRASH, text.text, LOOK_PLAIN)) {
        gui->hardware.chosen_pose = 0;
        studio_remove_pose(gui->studio, number);
        if (state->pose_count > MIN_VIEWS) {
            studio_solve_calibration(gui->studio, gui->hardware.refines_board);
        }
    }
    label(row, FONT_BODY, INK_MUTED, describe_pose(state, chosen).text);
}

/* A parameter's line, "  fx  864.41 +- 0.11", becomes a row of a table. */
static void draw_figures(Rect *column, const char *figures) {
    while (*figures) {
        const int length = (int)strcspn(figures, "\n");
        const Phrase line = phrase("%.*s", length, figures);
        char name[16];
        char value[32];
        char sigma[32];
        if (sscanf(line.text, "%15s %31s +- %31s", name, value, sigma) == 3 && line.text[0] == ' ') {
            Rect row = cut_top(column, FIGURE_ROW_HEIGHT);
            label(row, FONT_SMALL, INK_MUTED, name);
            label_right(cut_left(&row, row.width / 2), FONT_SMALL, INK_TEXT, value);
            label(rect_inset(row, GAP, 0), FONT_SMALL, INK_MUTED, phrase("± %s", sigma).text);
        } else if (length > 0) {
            cut_top(column, GAP);
            paragraph(column, FONT_SMALL, INK_TEXT, line.text);
        }
        figures += length + (figures[length] == '\n');
    }
}

static void draw_solution(Gui *gui, Rect *column, const CalibrationState *state) {
    paragraph(column, FONT_STRONG, state->is_determined ? INK_GOOD : INK_WARNING,
              phrase("RMS error %.3f px%s", state->rms_px,
                     state->is_determined ? "" : ", but the poses leave the rig in doubt")
                  .text);
    if (step_button(column, ICON_CHECK, "Save and use…", state->is_determined)) {
        ask_for_path(gui, PICK_NEW_FILE, "Save the calibration", CALIBRATION_TYPES, "calibration",
                     take_calibration);
    }
    draw_lines(column, INK_WARNING, state->warnings);
    draw_pose_errors(gui, state, cut_top(column, ERROR_PLOT_HEIGHT));
    cut_top(column, GAP);
    draw_drop_row(gui, state, cut_top(column, ROW_HEIGHT));
    cut_top(column, GAP);
    /* The plot stands for the list of poses, which ends at the first empty line. */
    const char *lenses = strstr(state->figures, "\n\n");
    draw_figures(column, lenses ? lenses + 2 : state->figures);
}

static void draw_result_step(Gui *gui, Rect *column, const CalibrationState *state) {
    heading(column, "3. The result");
    bool *refines = &gui->hardware.refines_board;
    const bool has_toggled =
        toggle(form_row(column, "Refine the board",
                        "Fit the place of each point too, for a board that is not quite flat or true."),
               "Refine the board", refines);
    if (state->is_solved) {
        draw_solution(gui, column, state);
    }
    ui_begin_disabled(state->pose_count < MIN_VIEWS);
    if (state->is_solved ? has_toggled : step_button(column, ICON_PLAY, "Solve", state->advice.is_enough)) {
        studio_solve_calibration(gui->studio, *refines);
    }
    ui_end_disabled();
}

/* Poses take minutes to capture, so it asks first. */
static void draw_discard_button(Gui *gui, const CalibrationState *state, Rect area) {
    bool discards = button(area, NULL, "Discard", LOOK_QUIET);
    if (discards && state->pose_count > 0) {
        ui_open_popup("Discard");
        discards = false;
    }
    Rect menu;
    if (menu_begin("Discard",
                   rect(rect_right(area) - DISCARD_MENU_WIDTH, area.y, DISCARD_MENU_WIDTH, area.height),
                   DISCARD_MENU_WIDTH, &menu)) {
        discards = menu_item(&menu, ICON_TRASH, "Discard all poses", NULL);
        menu_item(&menu, NULL, "Keep calibrating", NULL);
        menu_end(menu);
    }
    if (discards) {
        studio_end_calibration(gui->studio, NULL);
    }
}

void draw_wizard(Gui *gui, Rect *column) {
    const CalibrationState *state = &gui->state->scanner.calibration;
    cut_top(column, GAP);
    Rect title = cut_top(column, ROW_HEIGHT);
    draw_discard_button(gui, state, cut_right(&title, button_width(NULL, "Discard")));
    label(title, FONT_TITLE, INK_TEXT, "Calibration");
    draw_board_step(gui, column, state);
    draw_poses_step(gui, column, state);
    draw_result_step(gui, column, state);
}
