/* Gauss-Newton on the window, and marginalisation of its oldest frame. */
#pragma once

#include "vio/estimator/equations.h"
#include "vio/estimator/imu_trust.h"

typedef struct {
    Device *device;
    CudaAlgebra *library; /* NULL for our own kernels and the host's Cholesky. */
    Reprojection *reprojection;
    Equations *equations;    /* After a solve, their Cholesky factor. */
    WindowLandmark *leaving; /* Pinned: what goes into the prior. */
    const LandmarkFit *fits; /* After a solve, until the next call. */
} Solver;

/* Destroy it even if this fails. */
bool solver_create(Solver *solver, Device *device, int max_frames, bool uses_libraries, Error *error);
void solver_destroy(Solver *solver);

/* Builds the equations at the present estimate, and gives the cost. */
double solver_linearize(Solver *solver, const Window *window, double expectation);
/* Leaves U in their place, and inverse(Ut) times the gradient in the column after it. */
bool solver_factorize(Solver *solver);

typedef struct {
    int max_iterations;
    double tolerance;  /* It stops after a step that lowers the cost by less than this for each landmark. */
    bool is_gyro_only; /* Leaves the accelerometer out, and so the scale to the expected depths. */
} SolveSettings;

/* False if the equations are not positive definite, or the device has failed. */
bool solver_solve(Solver *solver, Window *window, const SolveSettings *settings);

/* Of a change of the newest state, after a solve. */
void solver_covariance(Solver *solver, StateMatrix covariance);

/* Of the oldest term, which has had the most to agree with, after a solve. */
ImuMisfit solver_imu_misfit(Solver *solver, const Window *window);

/* The standard deviation of the window's size, as a fraction of it, by the measurements alone. */
double solver_scale_sigma(Solver *solver, const Window *window);

/* Folds the oldest frame into the prior, with the landmarks anchored there, and removes it. */
bool solver_marginalize(Solver *solver, Window *window);

/* Leaves just enough of the expected depths to keep a landmark without parallax finite. */
#define FAINT_EXPECTATION 1e-3
