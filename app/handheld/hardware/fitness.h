/* Whether a set-up, its rig and its cameras can scan by hand together. */
#pragma once

#include "app/handheld/rig.h"
#include "scanner/live/setup.h"

/* These two touch no hardware. */
bool setup_can_track(const ScannerSetup *setup, Error *error);
/* Also reads its rig. */
bool setup_can_be_carried(const ScannerSetup *setup, HandheldRig *rig, Error *error);

/* Given the size of the tracking frames. */
bool rig_fits_frames(const ScannerSetup *setup, const HandheldRig *rig, uint32_t width, uint32_t height,
                     Error *error);
