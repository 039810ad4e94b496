/* Tracing the scene into views, and into the truth. Failures stick to the device. */
#pragma once

#include "scanner/simulator/lighting.h"
#include "scanner/simulator/scene.h"
#include "scanner/simulator/stage.h"
#include "scanner/simulator/view.h"

typedef struct {
    Staging stage;
    World world;
    View views[MAX_CAMERAS];
} Tracing;

/* The views are allocated in `memory`. `blur_passes` is how many pixels the camera's blur spreads. */
void trace_views(Tracing *tracing, const SimulatorSettings *settings, uint32_t blur_passes, Scratch *memory);
/* Into the same views, after the world has changed. */
void trace_again(const Tracing *tracing, Device *device);

/* `pixels` is in host memory. */
void trace_truth(const Tracing *tracing, float amplitude, Device *device, TruthPixel *pixels);
