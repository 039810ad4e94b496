/* Brings one camera's frames to the device, one by one, and turns colour and raw frames into grey ones. */
#pragma once

#include "gpu/device.h"
#include "scanner/camera/pixel_format.h"
#include "scanner/decode/code.h"
#include "scanner/decode/frames_kernel.h"

typedef struct {
    Device *device;
    Image format; /* Without pixels. */
    FrameView view;
    const void **table; /* What `view.frames` points to. */
    uint8_t *planes;    /* NULL where the CPU reads the caller's grey frames in place. */
    size_t plane_bytes;
    int plane_of[MAX_FRAMES]; /* -1 for a frame that the code does not use. */
    void *color_staging;
    uint8_t *raw_staging; /* On a GPU, from the first raw frame on. */
    size_t raw_staging_bytes;
    Vec3 *texture; /* Only for the colour camera that gives the points their colour. */
    uint32_t texture_first, texture_frames;
    bool texture_started;
    bool arrived[MAX_FRAMES];
    uint32_t used_count, arrived_count;
} FrameStore;

/* A failure shows in the device. */
void frame_store_create(FrameStore *store, Device *device, const Image *format, const Code *code,
                        bool keeps_color);
void frame_store_free(FrameStore *store);

/* Whether any of these frames is used. Skipped ones, and those of the other axis, are not. */
bool frame_store_uses(const FrameStore *store, uint32_t first, uint32_t count);

/* Begins another scan. */
void frame_store_clear(FrameStore *store);

/* Queues the copy of frames that lie back to back, on the current stream. `pixels` must stay unchanged until
 * the scan is done. */
void frame_store_put(FrameStore *store, uint32_t first, uint32_t count, const void *pixels);

/* The same for a frame that the device has yet to unpack. */
void frame_store_put_raw(FrameStore *store, uint32_t frame, const RawFrame *raw);

bool frame_store_is_full(const FrameStore *store);

/* Gives each pixel its colour, if the store keeps any. `full_scale` is on the device. */
void frame_store_paint(const FrameStore *store, const float *full_scale, Color *colors);

/* Rounds a pixel count up to the size that a map needs. */
size_t padded_pixels(uint32_t pixels);
