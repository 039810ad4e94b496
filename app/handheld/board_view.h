/* A tracking camera's pose before a board, from the board's points in one frame. */
#pragma once

#include "scanner/calibration/board.h"
#include "scanner/calibration/spot.h"
#include "vio/mounting/mounting.h"

/* Sets all of the view but its time, in metres from the board's middle. A board that looks the same when it
 * is turned is taken to lie as in `previous`, which may be NULL. False if no pose fits the points. */
bool board_view_fit(const Board *board, const TrackingLens *lens, const Spot *points,
                    const BoardView *previous, BoardView *view, double *rms_px);
