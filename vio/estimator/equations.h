/* The window's normal equations, with the landmarks eliminated.
 *
 * The unknowns are each frame's velocity and biases, newest first; the mounting; and each frame's pose,
 * oldest first. The first part is then a band that fills in little, and the prior's unknowns lie side by
 * side. The gradient is the column after the last unknown's. */
#pragma once

#include "vio/estimator/reprojection.h"
#include "vio/estimator/window.h"

enum {
    MAX_WINDOW_UNKNOWNS = STATE_SIZE * MAX_WINDOW_FRAMES + MOUNTING_SIZE,
    MAX_WINDOW_STRIDE = MAX_WINDOW_UNKNOWNS + DENSE_ALIGNMENT,
    MAX_CAMERA_UNKNOWNS = POSE_SIZE * MAX_WINDOW_FRAMES,
};

typedef struct {
    int frames;
    Dense matrix;
    Viewpoint views[MAX_WINDOW_FRAMES];
    double by_mounting[MAX_CAMERA_UNKNOWNS][MOUNTING_SIZE];
    _Alignas(64) double values[MAX_WINDOW_UNKNOWNS * MAX_WINDOW_STRIDE];
    _Alignas(64) double scratch[MAX_WINDOW_UNKNOWNS * MAX_WINDOW_STRIDE];
} Equations;

static inline int rates_index(const Equations *equations, int frame) {
    return RATES_SIZE * (equations->frames - 1 - frame);
}

static inline int mounting_index(const Equations *equations) {
    return RATES_SIZE * equations->frames;
}

static inline int pose_index(const Equations *equations, int frame) {
    return mounting_index(equations) + MOUNTING_SIZE + POSE_SIZE * frame;
}

/* Of entry `part` of a change of a frame's state. */
static inline int state_index(const Equations *equations, int frame, int part) {
    return part < POSE_SIZE ? pose_index(equations, frame) + part
                            : rates_index(equations, frame) + part - POSE_SIZE;
}

/* Places the cameras, for a pass over the landmarks. */
void equations_view(Equations *equations, const Window *window);
void equations_clear(Equations *equations);

/* These two give their term's cost. */
double equations_add_prior(Equations *equations, const Window *window);
/* The first `rows` of the IMU's term that ends at `frame`. */
double equations_add_inertial(Equations *equations, const Window *window, int frame, int rows);
void equations_add_visual(Equations *equations, const Reprojection *reprojection);
