/* Each camera's newest frame, above its histogram. While calibrating, the board and the coverage lie over it.
 */
#include "app/gui/commands.h"
#include "app/gui/panels/hardware.h"
#include "app/gui/panels/panels.h"

enum {
    HISTOGRAM_HEIGHT = 56,
    CAPTION_HEIGHT = 24,
    LIGHT_CHOICE_WIDTH = 110,
};

void follow_live_view(Gui *gui) {
    HardwarePanels *panels = &gui->hardware;
    const bool starts_scanning =
        gui->command == &COMMANDS[DO_SCAN] || gui->command == &COMMANDS[DO_SCAN_CONTINUOUSLY];
    if (gui->source.kind != SOURCE_SCANNER || starts_scanning) {
        panels->live.is_on = false;
    }
    LiveChoice wanted = panels->live;
    wanted.is_on &= !chooser_is_open(gui->chooser);
    if (wanted.is_on != panels->asked_for.is_on || wanted.light != panels->asked_for.light) {
        panels->asked_for = wanted;
        studio_show_live(gui->studio, wanted);
    }
}

void draw_live_controls(Gui *gui, Rect area) {
    if (gui->state->scanner.calibration.is_open || gui->state->scanner.rig.is_calibrating ||
        gui->source.scanner.projector.kind != PROJECTOR_DISPLAY || area.width < LIGHT_CHOICE_WIDTH) {
        return;
    }
    const Rect choice = cut_right(&area, LIGHT_CHOICE_WIDTH);
    int light = (int)gui->hardware.live.light;
    dropdown(choice, "Light", (const char *const[]){"White light", "No light", "Fringes", NULL}, &light);
    ui_tooltip(choice, "What the projector shows. Focus it on fringes.");
    gui->hardware.live.light = light;
}

static void draw_coverage(const Coverage *coverage, Rect picture) {
    const float width = picture.width / COVERAGE_COLUMNS;
    const float height = picture.height / COVERAGE_ROWS;
    for (int row = 0; row < COVERAGE_ROWS; row++) {
        for (int column = 0; column < COVERAGE_COLUMNS; column++) {
            const Rect cell =
                rect(picture.x + (float)column * width, picture.y + (float)row * height, width, height);
            const int views = MIN(coverage->views[row][column], 3);
            ui_fill(rect_inset(cell, 0.5f, 0.5f), ink_faded(INK_GOOD, (uint8_t)(0x1C * views)), 0);
        }
    }
}

static void draw_board(const Board *board, const Sighting *sighting, Rect picture) {
    const double scale = picture.width / (double)MAX(sighting->width, 1);
    for (int i = 0; sighting->points && i < board_point_count(board); i++) {
        const Spot spot = spot_scale(spot_add(sighting->points[i], (Spot){0.5, 0.5}), scale);
        ui_disc(vec2(picture.x + (float)spot.x, picture.y + (float)spot.y), 2.5f, INK_ACCENT);
    }
    const Phrase text = sighting->points ? phrase("Board found")
                        : sighting->grid_columns
                            ? phrase("Sees only %d × %d points", sighting->grid_columns, sighting->grid_rows)
                            : phrase("No board in sight");
    tag(vec2(rect_middle(picture).x, picture.y + 18), sighting->points ? INK_GOOD : INK_WARNING, text.text);
}

/* On a square-root scale, so that a few bright pixels still show. */
static void draw_histogram(const FrameMeasures *measures, Rect area) {
    ui_fill(area, INK_FIELD, ROUNDING);
    area = rect_inset(area, 4, 4);
    uint32_t tallest = 1;
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++) {
        tallest = MAX(tallest, measures->histogram[bin]);
    }
    const float width = area.width / HISTOGRAM_BINS;
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++) {
        const float height = area.height * sqrtf((float)measures->histogram[bin] / (float)tallest);
        const bool is_clipped = bin == HISTOGRAM_BINS - 1;
        ui_fill(
            rect(area.x + (float)bin * width, rect_bottom(area) - height, is_clipped ? 3 : width + 1, height),
            is_clipped ? ink_of(OVER_EXPOSED_COLOR) : INK_FAINT, 0);
    }
}

static void draw_camera(Gui *gui, const LiveFrame *frame, int camera, Rect area) {
    const LiveImage *image = &frame->images[camera];
    const CalibrationState *calibration = &gui->state->scanner.calibration;
    const RigState *rig = &gui->state->scanner.rig;
    const float below = GAP + HISTOGRAM_HEIGHT + CAPTION_HEIGHT;
    const float size = MIN(area.width / (float)image->width,
                           MAX(area.height - below - CAPTION_HEIGHT, 0) / (float)image->height);
    const float height = size * (float)image->height;
    Rect column = rect_around(rect_middle(area), size * (float)image->width, CAPTION_HEIGHT + height + below);
    const Rect title = cut_top(&column, CAPTION_HEIGHT);
    label(title, FONT_STRONG, INK_TEXT,
          rig->is_calibrating ? "Tracking camera" : phrase("Camera %d", camera + 1).text);
    const Rect picture = cut_top(&column, height);
    ui_picture(picture, gui->hardware.textures[camera], rect(0, 0, 1, 1), frame->version);
    if (calibration->is_open) {
        draw_coverage(&calibration->coverage[camera], picture);
        draw_board(&calibration->board, &image->board, picture);
        label_right(title, FONT_SMALL, INK_MUTED,
                    phrase("%.0f%% covered", 100.0 * calibration->coverage[camera].share).text);
    } else if (rig->is_calibrating) {
        draw_board(&rig->board, &image->board, picture);
    }
    cut_top(&column, GAP);
    const FrameMeasures *measures = &image->measures;
    draw_histogram(measures, cut_top(&column, HISTOGRAM_HEIGHT));
    label(
        column, FONT_SMALL, INK_MUTED,
        phrase("Mean %.0f%%, %.1f%% over-exposed", 100.0 * measures->mean, 100.0 * measures->saturated).text);
    label_right(column, FONT_STRONG, INK_TEXT, phrase("Focus %.1f", measures->focus).text);
    ui_tooltip(column, "The focus measure is greatest when the middle of the picture is sharpest.");
}

static void draw_absence(Gui *gui, Rect area) {
    const StudioState *state = gui->state;
    const Error *failure =
        state->source_failure.message[0] ? &state->source_failure : &state->scanner.view_failure;
    if (!source_check_chosen(&gui->source, &(Error){0})) {
        draw_placeholder(gui, area, "The scanner is not set up yet",
                         "Choose its cameras and projector on the right.");
    } else if (state->is_continuous) {
        draw_placeholder(gui, area, "The cameras are scanning", "Stop that to see them live.");
    } else if (!failure->message[0]) {
        draw_placeholder(gui, area, "Waiting for the cameras", "");
    } else {
        Rect column = rect_around(rect_middle(area), MIN(area.width, 420), 140);
        paragraph(&column, FONT_TITLE, INK_TEXT, "No live view");
        paragraph(&column, FONT_BODY, INK_MUTED, failure->message);
        if (button(rect(column.x, column.y + GAP, 110, ROW_HEIGHT), NULL, "Try again", LOOK_PLAIN)) {
            apply_setup(gui);
        }
    }
}

void draw_live_view(Gui *gui, Rect area) {
    HardwarePanels *panels = &gui->hardware;
    const LiveFrame *frame = gui->state->scanner.frame;
    ui_fill(area, INK_BAR, 0);
    if (!frame || gui->state->is_continuous) {
        draw_absence(gui, area);
        return;
    }
    area = rect_inset(area, MARGIN / 2.0f, GAP);
    const float width = area.width / (float)frame->camera_count;
    for (int camera = 0; camera < frame->camera_count; camera++) {
        const LiveImage *image = &frame->images[camera];
        if (panels->uploaded_version != frame->version) {
            upload_colors(&panels->textures[camera], image->width, image->height, image->colors);
        }
        draw_camera(gui, frame, camera, rect_inset(cut_left(&area, width), MARGIN / 2.0f, 0));
    }
    panels->uploaded_version = frame->version;
}
