/* Studio's calls for handheld scanning, which work as those of studio.h do. The snapshot's `handheld` follows
 * the run. */
#pragma once

#include "app/studio/studio.h"

typedef struct {
    SourceKind kind;       /* The simulator and the scanner are those of the snapshot's source. */
    Path recording;        /* Of a handheld run, for SOURCE_RECORDING. */
    Path record_to;        /* A folder; or empty. */
    bool is_covered;       /* The simulated tracking camera, for a moment: to rehearse a loss. */
    bool gives_mesh;       /* Rather than a merged cloud. */
    double max_speed_mm_s; /* 0 for the default. */
} HandheldChoice;

/* The simulator and a recording keep to the pace of their own clock, if the device can. */
void studio_start_handheld(Studio *studio, const HandheldChoice *choice);
/* The model joins the scan list. So it does after studio_cancel, at the source's end, and after a failure. */
void studio_stop_handheld(Studio *studio);
