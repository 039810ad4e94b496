#include "scanner/camera/frame_buffers.h"

#include <stdlib.h>

enum {
    PAGE_BYTES = 4096
};

void frame_buffers_free(FrameBuffers *buffers) {
    for (uint32_t i = 0; i < buffers->count; i++) {
        if (buffers->device) {
            device_free(buffers->device, buffers->items[i].allocation);
        } else {
            free(buffers->items[i].allocation);
        }
    }
    free(buffers->items);
    *buffers = (FrameBuffers){.device = buffers->device, .most_lent = buffers->most_lent};
}

static bool allocate(FrameBuffer *buffer, Device *device, size_t bytes, Error *error) {
    uint8_t *allocation =
        device ? device_alloc_pinned(device, bytes + PAGE_BYTES) : malloc(bytes + PAGE_BYTES);
    if (!allocation) {
        return (!device || device_check(device, error)) && FAIL_MEMORY(error);
    }
    *buffer = (FrameBuffer){allocation + -(uintptr_t)allocation % PAGE_BYTES, allocation, BUFFER_FREE};
    return true;
}

bool frame_buffers_fit(FrameBuffers *buffers, size_t bytes, Error *error) {
    if (bytes <= buffers->bytes) {
        return true;
    }
    if (frame_buffers_find(buffers, BUFFER_LENT)) {
        return FAIL(error, "its frames have grown from %zu to %zu bytes; set the scanner up again",
                    buffers->bytes, bytes);
    }
    frame_buffers_free(buffers);
    const uint32_t count = buffers->most_lent + STREAM_BUFFERS;
    buffers->items = calloc(count, sizeof *buffers->items);
    if (!buffers->items) {
        return FAIL_MEMORY(error);
    }
    for (; buffers->count < count; buffers->count++) {
        if (!allocate(&buffers->items[buffers->count], buffers->device, bytes, error)) {
            frame_buffers_free(buffers);
            return false;
        }
    }
    buffers->bytes = bytes;
    return true;
}

FrameBuffer *frame_buffers_find(const FrameBuffers *buffers, BufferState state) {
    for (uint32_t i = 0; i < buffers->count; i++) {
        if (buffers->items[i].state == state) {
            return &buffers->items[i];
        }
    }
    return NULL;
}

void frame_buffers_recall(FrameBuffers *buffers, BufferState state) {
    for (uint32_t i = 0; i < buffers->count; i++) {
        if (buffers->items[i].state == state) {
            buffers->items[i].state = BUFFER_FREE;
        }
    }
}
