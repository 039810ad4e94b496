/* Handheld scanning: the operator moves the scanner, and it shoots by itself whenever it is steady over a new
 * view. docs/handheld.md describes the method. One thread at a time uses a run, its source and its device.
 *
 *   run = handheld_create(device, &source, &DEFAULT_HANDHELD, error);
 *   while (!handheld_status(run)->has_ended && handheld_step(run, warnings, error)) { ...show it... }
 *   handheld_finish(run, warnings, error);
 */
#pragma once

#include "app/handheld/source.h"
#include "app/handheld/status.h"
#include "pointcloud/fusion/tsdf.h"
#include "scanner/settings.h"

typedef struct Handheld Handheld;

typedef struct {
    ScanSettings scan;
    double voxel_mm;         /* Of the model; 0 for twice the spacing of the first shot's points. */
    double max_speed_mm_s;   /* Steady enough. A higher limit shoots sooner, and leaves more to compensate. */
    double new_view_degrees; /* From every fused shot. Less gives more shots, which average out more noise. */
    bool uses_odometry;      /* Without it, shots are placed by their shape, and only tremor is known. */
    bool compensates;
    bool refines; /* Keeps the shots, so that handheld_finish can close loops. */
} HandheldSettings;

#define HANDHELD_DEFAULTS                                                                               \
    {                                                                                                   \
        .scan = SCAN_DEFAULTS, .max_speed_mm_s = 40.0, .new_view_degrees = 10.0, .uses_odometry = true, \
        .compensates = true, .refines = true,                                                           \
    }

extern const HandheldSettings DEFAULT_HANDHELD;

/* The source stays the caller's, and outlives the run. NULL on failure. */
Handheld *handheld_create(Device *device, HandheldSource *source, const HandheldSettings *settings,
                          Error *error);
/* Accepts NULL. */
void handheld_destroy(Handheld *run);

/* Takes the source's events up to its next tracking frame or shot, or until it idles or ends. The step after
 * a fused shot takes none: it does what the picture need not wait for, such as finding the next view. After a
 * failure the model so far can still be had, if the device is sound. `warnings` may be NULL. */
bool handheld_step(Handheld *run, Warnings *warnings, Error *error);

/* At any time, and once: refines the poses of all shots together, and fuses them again. Fails if no shot was
 * fused, and says why. No step may follow. */
bool handheld_finish(Handheld *run, Warnings *warnings, Error *error);

/* All of these are the run's, and valid until its next step. */
const HandheldStatus *handheld_status(const Handheld *run);
/* As many as the status counts. */
const ShotRecord *handheld_shots(const Handheld *run);
/* On the device, with normals and colour. Zeroed before the first shot. */
const Cloud *handheld_model(const Handheld *run);
/* On the device: a point in each unknown voxel that borders on the model, with a normal towards the open.
 * Zeroed if there is none. */
const Cloud *handheld_unseen(const Handheld *run);
/* To take a mesh from. */
Tsdf *handheld_volume(Handheld *run);
