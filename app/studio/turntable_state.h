/* What the window shows of the turntable. */
#pragma once

#include "pointcloud/align/align.h"
#include "scanner/turntable/table_setup.h"

typedef struct {
    /* The real scanner's and the simulated one's, so that a rehearsal spoils no calibration. */
    TableSetup tables[2];
    char axis_figures[MESSAGE_CAPACITY]; /* In lines, if the axis was calibrated in this sitting. */

    bool is_running;
    char request[MESSAGE_CAPACITY]; /* What the operator is to do before the work goes on; or empty. */

    /* The scans that have been placed since the last round that began a part. Some may have gone since. */
    uint32_t views[MAX_ALIGNED_VIEWS];
    int view_count;
    bool has_both_sides;
    TableSpace space;
    char view_figures[MESSAGE_CAPACITY];
} TurntableState;
