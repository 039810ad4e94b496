/* Choosing the scanner's cameras and projector. */
#include "app/gui/commands.h"
#include "app/gui/panels/hardware.h"

enum {
    MENU_WIDTH = 300
};

static const char *const CAMERA_ROWS[MAX_CAMERAS] = {"Camera 1", "Camera 2"};
static const char *const SIMULATED_NAMES[MAX_CAMERAS] = {"Simulated camera 1", "Simulated camera 2"};

/* An empty name takes the camera away. A calibration is only good for the cameras that it was made with. */
static bool set_camera(ScannerSetup *setup, int index, const char *name) {
    CameraSetup *camera = &setup->cameras[index];
    if (strcmp(camera->name, name) == 0) {
        return false;
    }
    const bool was_simulated = setup_is_simulated(setup);
    *camera = (CameraSetup){.gain_db = setup->cameras[0].gain_db};
    snprintf(camera->name, sizeof camera->name, "%s", name);
    if (was_simulated != setup_is_simulated(setup)) {
        setup->cameras[1] = (CameraSetup){0};
    }
    /* The projector's window fills its display, so no display is taken unasked. */
    if (was_simulated ? !setup_is_simulated(setup) : setup->camera_count == 0) {
        setup->projector.display[0] = '\0';
    }
    setup->camera_count = setup->cameras[1].name[0] ? 2 : 1;
    setup->calibration.text[0] = '\0';
    return true;
}

static void take_watched_folder(void *context, const char *path, int type) {
    (void)type;
    Gui *gui = context;
    const Phrase name = phrase(FOLDER_CAMERA_PREFIX "%s", path);
    if (strlen(name.text) >= CAMERA_TEXT_CAPACITY) {
        studio_tell(gui->studio, SEVERITY_ERROR, "That folder's path is too long for a camera's name");
    } else if (set_camera(&gui->source.scanner, gui->hardware.browsed_camera, name.text)) {
        apply_setup(gui);
    }
}

/* As a dropdown looks; true while its menu is open. */
static bool choice_begin(Rect area, const char *name, const char *shown, Ink ink, Rect *menu) {
    const Touch touch = ui_touch(name, area);
    ui_fill(area, INK_CONTROL, ROUNDING);
    ui_fill(area, touch.is_hovered ? INK_HOVER : INK_NONE, ROUNDING);
    Rect content = rect_inset(area, 8, 0);
    label_right(cut_right(&content, 14), FONT_BODY, INK_MUTED, ICON_ANGLE_DOWN);
    label(content, FONT_BODY, ink, shown);
    if (touch.was_clicked) {
        ui_open_popup(name);
    }
    return menu_begin(name, rect(rect_right(area) - MENU_WIDTH, area.y, MENU_WIDTH, area.height), MENU_WIDTH,
                      menu);
}

static bool list_real_cameras(Gui *gui, Rect *menu, int index) {
    ScannerSetup *setup = &gui->source.scanner;
    const CameraList *found = &gui->state->scanner.cameras;
    bool has_changed = false;
    for (int i = 0; i < found->count; i++) {
        const CameraInfo *camera = &found->items[i];
        const bool is_chosen = strcmp(camera->name, setup->cameras[index].name) == 0;
        if (menu_item(menu, is_chosen ? ICON_CHECK : ICON_CAMERA, camera->name, camera->model)) {
            has_changed = set_camera(setup, index, camera->name);
        }
    }
    if (menu_item(menu, NULL, "Search for industrial cameras", "broadcasts")) {
        studio_find_hardware(gui->studio, true);
    }
    if (menu_item(menu, ICON_FOLDER, "A watched folder…", NULL)) {
        gui->hardware.browsed_camera = index;
        ask_for_path(gui, PICK_FOLDER, "Choose the folder that frames arrive in", NULL, "",
                     take_watched_folder);
    }
    return has_changed;
}

static bool draw_camera_choice(Gui *gui, Rect row, int index) {
    ScannerSetup *setup = &gui->source.scanner;
    const bool is_simulated = setup_is_simulated(setup);
    const bool is_there = index < setup->camera_count;
    const char *shown = !is_there      ? (index == 0 ? "Choose" : "None")
                        : is_simulated ? SIMULATED_NAMES[index]
                                       : setup->cameras[index].name;
    const Ink ink = !is_there ? INK_MUTED : is_simulated ? INK_WARNING : INK_TEXT;
    Rect menu;
    if (!choice_begin(row, CAMERA_ROWS[index], shown, ink, &menu)) {
        return false;
    }
    bool has_changed = index > 0 && menu_item(&menu, NULL, "None", NULL) && set_camera(setup, index, "");
    has_changed |= (index == 0 || !is_simulated) && list_real_cameras(gui, &menu, index);
    if ((index == 0 || is_simulated) && menu_item(&menu, ICON_FLASK, SIMULATED_NAMES[index], "to rehearse")) {
        has_changed |= set_camera(setup, index, setup_simulated(MAX_CAMERAS).cameras[index].name);
    }
    menu_end(menu);
    return has_changed;
}

static bool draw_camera(Gui *gui, Rect *column, int index) {
    ScannerSetup *setup = &gui->source.scanner;
    const Rect row =
        form_row(column, CAMERA_ROWS[index], "With one camera, the projector is calibrated as the second.");
    const bool has_changed = draw_camera_choice(gui, row, index);
    if (index >= setup->camera_count) {
        return has_changed;
    }
    int *unfolded = &gui->hardware.unfolded_camera;
    const bool is_unfolded = *unfolded == index + 1;
    if (icon_button(rect(row.x - GAP - ROW_HEIGHT, row.y, ROW_HEIGHT, ROW_HEIGHT), ICON_SLIDERS,
                    phrase("Gain, region and format of camera %d", index + 1).text,
                    is_unfolded ? LOOK_CHOSEN : LOOK_PLAIN)) {
        *unfolded = is_unfolded ? 0 : index + 1;
    }
    return (is_unfolded && draw_sensor_rows(gui, column, &setup->cameras[index])) || has_changed;
}

bool draw_camera_rows(Gui *gui, Rect *column) {
    if (!gui->hardware.has_looked) {
        gui->hardware.has_looked = true;
        studio_find_hardware(gui->studio, false);
    }
    bool has_changed = draw_camera(gui, column, 0);
    ui_begin_disabled(gui->source.scanner.camera_count == 0);
    has_changed |= draw_camera(gui, column, 1);
    ui_end_disabled();
    Rect row = form_row(column, "Find cameras", "List the cameras and displays again.");
    if (shared_button(&row, 2, "Local", "Displays, and USB video cameras on Windows")) {
        studio_find_hardware(gui->studio, false);
    }
    if (shared_button(&row, 1, "All",
                      "GigE Vision, USB3 Vision and GenTL cameras too. This broadcasts on the network.")) {
        studio_find_hardware(gui->studio, true);
    }
    return has_changed;
}

/* A display tells its own size and rate. Number 0 chooses stored patterns. */
static bool set_projector(ScannerSetup *setup, int display) {
    ProjectorSettings *projector = &setup->projector;
    if (display) {
        projector->width = projector->height = 0;
        projector->refresh_hz = 0;
        snprintf(projector->display, sizeof projector->display, "%d", display);
        setup->trigger = setup->trigger == TRIGGER_HARDWARE ? TRIGGER_SOFTWARE : setup->trigger;
    } else if (projector->kind != PROJECTOR_STORED) {
        projector->width = SIMULATOR_PROJECTOR_WIDTH;
        projector->height = SIMULATOR_PROJECTOR_HEIGHT;
        projector->refresh_hz = 30;
        setup->trigger = TRIGGER_HARDWARE;
    }
    projector->kind = display ? PROJECTOR_DISPLAY : PROJECTOR_STORED;
    return true;
}

static bool list_displays(Gui *gui, Rect *menu) {
    ScannerSetup *setup = &gui->source.scanner;
    if (setup_is_simulated(setup)) {
        return menu_item(menu, ICON_FLASK, "Simulated display", NULL) && set_projector(setup, 2);
    }
    const DisplayList *found = &gui->state->scanner.displays;
    if (found->count < 2) {
        label_centered(cut_top(menu, ROW_HEIGHT), FONT_SMALL, INK_FAINT,
                       "No second display: connect it, and search again");
        return false;
    }
    bool has_changed = false;
    for (int i = 0; i < found->count; i++) {
        const DisplayInfo *display = &found->items[i];
        const Phrase size = phrase("%s%u × %u", i == 0 ? "main, " : "", display->width, display->height);
        if (menu_item(menu, NULL, phrase("Display %d: %s", i + 1, display->name).text, size.text)) {
            has_changed = set_projector(setup, i + 1);
        }
    }
    return has_changed;
}

static bool draw_side(Gui *gui, Rect *column, const char *name, uint32_t *pixels) {
    double value = *pixels;
    const bool has_changed = number_row(gui, column, name, "Of the stored patterns, in pixels.", &value);
    *pixels = (uint32_t)CLAMP(value, 0, MAX_PROJECTOR_SIDE);
    return has_changed;
}

static bool draw_stored(Gui *gui, Rect *column, ProjectorSettings *projector) {
    bool has_changed = draw_side(gui, column, "Width", &projector->width);
    has_changed |= draw_side(gui, column, "Height", &projector->height);
    has_changed |= number_row(gui, column, "Rate, Hz", "Patterns a second. Only a hardware trigger needs it.",
                              &projector->refresh_hz);
    has_changed |= text_row(gui, column, "Serial port", "Empty if something else starts the patterns.",
                            "none", projector->port, sizeof projector->port);
    has_changed |= text_row(gui, column, "Start command", "The line that is sent to the port.", "none",
                            projector->start, sizeof projector->start);
    return has_changed;
}

bool draw_projector_rows(Gui *gui, Rect *column) {
    ScannerSetup *setup = &gui->source.scanner;
    const bool is_simulated = setup_is_simulated(setup);
    const bool is_stored = setup->projector.kind == PROJECTOR_STORED;
    const char *stored = is_simulated ? "Simulated, stored patterns" : "Stored patterns";
    const char *display = setup->projector.display;
    const Phrase shown = is_stored      ? phrase("%s", stored)
                         : is_simulated ? phrase("Simulated display")
                         : display[0]   ? phrase("Display %s", display)
                                        : phrase("Choose");
    const Rect row = form_row(column, "Projector",
                              "A display of this computer, or one that plays patterns from its own memory.");
    bool has_changed = false;
    Rect menu;
    if (choice_begin(row, "Projector", shown.text, is_simulated ? INK_WARNING : INK_TEXT, &menu)) {
        has_changed = list_displays(gui, &menu);
        has_changed |=
            menu_item(&menu, is_simulated ? ICON_FLASK : ICON_CHIP, stored, NULL) && set_projector(setup, 0);
        menu_end(menu);
    }
    if (is_stored) {
        return draw_stored(gui, column, &setup->projector) || has_changed;
    }
    Rect timing = form_row(column, "Delay, gamma", "The projector's latency and gamma.");
    label(cut_left(&timing, (timing.width + GAP) / 2), FONT_SMALL, INK_TEXT,
          phrase("%.0f ms, %.2f", setup->latency_ms, setup->gamma).text);
    if (shared_button(&timing, 1, "Detect", "Aim the scanner at something still first")) {
        studio_measure_projector(gui->studio);
    }
    return has_changed;
}
