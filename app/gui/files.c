#include "app/gui/commands.h"

#include "app/gui/panels/panels.h"
#include "app/gui/panels/tracking.h"
#include "app/studio/timing_log.h"
#include "vio/recording/layout.h"

#define CLOUD_EXTENSIONS ".ply .pcd .xyz .csv .txt .stl .obj"

static const FileType OPENED_TYPES[] = {
    {"All that Studio opens", CLOUD_EXTENSIONS " .bt .yaml .yml .json"},
    {"Clouds and meshes", CLOUD_EXTENSIONS},
    {"Captures", ".yaml .yml"},
    {"Projects", ".json"},
    {"Occupancy maps", ".bt"},
    {0},
};

typedef enum {
    AS_PLY,
    AS_PLY_TEXT,
    AS_PCD,
    AS_PCD_TEXT,
    AS_PCD_COMPRESSED,
    AS_PCD_GRID,
} ExportType;

static const FileType EXPORTED_TYPES[] = {
    [AS_PLY] = {"PLY", ".ply"},
    [AS_PLY_TEXT] = {"PLY, as text", ".ply"},
    [AS_PCD] = {"PCD", ".pcd"},
    [AS_PCD_TEXT] = {"PCD, as text", ".pcd"},
    [AS_PCD_COMPRESSED] = {"PCD, compressed", ".pcd"},
    [AS_PCD_GRID] = {"PCD, on the pixel grid", ".pcd"},
    {"XYZ", ".xyz"},
    {"CSV", ".csv"},
    {"STL mesh", ".stl"},
    {"OBJ", ".obj"},
    {"TIFF depth image", ".tif .tiff"},
    {"OctoMap occupancy map", ".bt"},
    {0},
};

static const FileType PROJECT_TYPES[] = {{"Nonius project", PROJECT_EXTENSION}, {0}};
static const FileType PICTURE_TYPES[] = {{"PNG", ".png"}, {0}};
static const FileType TIMING_TYPES[] = {{"CSV", ".csv"}, {"JSON", ".json"}, {0}};
static const FileType PROFILE_TYPES[] = {{"Settings profile", ".yaml .yml"}, {0}};

void ask_for_path(Gui *gui, PickKind kind, const char *title, const FileType *types, const char *name,
                  void (*take)(void *gui, const char *path, int type)) {
    Pick pick = {.kind = kind, .types = types, .take = take, .context = gui};
    snprintf(pick.title, sizeof pick.title, "%s", title);
    snprintf(pick.name, sizeof pick.name, "%s", name);
    for (char *at = pick.name; (at = strpbrk(at, "/\\:*?\"<>|"));) {
        *at = '-';
    }
    chooser_open(gui->chooser, &pick);
}

void tell_outcome(Gui *gui, bool is_done, const char *deed, const char *path, const Error *error) {
    studio_tell(gui->studio, is_done ? SEVERITY_NOTE : SEVERITY_ERROR,
                is_done ? phrase("%s %s", deed, path).text : error->message);
}

void open_in_studio(Gui *gui, const char *path) {
    if (path_is_recording(path) && !path_is_project(path)) {
        open_tracking(gui, path);
    } else {
        gui->shows_tracking = false;
        studio_open_path(gui->studio, path);
    }
}

void open_path(Gui *gui, const char *path) {
    if (path_is_project(path)) {
        gui->next_project = path_join("", path);
        leave(gui, LEAVE_FOR_PROJECT);
    } else {
        open_in_studio(gui, path);
    }
}

static void take_opened(void *gui, const char *path, int type) {
    (void)type;
    open_path(gui, path);
}

void ask_to_open(Gui *gui) {
    ask_for_path(gui, PICK_FILES, "Open", OPENED_TYPES, "", take_opened);
}

void ask_to_open_folder(Gui *gui) {
    ask_for_path(gui, PICK_FOLDER, "Open a project or capture", NULL, "", take_opened);
}

Phrase project_name(const Gui *gui) {
    const char *name = path_name(gui->state->project.text);
    const size_t hidden = path_has_extension(name, PROJECT_EXTENSION) ? strlen(PROJECT_EXTENSION) : 0;
    return name[0] ? phrase("%.*s", (int)(strlen(name) - hidden), name) : phrase("Untitled");
}

static void take_project(void *gui, const char *path, int type) {
    (void)type;
    studio_save(((Gui *)gui)->studio, path);
}

void ask_to_save_project(Gui *gui) {
    ask_for_path(gui, PICK_NEW_FILE, "Save the project", PROJECT_TYPES, project_name(gui).text, take_project);
}

void save_project(Gui *gui) {
    if (gui->state->project.text[0]) {
        studio_save(gui->studio, NULL);
    } else {
        ask_to_save_project(gui);
    }
}

static void take_export(void *context, const char *path, int type) {
    Gui *gui = context;
    const Encoding encoding = type == AS_PLY_TEXT || type == AS_PCD_TEXT ? ENCODING_ASCII
                              : type == AS_PCD_COMPRESSED                ? ENCODING_COMPRESSED
                                                                         : ENCODING_BINARY;
    studio_export(gui->studio, target_scans(gui), path, encoding, type == AS_PCD_GRID);
}

void ask_to_export(Gui *gui) {
    const Phrase name = name_targets(gui);
    Phrase stem = name;
    if (file_type_matches(OPENED_TYPES, stem.text)) {
        *strrchr(stem.text, '.') = 0;
    }
    ask_for_path(gui, PICK_NEW_FILE, phrase("Export %s", name.text).text, EXPORTED_TYPES, stem.text,
                 take_export);
}

static void take_picture(void *context, const char *path, int type) {
    (void)type;
    Gui *gui = context;
    Viewport *view = &gui->viewport;
    Error error = {ERROR_FAILED, "There is no 3D view to save"};
    Image picture = {0};
    const bool is_done = view->viewer &&
                         viewer_take_picture(view->viewer, &view->camera, &view->style, &picture, &error) &&
                         image_write(path, &picture, &error);
    image_free(&picture);
    tell_outcome(gui, is_done, "Saved", path, &error);
}

void ask_to_save_picture(Gui *gui) {
    ask_for_path(gui, PICK_NEW_FILE, "Save the 3D view", PICTURE_TYPES, project_name(gui).text, take_picture);
}

static void take_timing(void *context, const char *path, int type) {
    (void)type;
    Gui *gui = context;
    if (gui->shows_tracking) {
        Error error;
        const PlayerView *view = gui->tracking->view;
        tell_outcome(gui, timing_write(path, &view->timing, &view->device, &error), "Exported", path, &error);
    } else {
        studio_export_timing(gui->studio, path);
    }
}

void ask_to_export_timing(Gui *gui) {
    ask_for_path(gui, PICK_NEW_FILE, "Export the timing report", TIMING_TYPES, "timing", take_timing);
}

static void take_loaded_profile(void *context, const char *path, int type) {
    (void)type;
    Gui *gui = context;
    Error error;
    Profile *profile = profile_read(path, &error);
    if (profile) {
        profile_free(gui->profile);
        gui->profile = profile;
        gui->draft.mistaken = NULL;
        apply_scan_settings(gui, false);
    }
    tell_outcome(gui, profile, "Loaded the settings in", path, &error);
}

void ask_to_load_profile(Gui *gui) {
    ask_for_path(gui, PICK_FILE, "Load a settings profile", PROFILE_TYPES, "", take_loaded_profile);
}

static void take_saved_profile(void *context, const char *path, int type) {
    (void)type;
    Gui *gui = context;
    Error error;
    tell_outcome(gui, profile_write(gui->profile, path, &error), "Saved the settings to", path, &error);
}

void ask_to_save_profile(Gui *gui) {
    ask_for_path(gui, PICK_NEW_FILE, "Save a settings profile", PROFILE_TYPES, "settings",
                 take_saved_profile);
}
