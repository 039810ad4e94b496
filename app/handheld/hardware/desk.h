/* Where the threads that work the cameras meet the one that takes their frames. Any thread may call these. */
#pragma once

#include "base/clock_map.h"
#include "scanner/camera/camera.h"

#include <pthread.h>

enum {
    QUEUED_FRAMES = 32 /* Past a second's worth, the oldest give way. */
};

typedef struct {
    int64_t time_ns;
    Image image;
} StampedFrame;

typedef enum {
    ORDER_NONE,
    ORDER_PLACED,
    ORDER_READY,
    ORDER_SPOILT,
} ShotOrder;

typedef struct {
    int64_t from_ns, until_ns;
} LitSpan;

/* All is read and written under the lock. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool is_closing;
    Error failure; /* The first. It ends the run. */

    StampedFrame frames[QUEUED_FRAMES];
    uint64_t filled, taken;
    uint64_t overrun, incomplete;
    LitSpan lit[2]; /* The latest sequence, and the one before, whose frames may still be on their way. */

    bool is_scanner_open;
    ShotOrder order;
    bool is_shot_lent; /* The frames of the last one are still in use. */
    Error spoilt;      /* Why the last one that failed did. */
} Desk;

/* Of a zeroed one. */
void desk_open(Desk *desk);
void desk_close(Desk *desk);

void desk_lock(Desk *desk);
/* Wakes all who wait. */
void desk_unlock(Desk *desk);

void desk_fail(Desk *desk, const Error *error);
/* Takes a Desk: whether it is closing, or has failed. */
bool desk_should_stop(void *context);

/* Takes over the image. */
void desk_put_frame(Desk *desk, StampedFrame frame);

void desk_begin_light(Desk *desk);
void desk_end_light(Desk *desk);
bool desk_was_lit(Desk *desk, LitSpan span);

/* The middle of a frame's exposure, later by the least time that the camera takes to send one. With a NULL
 * clock, or a camera that has none, its arrival counts. */
int64_t stamp_frame(ClockMap *clock, const CameraFrame *frame, double exposure_ms);
