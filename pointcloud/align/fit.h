/* Running ICP on many contacts at once. */
#pragma once

#include "pointcloud/align/fit_kernel.h"
#include "pointcloud/align/icp.h"
#include "pointcloud/align/view_state.h"

/* A launch has at most so many, for Windows' watchdog. */
enum {
    MOST_BLOCKS_AT_ONCE = 2048
};

/* In radii: how far off a rough pose may be. */
#define ROUGH_WIDTH 0.2

/* 1 if both views know their outsides, else 0. */
float views_sign(const AlignView *fixed, const AlignView *moving);

Contact contact_of(const AlignView *fixed, const AlignView *moving, Pose fixed_from_moving, float sign,
                   uint32_t most_samples);
/* In true coordinates again. */
Pose contact_true_pose(const Contact *contact, const AlignView *fixed, const AlignView *moving);
/* About how far the moving surface is from where another pose of the contact puts it. */
double contact_distance(const Contact *contact, Pose other);
Contact contact_shifted(Contact contact, Vec3d direction, double distance);

Fit fit_of(Contact contact, double width);

/* Fits on the host, with their room on the device. It remembers the matches between runs. */
typedef struct {
    Scratch memory;
    Fit *fits;
    uint32_t count;
    FitArgs args;
} FitBatch;

FitBatch fit_batch_open(Device *device, Fit *fits, uint32_t count);
/* Uploads the fits, iterates, and downloads them. */
bool fit_batch_run(FitBatch *batch, uint32_t iterations, StepMode mode, Error *error);
void fit_batch_close(FitBatch *batch);

/* All three. */
bool fits_run(Device *device, Fit *fits, uint32_t count, uint32_t iterations, StepMode mode, Error *error);

/* How many of its slides are shifts. `direction` gets that of one of them, if there is any. */
int count_shifts(const IcpResult *result, Vec3d *direction);

/* Fills all but the overlap and RMS. */
IcpResult fit_result(const Fit *fit, const AlignView *fixed, const AlignView *moving);
