/* A file chooser of our own, as Linux has none that every desktop offers. */
#include "app/gui/desktop.h"

#include "app/gui/ui/widgets.h"
#include "app/studio/studio.h"
#include "base/names.h"
#include "base/platform.h"
#include "vio/recording/layout.h"

#include <GLFW/glfw3.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    CHOOSER_WIDTH = 780,
    LIST_HEIGHT = 300,
    PLACES_WIDTH = 150,
    MAX_TYPES = 16,
};

typedef enum {
    ENTRY_FOLDER,
    ENTRY_PROJECT,
    ENTRY_CAPTURE,
    ENTRY_FILE,
} EntryKind;

typedef struct {
    const char *name;
    EntryKind kind;
    uint64_t size;
    bool is_marked;
} Entry;

struct Chooser {
    Pick pick;
    bool is_open;
    bool needs_focus;
    bool needs_top;
    Path folder;
    Names names;
    Entry *entries; /* Folders first. */
    size_t entry_count;
    int type;
    char name[PATH_LIMIT];
    Path to_replace; /* The operator has been told that it exists. */
    Error problem;
};

void desktop_say(const char *text, bool is_error) {
    fprintf(is_error ? stderr : stdout, is_error ? "nonius-studio: %s\n" : "%s\n", text);
}

Chooser *chooser_create(void) {
    Chooser *chooser = calloc(1, sizeof *chooser);
    if (chooser && !getcwd(chooser->folder.text, PATH_LIMIT)) {
        chooser->folder = path_join("", "/");
    }
    return chooser;
}

static void forget_entries(Chooser *chooser) {
    names_free(&chooser->names);
    free(chooser->entries);
    chooser->names = (Names){0};
    chooser->entries = NULL;
    chooser->entry_count = 0;
}

void chooser_destroy(Chooser *chooser) {
    if (chooser) {
        forget_entries(chooser);
        free(chooser);
    }
}

static Entry examine(const char *path, const char *name) {
    const FileStatus status = platform_file_status(path);
    Entry entry = {name, ENTRY_FILE, status.size, false};
    if (status.kind == FILE_FOLDER) {
        const bool is_capture =
            platform_file_status(path_join(path, "capture.yaml").text).kind == FILE_REGULAR ||
            path_is_recording(path);
        entry.kind = path_is_project(path) ? ENTRY_PROJECT : is_capture ? ENTRY_CAPTURE : ENTRY_FOLDER;
    }
    return entry;
}

static void list_folder(Chooser *chooser) {
    forget_entries(chooser);
    chooser->problem.message[0] = chooser->to_replace.text[0] = 0;
    chooser->needs_top = true;
    if (!names_in_folder(chooser->folder.text, &chooser->names, &chooser->problem)) {
        return;
    }
    const Pick *pick = &chooser->pick;
    chooser->entries = calloc(chooser->names.count + 1, sizeof(Entry));
    for (int wants_files = 0; chooser->entries && wants_files < 2; wants_files++) {
        for (size_t i = 0; i < chooser->names.count; i++) {
            const char *name = chooser->names.items[i];
            const bool fits = pick->kind != PICK_FOLDER &&
                              (!pick->types || file_type_matches(&pick->types[chooser->type], name));
            if (name[0] == '.' || (wants_files && !fits)) {
                continue;
            }
            const Entry entry = examine(path_join(chooser->folder.text, name).text, name);
            if ((entry.kind == ENTRY_FILE) == wants_files) {
                chooser->entries[chooser->entry_count++] = entry;
            }
        }
    }
}

static void enter_folder(Chooser *chooser, const char *folder) {
    char *plain = realpath(folder, NULL);
    chooser->folder = path_join("", plain ? plain : folder);
    free(plain);
    if (chooser->pick.kind != PICK_NEW_FILE) {
        chooser->name[0] = 0;
    }
    chooser->needs_focus = true;
    list_folder(chooser);
}

void chooser_open(Chooser *chooser, const Pick *pick) {
    chooser->pick = *pick;
    chooser->is_open = chooser->needs_focus = true;
    chooser->type = 0;
    snprintf(chooser->name, sizeof chooser->name, "%s", pick->name);
    list_folder(chooser);
}

bool chooser_is_open(const Chooser *chooser) {
    return chooser->is_open;
}

static const char *home_folder(void) {
    const char *home = getenv("HOME");
    return home && *home ? home : "/";
}

static void finish(Chooser *chooser, const char *path, int type) {
    chooser->is_open = false;
    if (path_folder(path).text[0]) {
        chooser->folder = path_folder(path);
    }
    chooser->pick.take(chooser->pick.context, path, type);
}

static void accept_new_file(Chooser *chooser, Path path) {
    const int type = pick_complete_name(&chooser->pick, chooser->type, &path);
    const Path folder = path_folder(path.text);
    if (folder.text[0] && platform_file_status(folder.text).kind != FILE_FOLDER) {
        error_set(&chooser->problem, ERROR_FAILED, "There is no folder %s", folder.text);
    } else if (platform_file_status(path.text).kind != FILE_MISSING &&
               strcmp(path.text, chooser->to_replace.text) != 0) {
        chooser->to_replace = path;
        error_set(&chooser->problem, ERROR_FAILED, "%s exists already. Replace it?", path_name(path.text));
    } else {
        finish(chooser, path.text, type);
    }
}

static bool accept_marked(Chooser *chooser) {
    const Path folder = chooser->folder;
    for (size_t i = 0; i < chooser->entry_count; i++) {
        if (chooser->entries[i].is_marked && !chooser->name[0]) {
            finish(chooser, path_join(folder.text, chooser->entries[i].name).text, chooser->type);
        }
    }
    return !chooser->is_open;
}

/* True for a folder that is the thing sought, rather than a place to look in. */
static bool is_goal(const Chooser *chooser, EntryKind kind) {
    const PickKind wanted = chooser->pick.kind;
    if (wanted == PICK_NEW_FILE) {
        return kind == ENTRY_PROJECT && chooser->pick.types &&
               file_type_matches(chooser->pick.types, "a" PROJECT_EXTENSION);
    }
    return kind != ENTRY_FOLDER && wanted != PICK_FILE;
}

static void accept(Chooser *chooser) {
    const char *name = chooser->name;
    const bool is_at_home = name[0] == '~' && (!name[1] || name[1] == '/');
    const Path path =
        is_at_home ? path_join(home_folder(), name + 1 + !!name[1]) : path_join(chooser->folder.text, name);
    const EntryKind kind = examine(path.text, name).kind;
    chooser->needs_focus = true;
    if (accept_marked(chooser)) {
        return;
    }
    if (!name[0]) {
        if (chooser->pick.kind == PICK_FOLDER) {
            finish(chooser, path_join("", chooser->folder.text).text, 0);
        }
    } else if (kind != ENTRY_FILE && !is_goal(chooser, kind)) {
        chooser->name[0] = 0;
        enter_folder(chooser, path.text);
    } else if (chooser->pick.kind == PICK_NEW_FILE) {
        accept_new_file(chooser, path);
    } else if (platform_file_status(path.text).kind == FILE_MISSING) {
        error_set(&chooser->problem, ERROR_FAILED, "There is no %s", path.text);
    } else {
        finish(chooser, path.text, chooser->type);
    }
}

static void draw_places(Chooser *chooser, Rect column) {
    static const char *const PLACES[][3] = {
        {ICON_HOME, "Home", ""},
        {ICON_FOLDER, "Desktop", "Desktop"},
        {ICON_FOLDER, "Documents", "Documents"},
        {ICON_FOLDER, "Downloads", "Downloads"},
        {ICON_DISK, "Drives", "/media"},
        {ICON_DISK, "Computer", "/"},
    };
    for (size_t i = 0; i < COUNT_OF(PLACES); i++) {
        const Path path = path_join(home_folder(), PLACES[i][2]);
        if (platform_file_status(path.text).kind == FILE_FOLDER &&
            list_item(&column, PLACES[i][0], PLACES[i][1], NULL, false).was_clicked) {
            enter_folder(chooser, path.text);
        }
    }
}

/* With Ctrl, where several may be chosen, it joins those that are marked. */
static void mark(Chooser *chooser, Entry *entry) {
    const bool joins = chooser->pick.kind == PICK_FILES && ui_input()->modifiers & GLFW_MOD_CONTROL;
    for (size_t i = 0; !joins && i < chooser->entry_count; i++) {
        chooser->entries[i].is_marked = false;
    }
    entry->is_marked = !entry->is_marked;
    if (chooser->pick.kind != PICK_NEW_FILE || entry->kind == ENTRY_FILE || is_goal(chooser, entry->kind)) {
        snprintf(chooser->name, sizeof chooser->name, "%s", joins ? "" : entry->name);
    }
    chooser->problem.message[0] = chooser->to_replace.text[0] = 0;
}

static void draw_entries(Chooser *chooser, Rect area) {
    static const char *const ICONS[] = {ICON_FOLDER, ICON_PROJECT, ICON_CAMERA, ICON_FILE};
    static const char *const NOTES[] = {"", "Project", "Capture"};
    ui_fill(area, INK_FIELD, ROUNDING);
    if (chooser->entry_count == 0) {
        label_centered(area, FONT_BODY, INK_FAINT, "Nothing of this kind is here");
    }
    Rect column = ui_begin_pane("entries", rect_inset(area, 4, 4));
    if (chooser->needs_top) {
        chooser->needs_top = false;
        ui_scroll_to(column.y);
    }
    const Entry *opened = NULL;
    for (size_t i = 0; i < chooser->entry_count; i++) {
        Entry *entry = &chooser->entries[i];
        const Phrase note =
            entry->kind == ENTRY_FILE ? phrase_bytes((double)entry->size) : phrase("%s", NOTES[entry->kind]);
        const Touch touch = list_item(&column, ICONS[entry->kind], entry->name, note.text, entry->is_marked);
        if (touch.was_pressed) {
            mark(chooser, entry);
        }
        opened = touch.was_double_clicked ? entry : opened;
    }
    ui_end_pane(column);
    if (opened && opened->kind != ENTRY_FILE && !is_goal(chooser, opened->kind)) {
        enter_folder(chooser, path_join(chooser->folder.text, opened->name).text);
    } else if (opened) {
        accept(chooser);
    }
}

static void draw_name(Chooser *chooser, Rect row) {
    label(cut_left(&row, PLACES_WIDTH + GAP), FONT_BODY, INK_MUTED, "Name or path");
    const char *names[MAX_TYPES + 1] = {0};
    for (int i = 0; chooser->pick.types && chooser->pick.types[i].name && i < MAX_TYPES; i++) {
        names[i] = chooser->pick.types[i].name;
    }
    if (names[1] && dropdown(cut_right(&row, 220), "File type", names, &chooser->type)) {
        list_folder(chooser);
    }
    cut_right(&row, names[1] ? GAP : 0);
    if (chooser->needs_focus && !ui_input()->buttons[BUTTON_LEFT]) {
        chooser->needs_focus = false;
        ui_focus_next_edit();
    }
    const Edit edit = text_field(row, "File name", chooser->name, sizeof chooser->name, "");
    if (edit.has_changed) {
        chooser->problem.message[0] = chooser->to_replace.text[0] = 0;
    }
    if (edit.was_entered) {
        accept(chooser);
    }
}

void chooser_update(Chooser *chooser) {
    Rect column;
    if (!chooser->is_open || !dialog_begin(chooser->pick.title, CHOOSER_WIDTH, &column)) {
        return;
    }
    Rect row = cut_top(&column, ROW_HEIGHT);
    if (button(cut_left(&row, PLACES_WIDTH), ICON_UP, "Parent folder", LOOK_PLAIN)) {
        enter_folder(chooser, path_join(chooser->folder.text, "..").text);
    }
    const char *folder = chooser->folder.text;
    label(rect_inset(row, MARGIN, 0), FONT_BODY, INK_MUTED, folder);
    cut_top(&column, 10);
    Rect middle = cut_top(&column, LIST_HEIGHT);
    draw_places(chooser, cut_left(&middle, PLACES_WIDTH));
    cut_left(&middle, GAP);
    draw_entries(chooser, middle);
    cut_top(&column, 10);
    draw_name(chooser, cut_top(&column, ROW_HEIGHT));
    cut_top(&column, MARGIN);
    row = cut_top(&column, ROW_HEIGHT + 2);
    const char *verb = chooser->to_replace.text[0]           ? "Replace"
                       : chooser->pick.kind == PICK_NEW_FILE ? "Save"
                                                             : "Open";
    if (dialog_button(&row, verb, LOOK_PRIMARY)) {
        accept(chooser);
    }
    if (dialog_button(&row, "Cancel", LOOK_PLAIN) || ui_input()->key == GLFW_KEY_ESCAPE) {
        chooser->is_open = false;
    }
    label(row, FONT_BODY, INK_WARNING, chooser->problem.message);
    dialog_end(column);
}
