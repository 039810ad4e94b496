/* What the window shows of a scanner: the hardware at hand, the live view, and a calibration under way. */
#pragma once

#include "pointcloud/color.h"
#include "scanner/calibration/advice.h"
#include "scanner/live/tuning.h"
#include "scanner/projector/display.h"

enum {
    CALIBRATION_TEXT_CAPACITY = 8192
};

typedef struct {
    bool is_on;
    ViewLight light;
} LiveChoice;

typedef struct {
    uint32_t width, height; /* Of `colors`, which may be fewer than the camera's pixels. */
    Color *colors;          /* Over-exposure is marked. */
    FrameMeasures measures;
    Sighting board; /* While calibrating; in the camera's pixels. */
} LiveImage;

typedef struct {
    int references; /* The worker's. */
    uint64_t version;
    int camera_count;
    LiveImage images[MAX_CAMERAS];
} LiveFrame;

typedef struct {
    bool is_open; /* There is no scanning meanwhile. */
    Board board;
    int pose_count;
    int pose_numbers[MAX_VIEWS]; /* From 1. A pose keeps its own when another is removed. */
    Coverage coverage[MAX_CAMERAS];
    Advice advice;

    bool is_solved; /* For the poses as they are. Only then is the rest valid. */
    bool is_determined;
    double rms_px;
    float pose_rms_px[MAX_VIEWS]; /* NaN for one that was left out. */
    char warnings[CALIBRATION_TEXT_CAPACITY];
    char figures[CALIBRATION_TEXT_CAPACITY]; /* In lines: the parameters and their uncertainties. */
} CalibrationState;

/* Of a handheld scanner. */
typedef struct {
    bool is_calibrating;                     /* The live frame is then the tracking camera's, */
    Board board;                             /* and this is sought in it. */
    Path figures_of;                         /* The rig that was last made, */
    char figures[CALIBRATION_TEXT_CAPACITY]; /* and its report, in lines. */
} RigState;

typedef struct {
    CameraList cameras; /* As studio_find_hardware last found them. */
    DisplayList displays;
    const LiveFrame *frame; /* NULL unless the live view runs. */
    Error view_failure;     /* Why it has stopped, if the message is not empty. */
    CalibrationState calibration;
    RigState rig;
} ScannerState;
