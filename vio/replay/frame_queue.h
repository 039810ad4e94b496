/* Takes a feed's frames on a thread of its own, a few ahead, so that decoding runs beside tracking. */
#pragma once

#include "vio/recording/feed.h"

typedef struct FrameQueue FrameQueue;

/* Keeps the pointer, and is the only one to take the feed's frames until it is closed. */
FrameQueue *frame_queue_open(const Feed *feed, Error *error);
/* Accepts NULL. */
void frame_queue_close(FrameQueue *queue);

/* As the feed's next_frame. */
FeedOutcome frame_queue_next(FrameQueue *queue, int64_t *time_ns, Image *image, Error *error);
