/* A scanner's set-up: a plain value, and its file. docs/scanning.md describes the file. */
#pragma once

#include "base/file.h"
#include "scanner/camera/camera.h"
#include "scanner/projector/projector.h"
#include "scanner/simulator/simulator.h"

/* Followed by 1 or 2, it names a simulated camera. Such cameras come with a simulated projector. */
#define SIMULATED_CAMERA_PREFIX "simulator:"
#define FOLDER_CAMERA_PREFIX "folder:"

enum {
    SETUP_FORMAT = 1,
    SETUP_WORD_CAPACITY = 64,
    MAX_SETUP_FILE_BYTES = 1 << 20,
    MAX_RETRIES = 100,
    MAX_SIMULATED_POSE = 1000000,
    MAX_WAIT_MS = 10000, /* For an exposure or a latency. */
};

typedef struct {
    char name[CAMERA_TEXT_CAPACITY]; /* For camera_open. */
    double gain_db;
    CameraRegion region;                    /* A width of 0: the whole sensor. */
    char pixel_format[SETUP_WORD_CAPACITY]; /* Empty for the default, */
    char trigger_line[SETUP_WORD_CAPACITY]; /* as may this be. */
} CameraSetup;

typedef enum {
    CODE_COLUMNS,
    CODE_ROWS,
    CODE_BOTH, /* After a white frame: what calibrating a projector takes. */
} CodedAxes;

/* What simulated cameras see. */
typedef struct {
    SceneKind scene;                 /* One of SCENE_NAMES. */
    char board[SETUP_WORD_CAPACITY]; /* As board_parse reads it. Unless empty, it takes the scene's place, */
    uint32_t pose;                   /* in this pose. It also moves a ball bar. The file counts from 1. */
    uint32_t width, height;          /* Of the sensors. */
    double light;                    /* At 1, an exposure of 1/60 s without gain suits a white part. */
    double glare, texture, shot_noise; /* As in SimulatorSettings. */
    double gamma;                      /* The projector's true one, */
    double latency_ms;                 /* and likewise. */
} SimulatedSetup;

/* The sensors that track a handheld scanner. docs/handheld-rig.md describes them. */
typedef struct {
    char imu_port[PROJECTOR_TEXT_CAPACITY]; /* Empty if the scanner is not handheld. */
    uint32_t imu_baud;
    CameraSetup camera; /* Without a name, the scanner's first camera tracks, between sequences. */
    double exposure_ms; /* Of a tracking frame. A longer one blurs more. */
    double rate_hz;     /* The most tracking frames a second. */
    bool has_light;     /* A display shows white between sequences, rather than black. */
    Path rig;           /* Empty if it is not calibrated yet. */
} HandheldSetup;

typedef struct {
    CameraSetup cameras[MAX_CAMERAS];
    int camera_count;
    CameraTrigger trigger;

    ProjectorSettings projector;
    double latency_ms; /* From showing a pattern until it is wholly there. Too short mixes patterns. */
    double gamma;      /* That the patterns are corrected for. */

    char patterns[SETUP_WORD_CAPACITY]; /* As sequence_from_text reads them. */
    CodedAxes axes;
    double exposures_ms[MAX_EXPOSURES]; /* The patterns are shown once for each. */
    uint32_t exposure_count;
    double mains_hz; /* 0 if the room's light does not flicker. */

    bool checks_motion; /* It costs one more frame for each exposure, or two if a Gray code comes first. */
    uint32_t retries;   /* After a spoilt scan. */
    double timeout_s;   /* For a frame, beyond its exposure. */

    Path calibration; /* Empty if there is none yet. Simulated cameras then have their true one. */
    SimulatedSetup simulated;
    HandheldSetup handheld;
} ScannerSetup;

/* As the file spells them, in the order of their enums, then NULL. */
extern const char *const TRIGGER_NAMES[];
extern const char *const PROJECTOR_KIND_NAMES[];
extern const char *const CODED_AXES_NAMES[];

/* Without cameras; the projector is the second display. */
ScannerSetup setup_defaults(void);
/* The simulated scanner, of one or two cameras at 1.3 MP. */
ScannerSetup setup_simulated(int camera_count);

bool setup_is_simulated(const ScannerSetup *setup);

/* Refuses values out of range, and parts that do not fit together. It touches no hardware. */
bool setup_check(const ScannerSetup *setup, Error *error);

/* Its patterns, for a projector of this size. Refuses a set that could not be decoded. */
bool setup_sequence(const ScannerSetup *setup, uint32_t width, uint32_t height, Sequence *sequence,
                    Error *error);

/* Both check the set-up. Paths in the file start from its folder; in the struct, from the working one. */
bool setup_read(const char *path, ScannerSetup *setup, Error *error);
bool setup_write(const char *path, const ScannerSetup *setup, Error *error);

/* As setup_read. Overwrites `text`. Messages name the line, but not the file. */
bool setup_parse(Bytes text, const char *folder, ScannerSetup *setup, Error *error);
