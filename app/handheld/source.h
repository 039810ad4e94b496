/* Where a handheld run gets its input: hardware, a recording or the simulator. It is one stream of events,
 * and the same stream always gives the same model. */
#pragma once

#include "app/handheld/rig.h"
#include "scanner/capture/capture.h"

typedef enum {
    SOURCE_IDLE, /* Nothing came for some tens of milliseconds. */
    SOURCE_SAMPLE,
    SOURCE_FRAME, /* For tracking. */
    SOURCE_SHOT,
    SOURCE_SHOT_FAILED, /* The one asked for was spoilt, as by a lost frame. The run goes on. */
    SOURCE_ENDED,
} SourceEventKind;

/* What it points to is the source's, and stays unchanged until the next event is asked for. */
typedef struct {
    SourceEventKind kind;
    ImuSample sample;
    int64_t frame_ns;
    const Image *frame;       /* Of the tracking lens's size. */
    const Capture *shot;      /* Like the source's `model`. Its frames may be raw. */
    const int64_t *stamps_ns; /* The middle of the exposure, for each frame of the shot. */
} SourceEvent;

typedef struct {
    HandheldRig rig;
    const Capture *model; /* The scanner's calibration, its patterns, and the size and kind of its frames. */
    bool is_simulated;    /* Also for a recording of the simulator. Whoever shows a result says so. */

    void *context;
    /* Samples, frames and shots each come in rising time. A frame or a shot comes after the samples up to its
     * last instant. False ends the run. */
    bool (*next)(void *context, SourceEvent *event, Error *error);
    /* Starts a sequence as soon as it can, and returns. It is answered by one SOURCE_SHOT or
     * SOURCE_SHOT_FAILED, and not called again before. NULL for a recording, whose shots come unasked. */
    void (*request_shot)(void *context);
    void (*close)(void *context);
} HandheldSource;

/* Accepts a zeroed one. */
static inline void handheld_source_close(HandheldSource *source) {
    if (source->close) {
        source->close(source->context);
    }
    *source = (HandheldSource){0};
}
