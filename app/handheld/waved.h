/* A recording of a rig that was waved before a board, made ready for mounting_calibrate. */
#pragma once

#include "scanner/calibration/board.h"
#include "vio/mounting/mounting.h"
#include "vio/recording/feed.h"

enum {
    MAX_WAVED_FRAMES = 20000, /* Ten minutes at 30 Hz. */
    MAX_WAVED_SAMPLES = 5000000,
};

typedef struct {
    BoardView *views; /* Of the frames that show the whole board. */
    size_t view_count;
    ImuSample *samples;
    size_t sample_count;
    double rms_px; /* Of the board's points, about each view's own pose. */
} Waved;

/* Takes the feed to its end. The caller frees the result whatever the outcome. */
bool waved_read(const Feed *feed, const Board *board, Waved *waved, Warnings *warnings, Error *error);
void waved_free(Waved *waved);
