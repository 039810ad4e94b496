#include "scanner/camera/pixel_format.h"

#include "base/portable.h"
#include "base/words.h"

#include <stdio.h>

bool pixel_format_parse(const char *name, PixelFormat *format, Error *error) {
    static const char *const sensors[] = {"Mono", "BayerRG", "BayerGR", "BayerGB", "BayerBG"};
    static const struct {
        const char *ending;
        uint32_t bits;
        Packing packing;
    } depths[] = {
        {"8", 8, PACKING_NONE},    {"10", 10, PACKING_NONE},        {"12", 12, PACKING_NONE},
        {"14", 14, PACKING_NONE},  {"16", 16, PACKING_NONE},        {"10p", 10, PACKING_BITS},
        {"12p", 12, PACKING_BITS}, {"10Packed", 10, PACKING_PAIRS}, {"12Packed", 12, PACKING_PAIRS},
    };
    for (size_t sensor = 0; sensor < COUNT_OF(sensors); sensor++) {
        for (size_t depth = 0; depth < COUNT_OF(depths); depth++) {
            char known[32];
            snprintf(known, sizeof known, "%s%s", sensors[sensor], depths[depth].ending);
            if (word_is(name, known)) {
                *format = (PixelFormat){depths[depth].bits, 1, depths[depth].packing, sensor > 0};
                return true;
            }
        }
    }
    *format = (PixelFormat){.bits = 8, .channels = 3};
    return word_is(name, "RGB8") || word_is(name, "BGR8") ||
           FAIL(error, "the pixel format %s cannot be read; choose one such as Mono8, Mono12p or BayerRG8",
                name);
}

size_t pixel_format_bytes(PixelFormat format, size_t pixels) {
    const size_t bits = format.packing == PACKING_BITS    ? format.bits
                        : format.packing == PACKING_PAIRS ? 12
                                                          : 8 * pixel_format_type(format) * format.channels;
    return (pixels * bits + 7) / 8;
}

size_t raw_frame_bytes(const RawFrame *raw) {
    const size_t stride = pixel_format_bytes(raw->format, raw->width) + raw->padding;
    return raw->padding ? stride * raw->height - raw->padding
                        : pixel_format_bytes(raw->format, (size_t)raw->width * raw->height);
}

bool raw_frame_is_whole(const RawFrame *raw) {
    return raw->width > 0 && raw->size >= raw_frame_bytes(raw);
}

bool raw_frame_is_grey(const RawFrame *raw) {
    const PixelFormat format = raw->format;
    return format.channels == 1 && !format.is_bayer && format.bits % 8 == 0 && raw->padding == 0 &&
           (uintptr_t)raw->data % pixel_format_type(format) == 0;
}

RawFrame raw_frame_of_image(const Image *image) {
    return (RawFrame){.format = {.bits = 8 * image->type, .channels = image->channels},
                      .width = image->width,
                      .height = image->height,
                      .data = image->pixels,
                      .size = image_bytes(image)};
}
