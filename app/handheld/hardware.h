/* A handheld run's input from hardware: the scanner of a set-up, and the sensors of its `handheld` section.
 * All stamps are on the host's clock. docs/handheld-rig.md describes it. */
#pragma once

#include "app/handheld/source.h"
#include "scanner/live/setup.h"

/* Opens everything, and refuses a rig that does not fit it. The device is used only now and when the source
 * is closed. `warnings` may be NULL; otherwise it lasts until then, and is filled by the thread that uses the
 * source. On failure there is nothing to close. */
bool handheld_connect(Device *device, const ScannerSetup *setup, HandheldSource *source, Warnings *warnings,
                      Error *error);

/* The same for frames and samples alone, which needs no calibration. The source has no rig and no model, and
 * takes no shots. */
bool handheld_connect_sensors(Device *device, const ScannerSetup *setup, HandheldSource *source,
                              Warnings *warnings, Error *error);
