/* The front end's work on the device: it holds two frames' pyramids, and follows features from the earlier to
 * the later. All but flow_collect only queue work, on the current stream. */
#pragma once

#include "vio/features.h"
#include "vio/tracker/frame_survey.h"
#include "vio/tracker/klt.h"
#include "vio/tracker/pyramid.h"

typedef struct {
    Scratch memory;
    uint32_t binning; /* Image pixels to one of the first level's, each way. */
    FrameLayout layout;
    Pyramid earlier, later;
    Anchor *anchors;
    size_t upload_bytes;
    void *staged_image, *uploaded_image;
    uint8_t *findings, *downloaded; /* Results, cells and tiles in one block, so that one copy brings them. */
    size_t finding_bytes;           /* Of those that are due. */

    /* On the host. */
    KltJob *jobs; /* Pinned. The kernel reads them in place, which is quicker than a copy. */
    const KltResult *results;
    const CellCorner *cells;
    const Tile *tiles;
} Flow;

/* For images of that size. After a failure it must still be freed. */
bool flow_create(Flow *flow, Device *device, uint32_t width, uint32_t height, Error *error);
void flow_free(Flow *flow);

/* Makes the image the later frame. It is free again on return. */
void flow_load(Flow *flow, const Image *image);
/* From the first `count` of `jobs` to `results`. */
void flow_track(Flow *flow, uint32_t count);
/* From the later frame to `cells` and `tiles`. */
void flow_survey(Flow *flow);
/* Waits for the stream, and brings what was found to the host. */
bool flow_collect(Flow *flow, Error *error);
/* Makes the later frame the earlier. */
void flow_advance(Flow *flow);
