/* The inside of a Scanner, and the steps that scans, views and measurements are made of. */
#pragma once

#include "scanner/live/glance.h"
#include "scanner/live/playlist.h"
#include "scanner/live/simulated.h"
#include "scanner/live/tuning.h"

/* One camera, and what has come from it. */
typedef struct {
    Camera *camera;     /* NULL while it is disconnected. */
    double exposure_ms; /* As last asked for. */
    CameraFrame newest;
    bool has_newest;      /* Since it was started. */
    FrameBuffers buffers; /* That the camera fills. The capture's frames stay in them until the next scan. */
    void *pixels[MAX_FRAMES]; /* For those that are unpacked on the host, or that the camera copies. */
    bool has_pinned_pixels;
    Image spare;     /* For frames that are not part of the capture. */
    Glance *glances; /* One for each slide of the playlist. */
    Glance witness;  /* The last of the exposure before. */
} Channel;

struct Scanner {
    ScannerSetup setup;
    Device *device;
    SimulatedScanner *simulated;
    Projector *projector; /* NULL while it is disconnected. */
    Channel channels[MAX_CAMERAS];

    Capture capture;
    bool is_calibrated;
    Playlist playlist;

    bool (*should_stop)(void *context);
    void *stop_context;
    ScannerCounts counts;
    bool is_carried;
    bool may_be_playing; /* A run of stored patterns may be under way. */
    bool has_view_light; /* The display still shows `view_light`. */
    ViewLight view_light;
};

typedef enum {
    SHOT_GOOD,
    SHOT_SPOILT, /* Trying again may help. */
    SHOT_FAILED,
} Outcome;

#define SPOILT(error, ...) (error_set(error, ERROR_FAILED, __VA_ARGS__), SHOT_SPOILT)

/* Connects what is disconnected, and has the cameras wait for this trigger. */
bool scanner_make_ready(Scanner *scanner, CameraTrigger trigger, Error *error);
/* Stops the cameras, so that nothing on its way reaches the next scan. */
void scanner_flush(Scanner *scanner);

/* Each of these disconnects hardware that fails. */
bool scanner_expose_for(Scanner *scanner, double exposure_ms, Error *error);
bool scanner_show(Scanner *scanner, Slide slide, Error *error);
bool scanner_show_level(Scanner *scanner, uint8_t level, Error *error);
/* Drops and counts the frames that have come unasked, until none has for `quiet_ms`. */
bool scanner_drain(Scanner *scanner, double quiet_ms, Error *error);
/* Brings about frames that are exposed from now on. */
bool scanner_trigger(Scanner *scanner, Error *error);
/* Borrows a camera's next frame, as its `newest`; `pixels` are those of camera_borrow. With `is_in_series`,
 * it must follow the one before without a gap. */
Outcome scanner_receive(Scanner *scanner, int camera, void *pixels, bool is_in_series, Error *error);
/* A new frame of each camera, in its spare image, after a wait. */
Outcome scanner_snap(Scanner *scanner, double wait_ms, Error *error);
/* The same of an even grey, once it is there. A spoilt frame is taken again. */
bool scanner_snap_level(Scanner *scanner, uint8_t level, double wait_ms, Error *error);
/* Readies the scanner for measuring `what`, which needs a display. */
bool scanner_begin_measuring(Scanner *scanner, const char *what, Error *error);
