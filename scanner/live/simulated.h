/* The simulator behind the camera and projector interfaces. Its time is its own, so waits cost nothing. */
#pragma once

#include "scanner/live/scanner.h"
#include "scanner/simulator/turntable_scene.h"

typedef struct SimulatedScanner SimulatedScanner;

/* NULL on failure. Close its cameras and projector before it. */
SimulatedScanner *simulated_open(const ScannerSetup *setup, Device *device, Error *error);
/* Accepts NULL. */
void simulated_close(SimulatedScanner *simulated);
/* Traces the scene again only if the set-up changes what is seen. */
bool simulated_change(SimulatedScanner *simulated, const ScannerSetup *setup, Error *error);

/* Puts a turntable in place of the set-up's scene, and keeps no pointer to it. NULL brings that scene back.
 */
bool simulated_show_turntable(SimulatedScanner *simulated, const TurntableScene *turntable, Error *error);

Projector *simulated_projector(SimulatedScanner *simulated);
/* NULL on failure. */
Camera *simulated_camera(SimulatedScanner *simulated, int index, Error *error);

/* Of the whole sensors. */
const Rig *simulated_rig(const SimulatedScanner *simulated);
/* The caller calls truth_free. */
bool simulated_truth(SimulatedScanner *simulated, Truth *truth, Error *error);

typedef enum {
    FAULT_NONE,
    FAULT_LOST,           /* The frame is exposed, but never arrives. */
    FAULT_INCOMPLETE,     /* It arrives in part. */
    FAULT_REPEATED,       /* The frame before it arrives again. */
    FAULT_LATE,           /* For the share `amount` of its exposure, the pattern before is still there. */
    FAULT_MISSED_TRIGGER, /* It is not exposed. */
    FAULT_STRAY_TRIGGER,  /* It is followed by `amount` frames that nobody asked for. */
    FAULT_MOTION,         /* Before it, the scene moves away by `amount` millimetres. */
    FAULT_UNPLUGGED,      /* The camera is gone, until it has failed to open `amount` times. */
} FaultKind;

typedef struct {
    FaultKind kind;
    int camera;
    uint32_t frame; /* Counted from 0 at the camera's next. */
    double amount;
    bool recurs; /* At that frame after each start of the camera, which follows each spoilt scan. */
} Fault;

/* Replaces the fault before. */
void simulated_inject(SimulatedScanner *simulated, Fault fault);

/* NULL unless the scanner is a simulated one. */
SimulatedScanner *scanner_simulated(Scanner *scanner);
