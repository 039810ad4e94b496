/* Turns a rig's frames into point clouds, scan after scan. All that depends only on the rig and the patterns
 * is prepared once, so a repeated scan allocates nothing and never waits for the host.
 *
 *   reconstructor_put_frame(...)   for every frame of both cameras, in any order, as they arrive
 *   reconstructor_run(...)         as often as the settings change
 */
#pragma once

#include "scanner/capture/capture.h"
#include "scanner/filter/scan_filter.h"
#include "scanner/geometry/stereo.h"

typedef struct {
    Device *device;
    Rig rig;
    int camera_count;
    uint32_t exposure_count, frames_per_exposure;
    Decoder decoders[MAX_CAMERAS]; /* Of the first exposure; after a run, their maps are of all. */
    Decoder later_exposures[MAX_CAMERAS][MAX_EXPOSURES - 1];
    Stereo stereo;    /* For two cameras, */
    Optics projector; /* or for one. */
    Surface surface;
    ScanFilter filter;
    Scratch memory;
    bool is_uploading;
    bool side_is_clear;
} Reconstructor;

/* For frames of the size and kind that `model` has, with its rig and its sequence. Keeps no pointer into it.
 */
Reconstructor *reconstructor_create(Device *device, const Capture *model, Error *error);
/* Accepts NULL. */
void reconstructor_free(Reconstructor *reconstructor);

/* Starts the upload and returns. Frames are numbered as in a Capture. `pixels` must stay unchanged until the
 * last run on them has finished; pinned memory is quickest. Once a scan has all its frames, the next one
 * begins a new scan. */
void reconstructor_put_frame(Reconstructor *reconstructor, int camera, uint32_t frame, const void *pixels);
/* The same for frames of one exposure that lie back to back, which upload a little sooner together. */
void reconstructor_put_frames(Reconstructor *reconstructor, int camera, uint32_t first, uint32_t count,
                              const void *pixels);
/* The same for a frame of a capture, which the device unpacks if it is still raw. */
void reconstructor_put_from(Reconstructor *reconstructor, const Capture *capture, int camera, uint32_t frame);
void reconstructor_put_capture(Reconstructor *reconstructor, const Capture *capture);

static inline const Decoder *reconstructor_decoder(const Reconstructor *reconstructor, int camera,
                                                   uint32_t exposure) {
    return exposure == 0 ? &reconstructor->decoders[camera]
                         : &reconstructor->later_exposures[camera][exposure - 1];
}

/* Queues the work, as the stages "decode", "match" and "filter". The new cloud lies on the first camera's
 * pixel grid, in its frame, with a normal, colour, sigma and reason for each pixel. */
bool reconstructor_run(Reconstructor *reconstructor, const ScanSettings *settings, Cloud *cloud,
                       Error *error);
