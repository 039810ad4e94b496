/* What the simulated scene, projector and cameras share. */
#pragma once

#include "scanner/live/simulated.h"

enum {
    MAX_QUEUED_FRAMES = 8 /* As in a driver, further ones are lost. */
};

/* A frame that has been triggered. It is rendered when it is grabbed. */
typedef struct {
    CameraFrame frame;
    uint32_t step;    /* In a run of stored patterns. */
    double old_share; /* Of its exposure, that saw the pattern before. */
} Pending;

typedef struct {
    Camera camera;
    SimulatedScanner *simulated;
    int index;
    PixelFormat format;
    Pending queue[MAX_QUEUED_FRAMES];
    uint32_t queued;
    Pending newest;
    uint64_t next_id;
    uint32_t step;     /* The stored pattern that it sees next. */
    uint32_t triggers; /* Since its start, or since the fault was set. */
    bool is_unplugged;
    uint32_t failed_opens_due;
} SimulatedCamera;

struct SimulatedScanner {
    Projector projector;
    Device *device;
    SimulatedSetup setup;
    SimulatorSettings settings;
    PrintedBoard print; /* That they may point to. */
    Simulator *simulator;
    Image sensor; /* Room for a whole frame of 16 bits. */
    uint32_t shots;

    double now_ms, shown_ms;
    Slide shown, shown_before;
    uint8_t levels[2][MAX_PROJECTOR_SIDE]; /* Theirs. */
    const Slide *run;                      /* The stored patterns that are playing. */
    uint32_t run_length;

    SimulatedCamera cameras[MAX_CAMERAS];
    Fault fault;
};

bool simulated_move(SimulatedScanner *simulated, double distance_mm, Error *error);
/* In the camera's pixel format. */
bool simulated_render(SimulatedCamera *camera, const Pending *pending, uint8_t *bytes, Error *error);
