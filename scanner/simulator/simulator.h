/* A ray-traced scanner, with the truth about what it sees. docs/simulator.md describes the model. It shares
 * no lens or decoding code with reconstruction, so that each checks the other.
 *
 *   SimulatorSettings settings = SIMULATOR_DEFAULTS;
 *   settings.rig = simulator_rig(RIG_STEREO, LAYOUT_SIDE_BY_SIDE, 640, 512);
 *   sequence_from_text("70/64/59:4", AXIS_X, SIMULATOR_PROJECTOR_WIDTH, SIMULATOR_PROJECTOR_HEIGHT, ...);
 *   simulate(device, &settings, &sequence, &capture, &truth, error);
 */
#pragma once

#include "pointcloud/cloud.h"
#include "scanner/calibration/board.h"
#include "scanner/capture/capture.h"
#include "scanner/simulator/truth.h"

enum {
    BAR_POSITIONS = 7,
    SIMULATOR_PROJECTOR_WIDTH = 1920, /* Of simulator_rig's mono rigs. A stereo rig takes any size. */
    SIMULATOR_PROJECTOR_HEIGHT = 1080,
    SIMULATOR_DISTANCE_MM = 450, /* Where the axes of simulator_rig's lenses meet. */
    SIMULATOR_MAX_PIXELS = 1 << 26,
    SIMULATOR_MAX_CAMERA_BLUR_PX = 4,
    SIMULATOR_MAX_PROJECTOR_BLUR_PX = 32,
};

typedef enum {
    LAYOUT_SIDE_BY_SIDE,
    LAYOUT_STACKED,    /* The second lens is below the first, so patterns should run along AXIS_Y. */
    LAYOUT_CONVERGING, /* Side by side, 60 degrees apart. */
} Layout;

typedef enum {
    SCENE_PART,    /* An impeller on a table. */
    SCENE_PLANE,   /* Tilted about both axes. */
    SCENE_SPHERES, /* On a board. */
    SCENE_BALLBAR, /* With nothing behind it. */
    SCENE_RODS,    /* So thin, and so far before a board, that the two lenses see them in another order. */
    SCENE_MESH,    /* The settings' `mesh`, on a table. */
} SceneKind;

/* Of the built-in scenes in SceneKind's order, then NULL. */
extern const char *const SCENE_NAMES[];

typedef struct {
    Lens lens;
    Pose projector_from_first;
} SimulatedProjector;

typedef struct {
    Board board;   /* Up to about 140 x 100 mm stays in sight in every pose. */
    uint32_t pose; /* Of an endless series that tilts the board every way, and moves it about the view. */
    float ink;     /* Its brightness, relative to the paper's. */
} PrintedBoard;

/* See turntable_scene.h. */
typedef struct TurntableScene TurntableScene;

/* Grey levels are those of an 8-bit camera, whatever `bits` is. */
typedef struct {
    Rig rig; /* Any rig whose lenses state their size. */
    /* For a stereo rig. NULL puts one midway between the cameras, aimed at the scene. */
    const SimulatedProjector *projector;
    double distance_mm; /* Of the scene's centre, along the first camera's axis. */

    SceneKind scene;
    const Cloud *mesh; /* With triangles, on the CPU device. Its z axis points up from the table. */
    bool keep_size;    /* Takes the mesh as millimetres, rather than fit it into the view. */
    /* For a mesh or the part: about the table's x, y and z in that order, through the middle of its box. */
    Vec3d rotate_degrees;
    double tilt_degrees;   /* Between the table's normal and the way to the scanner. */
    bool no_table;         /* Leaves the table out, as if it were black. */
    uint32_t bar_position; /* Of the ball bar, below BAR_POSITIONS. */
    /* Unless NULL, the scene is this calibration board instead. The truth ignores its ink. */
    const PrintedBoard *print;
    /* Unless NULL, it places that board, or a SCENE_MESH of kept size; any other scene gives way to it. */
    const TurntableScene *turntable;

    float amplitude;   /* Half the swing, before blur, on a white surface that faces the projector. */
    float ambient;     /* The level of a white surface in shadow. */
    bool even_shading; /* Every surface is white and equally lit, whatever its slope and distance. */
    float texture;     /* How much darker the board's dark squares are, from 0 to 1. */
    float glare;       /* The peak of a highlight, as a multiple of a white surface's brightness. */

    float gamma;             /* The projector's light is the pattern to this power. */
    uint32_t pattern_bits;   /* That the pattern is rounded to. */
    float projector_blur_px; /* A standard deviation. Below 0.4 the projector's pixels show as steps. */
    float flicker;           /* The standard deviation of the projector's gain from frame to frame. */

    float camera_blur_px; /* A standard deviation, on top of the pixel's own area. */
    float noise;          /* Read noise: a standard deviation. */
    float shot_noise;     /* The same at level 255; it goes with the root of the level. */
    uint32_t bits;        /* From 8 to 16. More than 8 fill the low bits of 16-bit samples. */
    bool color;
    uint32_t seed;
} SimulatorSettings;

/* All but the rig. */
#define SIMULATOR_DEFAULTS                                                                                \
    {                                                                                                     \
        .distance_mm = SIMULATOR_DISTANCE_MM, .scene = SCENE_PART, .amplitude = 100.0f, .ambient = 12.0f, \
        .texture = 0.3f, .gamma = 1.0f, .pattern_bits = 8, .projector_blur_px = 0.7f,                     \
        .camera_blur_px = 0.4f, .noise = 1.5f, .bits = 8, .seed = 1, .tilt_degrees = 22.0,                \
    }

/* Whatever the size, the view's diagonal is 320 mm at the working distance: 250 x 200 mm at 5:4. */
Rig simulator_rig(RigKind kind, Layout layout, uint32_t width, uint32_t height);

/* One scan, into host memory. `truth` may be NULL. On failure nothing is left to free. */
bool simulate(Device *device, const SimulatorSettings *settings, const Sequence *sequence, Capture *capture,
              Truth *truth, Error *error);

/* For repeated scans: the scene is traced once, and each scan only exposes frames. */
typedef struct Simulator Simulator;

/* Keeps no pointer but `device`. */
Simulator *simulator_open(Device *device, const SimulatorSettings *settings, const Sequence *sequence,
                          Error *error);
/* Accepts NULL. */
void simulator_close(Simulator *simulator);

/* Each `scan` has its own noise and flicker; simulate gives scan 0. The caller calls capture_free. */
bool simulator_capture(Simulator *simulator, uint32_t scan, Capture *capture, Error *error);
/* Takes another scan into the frames of such a capture, or of a copy in pinned memory. */
bool simulator_recapture(Simulator *simulator, uint32_t scan, Capture *capture, Error *error);

/* Moves the scanner, for a scene that is a mesh or a board alone: traces it again, from this pose. */
bool simulator_move(Simulator *simulator, Pose first_from_board, Error *error);
/* Takes one frame of each camera into such a capture. */
bool simulator_recapture_frame(Simulator *simulator, uint32_t scan, uint32_t frame, Capture *capture,
                               Error *error);

/* One frame in any light, whatever the sequence holds. */
typedef struct {
    uint32_t camera;
    uint32_t number; /* Each has its own noise. */
    Axis axis;
    const float *light; /* Of each projector column or row, from 0 to 1. No gamma is applied to it. */
    float exposure;     /* Times that of the settings. */
    float gain;         /* It amplifies the light and its shot noise, but not the read noise. */
} LiveShot;

/* `image` is allocated, with the camera's size and channels. Its type picks 8 or 16 bits. */
bool simulator_snap(Simulator *simulator, const LiveShot *shot, Image *image, Error *error);

/* The caller calls truth_free. */
bool simulator_truth(Simulator *simulator, Truth *truth, Error *error);
