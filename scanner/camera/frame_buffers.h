/* The memory that a camera's transport writes frames into. It may outlive the camera, so a frame that was
 * borrowed is still there after the camera has stopped or been unplugged. */
#pragma once

#include "gpu/device.h"

enum {
    STREAM_BUFFERS = 16 /* Frames that may wait to be grabbed before one is lost. */
};

typedef enum {
    BUFFER_FREE,
    BUFFER_QUEUED, /* With the transport. */
    BUFFER_LENT,   /* With the camera's user, who sets it free when done. */
} BufferState;

typedef struct {
    uint8_t *memory; /* Starts on a page, as some drivers demand. */
    void *allocation;
    BufferState state;
} FrameBuffer;

/* The owner fills the first two, and leaves the rest zeroed. */
typedef struct {
    Device *device;     /* Whose pinned memory they are; NULL for ordinary memory. */
    uint32_t most_lent; /* At a time. There are STREAM_BUFFERS more. */
    FrameBuffer *items;
    uint32_t count;
    size_t bytes; /* Of each. */
} FrameBuffers;

/* Allocates, unless they already hold `bytes` each. */
bool frame_buffers_fit(FrameBuffers *buffers, size_t bytes, Error *error);
/* No started camera may be using them. They can be fitted again. */
void frame_buffers_free(FrameBuffers *buffers);

/* NULL if there is none. */
FrameBuffer *frame_buffers_find(const FrameBuffers *buffers, BufferState state);
/* Frees all that are in this state. */
void frame_buffers_recall(FrameBuffers *buffers, BufferState state);
