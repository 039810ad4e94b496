/* The scanner's set-up. What has no row here is kept as its file gave it. */
#include "app/gui/commands.h"
#include "app/gui/panels/hardware.h"
#include "app/gui/panels/panels.h"

static const FileType SETUP_TYPES[] = {{"Scanner set-up", ".yaml .yml"}, {0}};
static const FileType CALIBRATION_TYPES[] = {{"Calibrations", ".yaml .yml .xml .json"}, {0}};

void apply_setup(Gui *gui) {
    dismiss_notice(gui);
    gui->source.kind = SOURCE_SCANNER;
    studio_set_source(gui->studio, &gui->source);
}

static void take_opened_setup(void *context, const char *path, int type) {
    (void)type;
    Gui *gui = context;
    ScannerSetup setup;
    Error error;
    const bool is_read = setup_read(path, &setup, &error);
    if (is_read) {
        gui->source.scanner = setup;
        apply_setup(gui);
    }
    tell_outcome(gui, is_read, "Loaded the set-up in", path, &error);
}

static void take_saved_setup(void *context, const char *path, int type) {
    (void)type;
    Gui *gui = context;
    Error error;
    tell_outcome(gui, setup_write(path, &gui->source.scanner, &error), "Saved the set-up to", path, &error);
}

static void take_calibration(void *context, const char *path, int type) {
    (void)type;
    Gui *gui = context;
    gui->source.scanner.calibration = path_join("", path);
    apply_setup(gui);
}

void draw_exposure_rows(Gui *gui, Rect *column) {
    ScannerSetup *setup = &gui->source.scanner;
    if (numbers_row(gui, column, "Exposure, ms", "Several, as in 16.67, 50, reach both dark and shiny parts.",
                    setup->exposures_ms, &setup->exposure_count, MAX_EXPOSURES)) {
        apply_setup(gui);
    }
    /* The assistant must show white and black. */
    if (setup->projector.kind != PROJECTOR_DISPLAY) {
        return;
    }
    Rect row =
        form_row(column, "Find exposure", "The assistant looks at the scene, and picks what suits it.");
    const int count = gui->state->scanner.calibration.is_open ? 1 : 2;
    if (shared_button(&row, count, count > 1 ? "Single" : "Find", "The best single exposure")) {
        studio_choose_exposures(gui->studio, false);
    }
    if (count > 1 && shared_button(&row, 1, "HDR", "As few exposures as suit both dark and shiny parts")) {
        studio_choose_exposures(gui->studio, true);
    }
}

static bool draw_mains_row(Rect *column, double *mains_hz) {
    static const double RATES_HZ[] = {0.0, 50.0, 60.0};
    int choice = *mains_hz == 0.0 ? 0 : *mains_hz < 55.0 ? 1 : 2;
    if (!dropdown(form_row(column, "Room light",
                           "Lamps on the mains flicker, and exposures are found to suit that."),
                  "Room light", (const char *const[]){"Steady", "Mains, 50 Hz", "Mains, 60 Hz", NULL},
                  &choice)) {
        return false;
    }
    *mains_hz = RATES_HZ[choice];
    return true;
}

static void draw_calibration_rows(Gui *gui, Rect *column) {
    const ScannerSetup *setup = &gui->source.scanner;
    const char *path = setup->calibration.text;
    const bool is_needed = !path[0] && !setup_is_simulated(setup);
    const char *shown = path[0] ? path_name(path) : is_needed ? "None yet" : "Simulator's own";
    if (button(form_row(column, "Calibration", path[0] ? path : "Choose a file, or calibrate."), ICON_OPEN,
               shown, LOOK_PLAIN)) {
        ask_for_path(gui, PICK_FILE, "Choose a calibration", CALIBRATION_TYPES, "", take_calibration);
    }
    if (button(form_row(column, "", "Calibrate with a printed board, step by step."), NULL, "Calibrate…",
               is_needed ? LOOK_PRIMARY : LOOK_PLAIN)) {
        open_wizard(gui);
    }
}

static bool draw_choices(Gui *gui, Rect *column) {
    ScannerSetup *setup = &gui->source.scanner;
    bool has_changed = draw_projector_rows(gui, column);
    int trigger = (int)setup->trigger;
    has_changed |=
        dropdown(form_row(column, "Trigger", "What starts each frame. Hardware needs stored patterns."),
                 "Trigger", TRIGGER_NAMES, &trigger);
    setup->trigger = trigger;
    has_changed |= draw_patterns_row(column, setup->patterns);
    if (setup_is_simulated(setup)) {
        int scene = (int)setup->simulated.scene;
        has_changed |= dropdown(form_row(column, "Scene", "What the simulated cameras look at."), "Scene",
                                SCENE_NAMES, &scene);
        setup->simulated.scene = scene;
    }
    if (setup->projector.kind == PROJECTOR_DISPLAY) {
        has_changed |= draw_mains_row(column, &setup->mains_hz);
    }
    return has_changed;
}

void draw_setup_form(Gui *gui, Rect *column) {
    const bool has_cameras = gui->source.scanner.camera_count > 0;
    bool has_changed = draw_camera_rows(gui, column);
    if (has_cameras) {
        has_changed |= draw_choices(gui, column);
        draw_exposure_rows(gui, column);
        draw_calibration_rows(gui, column);
    }
    if (has_changed) {
        apply_setup(gui);
    }
    Rect row = cut_top(column, ROW_HEIGHT);
    cut_top(column, GAP);
    if (shared_button(&row, 2, "Open set-up…", "The file that `nonius scan` reads too")) {
        ask_for_path(gui, PICK_FILE, "Open a scanner set-up", SETUP_TYPES, "", take_opened_setup);
    }
    ui_begin_disabled(!has_cameras);
    if (shared_button(&row, 1, "Save set-up…", "For `nonius scan`, or another computer")) {
        ask_for_path(gui, PICK_NEW_FILE, "Save the scanner set-up", SETUP_TYPES, "scanner", take_saved_setup);
    }
    ui_end_disabled();
    if (gui->state->source_failure.message[0]) {
        paragraph(column, FONT_SMALL, INK_ERROR,
                  phrase("Not connected: %s", gui->state->source_failure.message).text);
    }
}
