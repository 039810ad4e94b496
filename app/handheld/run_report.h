/* What the command line tells of a handheld run. */
#pragma once

#include "app/handheld/handheld.h"
#include "app/handheld/simulation.h"
#include "app/job.h"

#define HANDHELD_FIELDS_HELP                                                                                \
    "simulated, seconds, fused, losses, recoveries, voxel, points, unseen_mm2; shots, each with its "       \
    "verdict and motion_mm, and if it was fused its transform, correction_mm, overlap, rms_mm, slides and " \
    "recovered; next_view, a transform, if one would add much; with --simulate, truth: rms_mm, coverage, "  \
    "stray_share, worst_shot_mm and worst_shot_degrees"

/* Changes of state, and shots, on standard error. */
void tell_handheld_progress(const HandheldStatus *before, const HandheldStatus *now);

/* Adds the device's stages to the report's, by name: a run has too many to list. */
void take_handheld_stages(Device *device, Report *report);

/* Of a finished run. `simulation`, unless NULL, is the truth to compare it with. */
bool report_handheld(Job *job, const HandheldSource *source, Handheld *run,
                     const HandheldSimulation *simulation, Error *error);
