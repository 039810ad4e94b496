#include "app/gui/commands.h"
#include "app/gui/panels/form.h"
#include "app/gui/panels/handheld/handheld.h"
#include "app/gui/panels/hardware.h"
#include "app/gui/panels/panels.h"

const char *const SOURCE_TITLES[] = {"Simulator", "Recording", "Scanner", NULL};

static const char *const RESOLUTIONS[] = {"1.3 MP", "5 MP", NULL};
static const Size SIZES[] = {{1280, 1024}, {2448, 2048}};

static const char *const PATTERN_NAMES[] = {"Standard: 12 frames", "Fast: 9 frames", "Precise: 24 frames",
                                            "Gray code and fringes", "Gray code alone"};
static const char *const PATTERN_SETS[] = {"70/64/59:4", "70/64/59:3", "70/64/59:8", "gray6+32:4", "gray10"};

/* The useful part of a setting's range. Any value can still be typed. */
static const struct {
    const char *name;
    float low, high, step;
} SLIDERS[] = {
    {"min-contrast", 0, 20, 0.1f}, {"max-sigma", 0.02f, 2, 0.02f}, {"max-slope", 45, 90, 1},
    {"min-island", 0, 100, 1},     {"smooth", 0, 3, 0.1f},
};

ScanSettings *shown_scan_settings(const Gui *gui) {
    return &((ReconstructSettings *)profile_settings(gui->profile, &reconstruct_operation))->scan;
}

void follow_settings(Gui *gui) {
    if (!studio_is_done(gui->studio, gui->state)) {
        return;
    }
    const StudioScan *scan = first_target(gui);
    *shown_scan_settings(gui) =
        scan && scan->kind == SCAN_OF_FRAMES && !scan->is_live ? scan->settings : gui->state->settings;
    gui->source = gui->state->source;
}

void apply_scan_settings(Gui *gui, bool amends) {
    Error error;
    if (reconstruct_operation.check(profile_settings(gui->profile, &reconstruct_operation), &error)) {
        studio_set_settings(gui->studio, target_scans(gui), shown_scan_settings(gui), amends);
    } else {
        studio_tell(gui->studio, SEVERITY_ERROR, without_dashes(error.message).text);
    }
}

bool draw_patterns_row(Rect *column, char patterns[SETUP_WORD_CAPACITY]) {
    /* A set-up's file may name another set, which then ends the list. */
    const int other = COUNT_OF(PATTERN_SETS);
    const char *names[COUNT_OF(PATTERN_SETS) + 2] = {0};
    int chosen = other;
    for (int i = 0; i < other; i++) {
        names[i] = PATTERN_NAMES[i];
        chosen = strcmp(PATTERN_SETS[i], patterns) == 0 ? i : chosen;
    }
    names[other] = chosen == other ? patterns : NULL;
    const Phrase help =
        phrase("What the projector shows. More frames take longer, and give less noise.\nNow %s.", patterns);
    if (!dropdown(form_row(column, "Patterns", help.text), "Patterns", names, &chosen) || chosen == other) {
        return false;
    }
    snprintf(patterns, SETUP_WORD_CAPACITY, "%s", PATTERN_SETS[chosen]);
    return true;
}

bool draw_simulated_cameras(SourceSettings *source, Rect *column) {
    int rig = (int)source->rig;
    int size = -1;
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        size = SIZES[i].width == source->size.width ? (int)i : size;
    }
    bool has_changed = segments(
        form_row(column, "Cameras",
                 "Stereo: two cameras and a projector. Mono: one camera, and a calibrated projector."),
        (const char *const[]){"Stereo", "Mono", NULL}, &rig);
    if (segments(form_row(column, "Resolution", "1280 × 1024 or 2448 × 2048 pixels."), RESOLUTIONS, &size)) {
        source->size = SIZES[size];
        has_changed = true;
    }
    source->rig = rig;
    return has_changed;
}

static bool draw_simulator(SourceSettings *source, Rect *column) {
    int scene = (int)source->scene;
    bool has_changed = dropdown(form_row(column, "Scene", "What the simulated scanner looks at."), "Scene",
                                SOURCE_SCENE_NAMES, &scene);
    has_changed |= draw_simulated_cameras(source, column);
    has_changed |= draw_patterns_row(column, source->patterns);
    if (scene == SCENE_MESH) {
        paragraph(
            column, FONT_SMALL, INK_FAINT,
            phrase("It is turned after each scan. Take %d, and go on to the Part tab.", CASTING_POSES).text);
    }
    source->scene = scene;
    return has_changed;
}

static void take_recording(void *context, const char *path, int type) {
    (void)type;
    Gui *gui = context;
    gui->source.kind = SOURCE_RECORDING;
    gui->source.recording = path_join("", path);
    studio_set_source(gui->studio, &gui->source);
}

static void ask_for_recording(Gui *gui) {
    static const FileType TYPES[] = {{"Captures", ".yaml .yml"}, {0}};
    ask_for_path(gui, PICK_FILES, "Choose a capture to replay", TYPES, "", take_recording);
}

static void draw_source(Gui *gui, Rect *column) {
    SourceSettings *source = &gui->source;
    int kind = (int)source->kind;
    bool has_changed = segments(cut_top(column, ROW_HEIGHT + 2), SOURCE_TITLES, &kind);
    cut_top(column, 8);
    if (has_changed && kind == SOURCE_RECORDING && !source->recording.text[0]) {
        ask_for_recording(gui);
        has_changed = false;
    } else {
        source->kind = kind;
    }
    if (source->kind == SOURCE_SIMULATOR) {
        has_changed |= draw_simulator(source, column);
    } else if (source->kind == SOURCE_SCANNER) {
        draw_setup_form(gui, column);
    } else if (button(form_row(column, "Capture", source->recording.text), ICON_OPEN,
                      path_name(source->recording.text), LOOK_PLAIN)) {
        ask_for_recording(gui);
    }
    if (has_changed) {
        studio_set_source(gui->studio, source);
    }
}

static void draw_slider(Gui *gui, Rect area, const Parameter *parameter) {
    for (size_t i = 0; i < COUNT_OF(SLIDERS); i++) {
        if (strcmp(SLIDERS[i].name, parameter->name) != 0) {
            continue;
        }
        float *field =
            (float *)((char *)profile_settings(gui->profile, &reconstruct_operation) + parameter->offset);
        float value = *field;
        const bool is_held = slider(area, phrase("%s slider", phrase_title(parameter->name).text).text,
                                    &value, SLIDERS[i].low, SLIDERS[i].high);
        value = roundf(value / SLIDERS[i].step) * SLIDERS[i].step;
        if (is_held && value != *field) {
            *field = value;
            apply_scan_settings(gui, gui->draft.is_sliding);
            gui->draft.is_sliding = true;
        }
    }
}

static void draw_settings(Gui *gui, Rect *column) {
    gui->draft.is_sliding &= ui_input()->buttons[BUTTON_LEFT];
    for (const Parameter *parameter = reconstruct_operation.parameters; parameter->name; parameter++) {
        if (!is_scan_parameter(parameter)) {
            continue;
        }
        Rect row =
            form_row(column, phrase_title(parameter->name).text, parameter_tooltip(gui, parameter).text);
        if (form_control(gui, cut_right(&row, 80), &reconstruct_operation, parameter)) {
            apply_scan_settings(gui, false);
        }
        cut_right(&row, GAP);
        draw_slider(gui, row, parameter);
        form_mistake(gui, column, parameter);
    }
}

static void draw_profile_buttons(Gui *gui, Rect row) {
    const float width = (row.width - 2 * GAP) / 3;
    const Rect reset = cut_left(&row, width);
    if (button(reset, NULL, "Defaults", LOOK_PLAIN)) {
        *shown_scan_settings(gui) = (ScanSettings)SCAN_DEFAULTS;
        apply_scan_settings(gui, false);
    }
    ui_tooltip(reset, "Put these settings back as they first were");
    cut_left(&row, GAP);
    command_button(gui, cut_left(&row, width), DO_LOAD_PROFILE, "Load…", LOOK_PLAIN);
    cut_left(&row, GAP);
    command_button(gui, row, DO_SAVE_PROFILE, "Save…", LOOK_PLAIN);
}

void draw_scanner_panel(Gui *gui, Rect *column) {
    if (gui->state->scanner.calibration.is_open) {
        draw_wizard(gui, column);
        return;
    }
    if (gui->turntable.is_open) {
        draw_turntable_page(gui, column);
        return;
    }
    if (gui->handheld.rig.is_open && !gui->state->handheld.is_running) {
        draw_rig_page(gui, column);
        return;
    }
    Rect title = rect(column->x, column->y + GAP, column->width, ROW_HEIGHT);
    if (!gui->handheld.is_on) {
        draw_turntable_opener(gui, &title);
    }
    Rect beside = rect(column->x, column->y, title.width, column->height);
    heading(&beside, "Source");
    cut_top(column, beside.y - column->y);
    if (draw_handheld_switch(gui, column)) {
        draw_handheld_panel(gui, column);
        return;
    }
    draw_source(gui, column);
    /* Below a scanner's form and the settings, it would be out of sight. */
    const bool is_long_form = gui->source.kind == SOURCE_SCANNER;
    if (is_long_form) {
        draw_accuracy(gui, column);
    }
    heading(column, "Reconstruction");
    const StudioScan *scan = first_target(gui);
    const Phrase scope = scan && scan->kind == SCAN_OF_FRAMES && !gui->state->is_continuous
                             ? phrase("For %s, at once, and the scans to come.", name_targets(gui).text)
                             : phrase("For the scans to come.");
    label(cut_top(column, 16), FONT_SMALL, INK_FAINT, scope.text);
    cut_top(column, 8);
    draw_settings(gui, column);
    cut_top(column, GAP);
    draw_profile_buttons(gui, cut_top(column, ROW_HEIGHT));
    cut_top(column, GAP);
    if (!is_long_form) {
        draw_accuracy(gui, column);
    }
}
