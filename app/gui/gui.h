/* Studio's window: what its panels share, and what each remembers between frames. The scans themselves are
 * the model's (app/studio): a panel draws the newest snapshot, and turns clicks into requests. */
#pragma once

#include "app/gui/desktop.h"
#include "app/gui/panels/handheld/handheld_panel.h"
#include "app/gui/panels/measure/measure_panel.h"
#include "app/gui/panels/part/part_panel.h"
#include "app/gui/transcript.h"
#include "app/gui/ui/widgets.h"
#include "app/gui/window.h"
#include "app/profile.h"
#include "app/reconstruct_settings.h"
#include "app/studio/studio.h"
#include "app/studio/turntable.h"
#include "app/viewer/viewer.h"

typedef enum {
    MODE_ORBIT,
    MODE_BOX,
    MODE_LASSO,
    MODE_CLUSTER,
    MODE_MOVE,
    MODE_DISTANCE,
    MODE_COUNT,
} MouseMode;

enum {
    MAX_LASSO_CORNERS = 4096,
    MAX_OUTPUT_TYPES = 4,
};

typedef struct {
    Vec3d centre;
    bool is_placed;
    int handle;    /* Held: 1 to 3 for an arrow, 4 to 6 for a ring; else 0. */
    double amount; /* Of the drag so far: a length, or radians. */
    Pose moved_from_world;
    bool is_previewed; /* The scans are drawn moved, until the model has moved them. */
    uint64_t requests_done;
} Gizmo;

typedef struct {
    DeviceChoice device_choice;
    Device *device;
    Viewer *viewer;              /* NULL after a failure. */
    ViewerItem items[MAX_SCANS]; /* As the snapshot's scans are ordered, less those without a cloud. */
    uint32_t item_scans[MAX_SCANS];
    int item_count;
    ViewCamera camera;
    ViewerStyle style;
    ViewerFrame frame;
    uint64_t picture_version;
    uint64_t subject_hash; /* Of all that the picture depends on. */
    Rect area;
    bool needs_fit;
    bool fits_when_done;     /* With the requests that have been made. */
    bool shows_new_clusters; /* The colouring is by cluster because a tool made some. */

    MouseMode mode;
    Vec2 pressed_at;
    int dragged_with; /* A MouseButton. */
    bool has_dragged;
    bool is_orbiting;
    bool has_hover;
    ViewerPick hover;
    Vec2 outline[MAX_LASSO_CORNERS]; /* Of the box or lasso in hand, in points. */
    int outline_count;
    Vec3d ends[2]; /* Of the distance. */
    int end_count;
    Gizmo gizmo;
} Viewport;

typedef struct {
    PictureChoice choice, asked_for;
    uint32_t texture;
    uint64_t version;
    float zoom;  /* 1 fits the picture. */
    Vec2 middle; /* What is in the middle of the view, from 0 to 1. */
    float row;   /* Of the profile, from 0 to 1. */
    bool has_dragged;
} PictureView;

/* What the forms hold beside the profile. */
typedef struct {
    const Parameter *parameter; /* Is being typed. */
    char text[PATH_LIMIT];
    const Parameter *mistaken;
    Error mistake;
    bool is_sliding;                     /* Further changes belong to the same undo step. */
    const Operation *browsing_operation; /* These two await the file chooser. */
    const Parameter *browsing_parameter;
} Draft;

typedef struct {
    const Operation *open; /* NULL shows the list. */
    const Operation *last_run;
    bool is_running;
    bool has_new_result; /* It is yet to be scrolled into view. */
    uint64_t errors_before;
    Path input, output;
    FileType output_types[MAX_OUTPUT_TYPES + 1]; /* For the file chooser. */
    Error refusal; /* Why the form could not be run, if its message is not empty. */
} ToolsPanel;

typedef struct {
    Spot corners[4]; /* In shares of the picture's width. */
} BoardOutline;

typedef struct {
    bool is_on;
    uint64_t frame_version;
    BoardOutline resting, captured;
    double resting_since_s;
} PoseWatch;

typedef struct {
    bool has_looked;        /* For cameras and displays. */
    int browsed_camera;     /* Awaits the file chooser. */
    int unfolded_camera;    /* Whose own settings show, from 1; or 0. */
    const char *typed_name; /* Of the row that is being typed in, or NULL. */
    Phrase typed;
    bool refines_board;
    int chosen_pose; /* The number of the one that was clicked in the plot of errors. */
    int known_poses;
    PoseWatch watch;

    LiveChoice live, asked_for; /* While it is on, the live view takes the viewport's place. */
    uint32_t textures[MAX_CAMERAS];
    uint64_t uploaded_version;
} HardwarePanels;

typedef struct {
    bool is_open; /* In the place of the scanner's panel. */
    bool was_running;
    char board[SETUP_WORD_CAPACITY];
} TurntablePage;

typedef enum {
    LEAVE_NOT,
    LEAVE_FOR_NEW,
    LEAVE_FOR_PROJECT,
    LEAVE_FOR_GOOD,
} Leaving;

typedef enum {
    SIDE_SCANNER,
    SIDE_TOOLS,
    SIDE_PART,
    SIDE_MEASURE,
    SIDE_VIEW,
} SideTab;

typedef enum {
    BOTTOM_TIMING,
    BOTTOM_STAGES,
    BOTTOM_SPEED_UP,
    BOTTOM_MESSAGES,
    BOTTOM_PAIRS, /* While there is an alignment. */
} BottomTab;

typedef struct Command Command;
typedef struct Tracking Tracking;

typedef struct {
    AppWindow window;
    Transcript transcript;
    int frames_due;
    double sleep_s; /* Until the next frame, if nothing happens. */
    Chooser *chooser;
    Studio *studio;
    const StudioState *state;
    Profile *profile;       /* What the forms hold. */
    const Command *command; /* Runs at the end of the frame. */

    uint32_t chosen[MAX_SCANS];
    int chosen_count;
    uint32_t known[MAX_SCANS]; /* The scans of the last frame. */
    int known_count;
    int listed_scans;
    uint32_t renamed; /* The scan whose name is being typed, or 0. */
    bool is_rename_new;
    char new_name[LABEL_CAPACITY];

    Viewport viewport;
    PictureView picture; /* Takes the viewport's place, unless its kind is PICTURE_NONE. */
    SourceSettings source;
    HardwarePanels hardware;
    TurntablePage turntable;
    Tracking *tracking;  /* Of a recording, or NULL. */
    bool shows_tracking; /* In the viewport's place. */
    uint32_t tracking_texture;
    Draft draft;
    ToolsPanel tools;
    HandheldPanel handheld;
    PartPanel part;
    MeasurePanel measure;
    int side_tab, bottom_tab;
    float bottom_height;
    bool is_bottom_folded;
    float zoom;                 /* Of the whole interface. */
    uint64_t dismissed_message; /* The number of the newest. */

    Leaving leaving;
    Path next_project;
    bool shows_help;
    bool is_finished;
} Gui;

/* Runs Studio until the operator leaves it. */
bool gui_run(DeviceChoice device, const char *const *paths, int path_count, Error *error);

/* The scans that the operator has chosen: chosen_scans.c */

bool is_chosen(const Gui *gui, uint32_t scan);
/* `joins`: toggles it among the others, rather than taking their place. */
void choose_scan(Gui *gui, uint32_t scan, bool joins);
/* Forgets scans that are gone, and chooses those that are new. */
void follow_scans(Gui *gui);
/* What tools and export act on: the chosen scans, or all that are visible if none is chosen. */
ScanIds target_scans(const Gui *gui);
bool is_target(const Gui *gui, const StudioScan *scan);
/* NULL if there is none. */
const StudioScan *first_target(const Gui *gui);
/* "Scan 2" or "3 scans". */
Phrase name_targets(const Gui *gui);
uint64_t count_selected_points(const Gui *gui);
/* "mm", unless all in the list came from files, whose unit is not known. */
const char *length_unit(const Gui *gui);

static inline Ink ink_of(Color color) {
    return (Ink)color.red << 24 | (Ink)color.green << 16 | (Ink)color.blue << 8 | 0xFF;
}
