/* The visual half of the window's equations, on the device: the landmarks go in, and the Hessian and gradient
 * of the cameras' poses come out, with the landmarks eliminated. */
#pragma once

#include "gpu/cuda_algebra.h"
#include "vio/estimator/dense.h"
#include "vio/estimator/landmark.h"

typedef struct Reprojection Reprojection;

typedef struct {
    int frames;
    const Viewpoint *views;
    double noise_px;
    double expectation; /* The weight of the landmarks' expected depths, from 1 to nearly 0. */
    const double *step; /* The cameras' changes since the last pass, which the landmarks follow; or NULL. */
    /* First moves the landmarks to their own best fit, at the expected depths' full weight. Not with a step.
     */
    bool settles;
    bool fits_only; /* No equations, and no step after it. */
} ReprojectionJob;

/* `library` may be NULL. */
Reprojection *reprojection_create(Device *device, CudaAlgebra *library, int max_frames, Error *error);
/* Accepts NULL. */
void reprojection_destroy(Reprojection *reprojection);

/* Pinned landmarks must stay as they are until the next pass has run. */
void reprojection_load(Reprojection *reprojection, const WindowLandmark *landmarks, int count);
/* One round trip. Gives each landmark's fit, valid until the next pass; zeros if the device has failed. */
const LandmarkFit *reprojection_run(Reprojection *reprojection, const ReprojectionJob *job);
/* Of the last pass: both triangles of six rows a frame, and the gradient in the column that follows. */
void reprojection_equations(const Reprojection *reprojection, Dense equations);
