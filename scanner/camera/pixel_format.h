/* How cameras lay out their pixels. unpack.h has the way from there to grey frames. */
#pragma once

#include "base/image.h"
#include "scanner/camera/unpack_kernel.h"

typedef struct {
    uint32_t bits;
    uint32_t channels; /* 1, or 3 with green in the middle. */
    Packing packing;
    bool is_bayer;
} PixelFormat;

/* From GenICam's name: Mono8 to Mono16 and the four Bayer orders, each also packed, RGB8 and BGR8. */
bool pixel_format_parse(const char *name, PixelFormat *format, Error *error);

static inline SampleType pixel_format_type(PixelFormat format) {
    return format.bits > 8 ? SAMPLE_U16 : SAMPLE_U8;
}

/* The bytes that hold the first `pixels` pixels of a row or of an unpadded frame. */
size_t pixel_format_bytes(PixelFormat format, size_t pixels);

/* A frame as it came. */
typedef struct {
    PixelFormat format;
    uint32_t width, height; /* From 1 to MAX_IMAGE_SIDE. */
    uint32_t padding;       /* Bytes after each row. With none, a packed row may start inside a byte. */
    const uint8_t *data;
    size_t size;
} RawFrame;

/* From its first pixel to its last. */
size_t raw_frame_bytes(const RawFrame *raw);
/* Whether `data` holds that many. */
bool raw_frame_is_whole(const RawFrame *raw);
/* Whether `data` is a grey frame as it stands, and needs no unpacking. */
bool raw_frame_is_grey(const RawFrame *raw);
/* Borrows the image's pixels. */
RawFrame raw_frame_of_image(const Image *image);
