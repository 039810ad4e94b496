/* The front end: frames in, feature tracks out. Its work runs on the device's side stream. */
#pragma once

#include "base/image.h"
#include "gpu/device.h"
#include "vio/features.h"
#include "vio/sensors.h"

enum {
    MIN_TRACKED_SIDE = 96, /* Of an image, in pixels. */
    MAX_TRACKED_SIDE = 8192,
};

typedef struct Tracker Tracker;

/* Frames that are passed over leave the tracks as they were, to be picked up in a later one. */
typedef enum {
    FRAME_TRACKED,
    FRAME_BLANK,
    FRAME_REPEATED,
    FRAME_PATTERN,
    FRAME_UNMATCHED, /* Hardly a feature was found again. If the next is no better, tracks start afresh. */
} FrameVerdict;

/* It follows up to `features` at once. */
Tracker *tracker_create(Device *device, const TrackingLens *lens, uint32_t features, Error *error);
/* Accepts NULL. */
void tracker_destroy(Tracker *tracker);

/* Whether the image has the lens's size, and samples that can be tracked. */
bool tracker_accepts(const Tracker *tracker, const Image *image, Error *error);

/* Queues the work on an image that it accepts, which is free again on return. `turn` is how the camera turned
 * since the last call, as later_from_earlier; the identity will do if that is not known. Times must rise. */
void tracker_begin(Tracker *tracker, int64_t time_ns, const Image *image, Mat3d turn);
/* Waits for that frame's features. It fails only if the device does. */
bool tracker_finish(Tracker *tracker, FeatureFrame *frame, FrameVerdict *verdict, Error *error);
