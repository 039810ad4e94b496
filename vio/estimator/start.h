/* Starting without a pose. The camera and the gyro first find the window's shape, the gyro's bias and the
 * time offset. The accelerometer then gives it a size, a velocity and an up, as soon as the motion allows. A
 * window that hardly moves needs no size, and starts at rest. */
#pragma once

#include "vio/estimator/solver.h"
#include "vio/features.h"

enum {
    START_FRAMES = 11, /* Whatever the size of the window. */
    LEAST_SHARED = 8,  /* Landmarks that must tie a frame to the others. */
};

/* What is believed before any frame. */
typedef struct {
    Mounting mounting;
    Vec3d gyro_bias, accel_bias;
} Beliefs;

typedef struct {
    Beliefs beliefs;
    WindowCopy saved; /* While a start is tried. */
} Starter;

/* Empties the window. */
void start_afresh(const Starter *starter, Window *window);

/* True if the window is now solved, with the frame as its newest, at the origin of a level world. */
bool start_add_frame(Starter *starter, Solver *solver, Window *window, const FeatureFrame *frame);
