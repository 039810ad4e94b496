/* Captures a calibration's poses by itself, so that the operator can stay with the board. */
#include "app/gui/panels/hardware.h"

static const double STILL_S = 1.0;
/* Of the picture's width: about a pixel at 1.3 MP, and well above the noise of a corner. */
static const double STILL_SHARE = 0.001;
/* Less than this is the same pose again. */
static const double MOVED_SHARE = 0.04;

/* False unless every camera sees all of it. */
static bool find_outline(const LiveFrame *frame, const Board *board, BoardOutline *outline) {
    for (int camera = 0; camera < frame->camera_count; camera++) {
        if (!frame->images[camera].board.points) {
            return false;
        }
    }
    const Sighting *sighting = &frame->images[0].board;
    const int count = board_point_count(board);
    const int corners[] = {0, board->columns - 1, count - board->columns, count - 1};
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        outline->corners[i] = spot_scale(sighting->points[corners[i]], 1.0 / sighting->width);
    }
    return true;
}

/* A board may be found either way round, so each corner goes with the nearest. */
static double outline_distance(const BoardOutline *a, const BoardOutline *b) {
    double farthest = 0.0;
    for (size_t i = 0; i < COUNT_OF(a->corners); i++) {
        double nearest = INFINITY;
        for (size_t j = 0; j < COUNT_OF(b->corners); j++) {
            const Spot step = spot_sub(a->corners[i], b->corners[j]);
            nearest = fmin(nearest, hypot(step.x, step.y));
        }
        farthest = fmax(farthest, nearest);
    }
    return farthest;
}

void watch_for_pose(Gui *gui) {
    PoseWatch *watch = &gui->hardware.watch;
    const LiveFrame *frame = gui->state->scanner.frame;
    if (!watch->is_on || !frame || frame->version == watch->frame_version ||
        !studio_is_done(gui->studio, gui->state)) {
        return;
    }
    watch->frame_version = frame->version;
    BoardOutline seen = {0};
    if (!find_outline(frame, &gui->state->scanner.calibration.board, &seen) ||
        outline_distance(&seen, &watch->resting) > STILL_SHARE) {
        watch->resting = seen;
        watch->resting_since_s = ui_input()->time_s;
    } else if (ui_input()->time_s - watch->resting_since_s >= STILL_S &&
               outline_distance(&seen, &watch->captured) > MOVED_SHARE) {
        watch->captured = seen;
        capture_pose(gui);
    }
}
