/* Where scans come from: a plain value, which the operator's choices fill. */
#pragma once

#include "app/parameter.h"
#include "base/path.h"
#include "scanner/live/setup.h"

typedef enum {
    SOURCE_SIMULATOR,
    SOURCE_RECORDING,
    SOURCE_SCANNER, /* Cameras and a projector, which may be simulated ones. */
} SourceKind;

typedef struct {
    SourceKind kind;
    float frame_rate; /* Of each camera, in frames a second: the pace of continuous scanning. */

    /* The simulator: */
    SceneKind scene; /* SCENE_MESH is the casting, which lies another way for each scan. */
    RigKind rig;
    Size size;
    char patterns[SETUP_WORD_CAPACITY]; /* As the --patterns option takes them. */

    Path recording; /* A capture file or folder. */

    ScannerSetup scanner; /* Without cameras until it is set up. */
} SourceSettings;

enum {
    CASTING_POSES = 10 /* So many scans show all of it. */
};

/* By SceneKind, then NULL. */
extern const char *const SOURCE_SCENE_NAMES[];

/* The simulated stereo scanner at 1.3 MP, looking at the part. */
extern const SourceSettings DEFAULT_SOURCE;

bool source_is_simulated(const SourceSettings *settings);
/* Fails for a scanner whose cameras or projector are still to be chosen. */
bool source_check_chosen(const SourceSettings *settings, Error *error);
