/* What menus, buttons and shortcuts can do. */
#pragma once

#include "app/gui/gui.h"

typedef enum {
    DO_NEW,
    DO_OPEN,
    DO_OPEN_FOLDER,
    DO_OPEN_RECORDING,
    DO_TRACK_SIMULATED,
    DO_SAVE,
    DO_SAVE_AS,
    DO_EXPORT,
    DO_SAVE_PICTURE,
    DO_EXPORT_TRAJECTORY,
    DO_EXPORT_TIMING,
    DO_LOAD_PROFILE,
    DO_SAVE_PROFILE,
    DO_QUIT,
    DO_UNDO,
    DO_REDO,
    DO_DELETE_POINTS,
    DO_KEEP_POINTS,
    DO_INVERT_SELECTION,
    DO_CLEAR_SELECTION,
    DO_CHOOSE_ALL,
    DO_SHOW_ONLY_CHOSEN,
    DO_SHOW_ALL,
    DO_RENAME,
    DO_REMOVE_SCANS,
    DO_SCAN,
    DO_SCAN_CONTINUOUSLY,
    DO_CAPTURE_POSE,
    DO_REMOVE_TABLE,
    DO_ALIGN,
    DO_REFINE,
    DO_PICK_POINTS,
    DO_FUSE,
    DO_CANCEL,
    DO_FIT,
    DO_HELP,
    DO_COUNT,
} CommandId;

struct Command {
    const char *name;
    const char *icon;     /* May be NULL, as may the next. */
    const char *shortcut; /* In words. */
    int key, modifiers;
    void (*run)(Gui *gui);
    bool (*is_possible)(const Gui *gui); /* NULL: always. */
};

extern const Command COMMANDS[DO_COUNT];

bool command_is_possible(const Gui *gui, CommandId id);
void command_menu_item(Gui *gui, Rect *column, CommandId id);
void command_icon_button(Gui *gui, Rect area, CommandId id);
/* `text` stands in for the command's name. */
void command_button(Gui *gui, Rect area, CommandId id, const char *text, Look look);
/* Notes the command whose shortcut was struck. */
void commands_read_key(Gui *gui);

/* The commands that ask for a path: files.c */

/* A recording of a camera and an IMU is played; all else goes to the model. */
void open_in_studio(Gui *gui, const char *path);
/* Asks first, if a project would take the place of unsaved work. */
void open_path(Gui *gui, const char *path);
/* `take` is given the Gui. `name` is suggested for a new file. */
void ask_for_path(Gui *gui, PickKind kind, const char *title, const FileType *types, const char *name,
                  void (*take)(void *gui, const char *path, int type));
/* As a message: the deed and the path, or the error. */
void tell_outcome(Gui *gui, bool is_done, const char *deed, const char *path, const Error *error);
void ask_to_open(Gui *gui);
void ask_to_open_folder(Gui *gui);
void save_project(Gui *gui);
void ask_to_save_project(Gui *gui);
void ask_to_export(Gui *gui);
void ask_to_save_picture(Gui *gui);
void ask_to_export_timing(Gui *gui);
void ask_to_load_profile(Gui *gui);
void ask_to_save_profile(Gui *gui);
/* Its folder's name without the extension, or "Untitled". */
Phrase project_name(const Gui *gui);
