/* A handheld scanner's sensors and their calibration. The page takes the place of the scanner's panel. */
#include "app/gui/commands.h"
#include "app/gui/panels/handheld/handheld.h"
#include "app/gui/panels/hardware.h"
#include "app/gui/panels/panels.h"
#include "app/handheld/rig_file.h"

#include <ctype.h>

static const FileType RIG_TYPES[] = {{"Handheld rig", ".yaml .yml"}, {0}};
static const FileType KALIBR_TYPES[] = {{"Kalibr's files", ".yaml .yml"}, {0}};
static const FileType PAIR_TYPES[] = {{"Calibrations", ".yaml .yml .xml .json"}, {0}};

static HandheldSetup *sensors_of(Gui *gui) {
    return &gui->source.scanner.handheld;
}

void draw_rig_opener(Gui *gui, Rect *column) {
    const HandheldSetup *sensors = sensors_of(gui);
    const bool is_ready = sensors->imu_port[0] && sensors->rig.text[0];
    ui_begin_disabled(gui->source.scanner.camera_count == 0);
    gui->handheld.rig.is_open |=
        button(form_row(column, "IMU and rig", "The IMU, the tracking camera and their calibration."), NULL,
               is_ready ? path_name(sensors->rig.text) : "Set up…", is_ready ? LOOK_PLAIN : LOOK_PRIMARY);
    ui_end_disabled();
}

static bool is_offered(const ScannerSetup *setup, const char *name) {
    return strcmp(name, setup->cameras[0].name) != 0 && strcmp(name, setup->cameras[1].name) != 0 &&
           strcmp(name, setup->handheld.camera.name) != 0;
}

static bool draw_tracking_camera(Gui *gui, Rect *column) {
    const CameraList *found = &gui->state->scanner.cameras;
    CameraSetup *camera = &sensors_of(gui)->camera;
    const int before = camera->name[0] ? 1 : 0;
    const char *names[COUNT_OF(found->items) + 3] = {"The scanner's first", before ? camera->name : NULL};
    for (int i = 0, count = 1 + before; i < found->count; i++) {
        if (is_offered(&gui->source.scanner, found->items[i].name)) {
            names[count++] = found->items[i].name;
        }
    }
    const Rect row = form_row(column, "Tracking camera", "The scanner's own tracks between sequences.");
    if (icon_button(rect(rect_right(row) - ROW_HEIGHT, row.y, ROW_HEIGHT, ROW_HEIGHT), ICON_REDO,
                    "Search for cameras. This broadcasts on the network.", LOOK_PLAIN)) {
        studio_find_hardware(gui->studio, true);
    }
    int chosen = before;
    dropdown(rect(row.x, row.y, row.width - ROW_HEIGHT - 4, row.height), "Tracking camera", names, &chosen);
    if (chosen == before) {
        return false;
    }
    CameraSetup other = {0};
    snprintf(other.name, sizeof other.name, "%s", chosen > 0 ? names[chosen] : "");
    *camera = other;
    return true;
}

static void draw_sensors(Gui *gui, Rect *column) {
    HandheldSetup *sensors = sensors_of(gui);
    heading(column, "Sensors");
    bool has_changed = text_row(gui, column, "IMU's port", "It sends lines of MICROS,GX,GY,GZ,AX,AY,AZ.",
                                "COM4, /dev/ttyACM0", sensors->imu_port, sizeof sensors->imu_port);
    ui_begin_disabled(!sensors->imu_port[0]);
    double baud = sensors->imu_baud;
    has_changed |= number_row(gui, column, "Baud", "200 samples a second need more than 115200.", &baud);
    sensors->imu_baud = (uint32_t)CLAMP(baud, 1, INT32_MAX);
    has_changed |= draw_tracking_camera(gui, column);
    if (sensors->camera.name[0]) {
        has_changed |=
            number_row(gui, column, "Gain, dB", "Of the tracking camera.", &sensors->camera.gain_db);
    }
    has_changed |= number_row(gui, column, "Exposure, ms", "Of a tracking frame. A longer one blurs more.",
                              &sensors->exposure_ms);
    has_changed |=
        number_row(gui, column, "Rate, Hz", "The most tracking frames a second.", &sensors->rate_hz);
    if (gui->source.scanner.projector.kind == PROJECTOR_DISPLAY) {
        has_changed |= toggle(form_row(column, "Light", "The projector shows white between sequences."),
                              "Light", &sensors->has_light);
    }
    ui_end_disabled();
    if (has_changed) {
        apply_setup(gui);
    }
}

static void draw_file_row(Gui *gui, Rect *column, const char *name, const char *help, const Path *path,
                          const FileType *types, void (*take)(void *gui, const char *path, int type)) {
    const Phrase title = phrase("Choose the %c%s", tolower((unsigned char)name[0]), name + 1);
    if (button(form_row(column, name, path->text[0] ? path->text : help), ICON_OPEN,
               path->text[0] ? path_name(path->text) : phrase("%s…", title.text).text, LOOK_PLAIN)) {
        ask_for_path(gui, PICK_FILE, title.text, types, "", take);
    }
}

static void take_rig(void *context, const char *path, int type) {
    (void)type;
    Gui *gui = context;
    Error error;
    const bool is_read = handheld_rig_read(path, &(HandheldRig){0}, &error);
    if (is_read) {
        sensors_of(gui)->rig = path_join("", path);
        apply_setup(gui);
    }
    tell_outcome(gui, is_read, "The scanner now uses the handheld rig in", path, &error);
}

static void take_pair(void *gui, const char *path, int type) {
    (void)type;
    ((Gui *)gui)->handheld.rig.waving.pair = path_join("", path);
}

static void take_chain(void *gui, const char *path, int type) {
    (void)type;
    ((Gui *)gui)->handheld.rig.kalibr.chain = path_join("", path);
}

static void take_noise(void *gui, const char *path, int type) {
    (void)type;
    ((Gui *)gui)->handheld.rig.kalibr.imu = path_join("", path);
}

static void draw_pair_row(Gui *gui, Rect *column) {
    draw_file_row(gui, column, "Pair",
                  "A stereo calibration of the scanner's first camera, and then the tracking camera.",
                  &gui->handheld.rig.waving.pair, PAIR_TYPES, take_pair);
}

static void start_waving(void *context, const char *path, int type) {
    (void)type;
    Gui *gui = context;
    dismiss_notice(gui);
    gui->shows_tracking = false;
    gui->picture.choice.kind = PICTURE_NONE;
    gui->hardware.live.is_on = true;
    studio_calibrate_rig(gui->studio, &gui->handheld.rig.waving, path);
}

static void draw_waving(Gui *gui, Rect *column) {
    RigPage *page = &gui->handheld.rig;
    WavingPlan *plan = &page->waving;
    const HandheldSetup *sensors = sensors_of(gui);
    const bool is_separate = sensors->camera.name[0];
    if (!page->board[0]) {
        const Board *last = &gui->state->scanner.calibration.board;
        snprintf(page->board, sizeof page->board, "%s",
                 last->columns > 0 ? board_name(last).text : "chess:9x6:15");
        plan->seconds = 30.0;
    }
    text_row(gui, column, "Board", "chess, circles or acircles; its columns and rows; and its pitch in mm.",
             "", page->board, sizeof page->board);
    number_row(gui, column, "Seconds", "How long you wave the scanner before the board.", &plan->seconds);
    plan->seconds = CLAMP(plan->seconds, 1.0, 600.0);
    int lens = plan->keeps_lens && sensors->rig.text[0];
    ui_begin_disabled(!sensors->rig.text[0]);
    segments(form_row(column, "Lens from", "This rig also keeps the IMU's noise, such as Kalibr's."),
             (const char *const[]){is_separate ? "A pair" : "Scanner", "This rig", NULL}, &lens);
    ui_end_disabled();
    plan->keeps_lens = lens;
    if (is_separate && !plan->keeps_lens) {
        draw_pair_row(gui, column);
    }
    if (button(cut_top(column, ROW_HEIGHT + 4), ICON_PLAY, "Wave and calibrate…", LOOK_PRIMARY)) {
        Error error;
        if (board_parse(page->board, &plan->board, &error)) {
            ask_for_path(gui, PICK_NEW_FILE, "Name the handheld rig", RIG_TYPES, "handheld", start_waving);
        } else {
            studio_tell(gui->studio, SEVERITY_ERROR, error.message);
        }
    }
}

static void start_import(void *context, const char *path, int type) {
    (void)type;
    Gui *gui = context;
    RigPage *page = &gui->handheld.rig;
    KalibrChoice choice = page->kalibr;
    if (!sensors_of(gui)->camera.name[0]) {
        choice.scanner_camera = choice.tracking_camera;
    } else if (page->is_outside_chain) {
        choice.pair = page->waving.pair;
    }
    page->waving.keeps_lens = true;
    dismiss_notice(gui);
    studio_import_kalibr(gui->studio, &choice, path);
}

static void draw_chain_camera(Gui *gui, Rect *column, const char *name, const char *help, uint32_t *index) {
    double value = *index;
    number_row(gui, column, name, help, &value);
    *index = (uint32_t)CLAMP(value, 0, 99);
}

static void draw_kalibr(Gui *gui, Rect *column) {
    RigPage *page = &gui->handheld.rig;
    KalibrChoice *choice = &page->kalibr;
    draw_file_row(gui, column, "Chain", "Kalibr's camchain-imucam.yaml.", &choice->chain, KALIBR_TYPES,
                  take_chain);
    draw_file_row(gui, column, "Noise", "Kalibr's imu.yaml.", &choice->imu, KALIBR_TYPES, take_noise);
    draw_chain_camera(gui, column, "Tracking cam", "N of the chain's camN that tracks.",
                      &choice->tracking_camera);
    bool is_complete = choice->chain.text[0] && choice->imu.text[0];
    if (sensors_of(gui)->camera.name[0]) {
        int place = page->is_outside_chain;
        segments(form_row(column, "Scanner from", "What tells where the scanner's first camera is."),
                 (const char *const[]){"The chain", "A pair", NULL}, &place);
        page->is_outside_chain = place;
        if (page->is_outside_chain) {
            draw_pair_row(gui, column);
        } else {
            draw_chain_camera(gui, column, "Scanner's cam", "N of the camN that is its first camera.",
                              &choice->scanner_camera);
        }
        const bool is_placed =
            place ? page->waving.pair.text[0] : choice->scanner_camera != choice->tracking_camera;
        if (!place && !is_placed) {
            paragraph(column, FONT_SMALL, INK_MUTED, "A separate camera tracks, so the two must differ.");
        }
        is_complete &= is_placed;
    }
    ui_begin_disabled(!is_complete);
    if (button(cut_top(column, ROW_HEIGHT + 4), NULL, "Import…", LOOK_PRIMARY)) {
        ask_for_path(gui, PICK_NEW_FILE, "Name the handheld rig", RIG_TYPES, "handheld", start_import);
    }
    ui_end_disabled();
}

static void draw_calibration(Gui *gui, Rect *column) {
    const RigState *state = &gui->state->scanner.rig;
    const Path *rig = &sensors_of(gui)->rig;
    int *method = &gui->handheld.rig.method;
    heading(column, "Calibration");
    ui_begin_disabled(!sensors_of(gui)->imu_port[0]);
    draw_file_row(gui, column, "Rig", "A handheld rig that was made before.", rig, RIG_TYPES, take_rig);
    segments(cut_top(column, ROW_HEIGHT + 2), (const char *const[]){"With a board", "From Kalibr", NULL},
             method);
    cut_top(column, 8);
    if (*method == 0) {
        draw_waving(gui, column);
    } else {
        draw_kalibr(gui, column);
    }
    ui_end_disabled();
    if (rig->text[0] && strcmp(rig->text, state->figures_of.text) == 0) {
        heading(column, "Result");
        draw_lines(column, INK_TEXT, state->figures);
    }
}

static void draw_progress(Gui *gui, Rect *column) {
    heading(column, "Calibrating");
    paragraph(column, FONT_TITLE, INK_TEXT, gui->state->activity);
    progress_bar(rect_band(cut_top(column, 20), 4), gui->state->progress);
    paragraph(column, FONT_BODY, INK_MUTED,
              "Keep the whole board in view. Turn the scanner to and fro by some 20 degrees about all three "
              "axes, and move it as you do.");
    cut_top(column, GAP);
    command_button(gui, cut_top(column, ROW_HEIGHT), DO_CANCEL, "Cancel", LOOK_PLAIN);
}

void draw_rig_page(Gui *gui, Rect *column) {
    if (gui->state->scanner.rig.is_calibrating) {
        draw_progress(gui, column);
        return;
    }
    Rect row = cut_top(column, ROW_HEIGHT);
    gui->handheld.rig.is_open = !button(cut_left(&row, button_width(ICON_ANGLE_LEFT, "Source")),
                                        ICON_ANGLE_LEFT, "Source", LOOK_QUIET);
    draw_sensors(gui, column);
    if (gui->state->source_failure.message[0]) {
        paragraph(column, FONT_SMALL, INK_ERROR, gui->state->source_failure.message);
    }
    draw_calibration(gui, column);
}
