/* The model that a run's shots are fused into. */
#pragma once

#include "app/handheld/status.h"
#include "pointcloud/align/align.h"
#include "pointcloud/fusion/tsdf.h"

typedef struct {
    Cloud *cloud; /* In host memory. */
    AlignView *view;
    Pose pose;
} KeptShot;

typedef struct {
    Tsdf volume;
    Cloud surface;
    AlignView *view; /* Of the surface, as of the last fused_settle. */

    bool keeps_shots;
    Device *cpu;
    KeptShot kept[MAX_ALIGNED_VIEWS];
    int kept_count;
    uint64_t kept_bytes;
} FusedModel;

/* Allocates nothing. */
void fused_start(FusedModel *model, Device *device, double voxel, bool keeps_shots);
void fused_free(FusedModel *model);

/* Brings the surface up to date. A shot that could slide ends the keeping of shots: the joint refinement
 * knows only the surfaces, and would lose what odometry settled. */
bool fused_add(FusedModel *model, const Cloud *shot, const ShotRecord *placed, Warnings *warnings,
               Error *error);

/* Makes the model ready for the next shot, and keeps the last one. It takes over its view, whatever the
 * outcome, and may change the cloud. */
bool fused_settle(FusedModel *model, Cloud *shot, AlignView *view, Pose model_from_scanner,
                  Warnings *warnings, Error *error);

/* Refines the poses of the kept shots together, and fuses them again. If that fails the model stays as it
 * was. */
bool fused_refine(FusedModel *model, Warnings *warnings, Error *error);
