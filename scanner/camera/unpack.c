/* The CPU's side works row by row, so that it vectorises and reads each sample of a mosaic once. */
#include "scanner/camera/unpack.h"

#include "gpu/kernel.h"

enum {
    BAND_ROWS = 64
};

PORTABLE void read_plain(const uint8_t *bytes, uint32_t bits, size_t count, uint16_t *restrict samples) {
    for (size_t i = 0; i < count; i++) {
        samples[i] = plain_sample(bytes, bits, i);
    }
}

/* Four pixels always fill whole bytes, so within such a group every shift is a constant. */
PORTABLE void read_packed(const uint8_t *bytes, Packing packing, uint32_t bits, size_t first, size_t count,
                          uint16_t *restrict samples) {
    size_t i = 0;
    for (; first % 4 == 0 && i + 4 <= count; i += 4) {
        const uint8_t *group = bytes + (first + i) / 4 * (packing == PACKING_BITS ? bits / 2 : 6);
        UNROLL
        for (size_t k = 0; k < 4; k++) {
            samples[i + k] = packed_sample(group, packing, bits, k);
        }
    }
    for (; i < count; i++) {
        samples[i] = packed_sample(bytes, packing, bits, first + i);
    }
}

PORTABLE void read_row(const UnpackArgs *args, int32_t y, uint16_t *restrict samples) {
    const uint8_t *bytes = raw_row(args, y);
    const size_t first = raw_row_start(args, y);
    const size_t width = (size_t)args->width;
    /* Each call has constants of its own, for which it is compiled. */
    if (args->channels == 3) {
        for (size_t x = 0; x < width; x++) {
            samples[x] = colour_sample(bytes, args->bits, x);
        }
    } else if (args->packing == PACKING_BITS && args->bits == 10) {
        read_packed(bytes, PACKING_BITS, 10, first, width, samples);
    } else if (args->packing == PACKING_BITS) {
        read_packed(bytes, PACKING_BITS, 12, first, width, samples);
    } else if (args->packing == PACKING_PAIRS && args->bits == 10) {
        read_packed(bytes, PACKING_PAIRS, 10, first, width, samples);
    } else if (args->packing == PACKING_PAIRS) {
        read_packed(bytes, PACKING_PAIRS, 12, first, width, samples);
    } else if (args->bits == 8) {
        read_plain(bytes, 8, width, samples);
    } else if (args->bits == 12) {
        read_plain(bytes, 12, width, samples);
    } else {
        read_plain(bytes, MAX(args->bits, 10), width, samples);
    }
}

PORTABLE void write_row(const UnpackArgs *args, int32_t y, const uint16_t *samples) {
    const size_t width = (size_t)args->width;
    if (args->bits > 8) {
        memcpy((uint16_t *)args->grey + (size_t)y * width, samples, width * sizeof *samples);
        return;
    }
    uint8_t *restrict row = (uint8_t *)args->grey + (size_t)y * width;
    for (size_t x = 0; x < width; x++) {
        row[x] = narrow_sample(samples[x]);
    }
}

PORTABLE void unpack_bayer(const UnpackArgs *args, int32_t top, int32_t end) {
    uint16_t rows[3][MAX_IMAGE_SIDE];
    uint16_t columns[MAX_IMAGE_SIDE + 2];
    uint16_t blended[MAX_IMAGE_SIDE];
    const int32_t width = args->width;
    if (width < 1) {
        return;
    }
    for (int32_t y = top - 2; y < end; y++) {
        read_row(args, mirrored_index(y + 1, args->height), rows[(y + 4) % 3]);
        if (y < top) {
            continue;
        }
        for (int32_t x = 0; x < width; x++) {
            columns[x + 1] = blend_samples(rows[(y + 2) % 3][x], rows[y % 3][x], rows[(y + 1) % 3][x]);
        }
        columns[0] = columns[1 + mirrored_index(-1, width)];
        columns[1 + width] = columns[1 + mirrored_index(width, width)];
        for (int32_t x = 0; x < width; x++) {
            blended[x] = blend_samples(columns[x], columns[x + 1], columns[x + 2]);
        }
        write_row(args, y, blended);
    }
}

PORTABLE void unpack_grey(const UnpackArgs *args, int32_t top, int32_t end) {
    const bool is_plain_copy = args->channels == 1 && args->bits % 8 == 0;
    const size_t grey_row_bytes = (size_t)args->width * args->bits / 8;
    for (int32_t y = top; y < end; y++) {
        if (is_plain_copy) {
            memcpy((uint8_t *)args->grey + (size_t)y * grey_row_bytes, raw_row(args, y), grey_row_bytes);
        } else {
            uint16_t samples[MAX_IMAGE_SIDE];
            read_row(args, y, samples);
            write_row(args, y, samples);
        }
    }
}

PORTABLE void unpack_rows(const UnpackArgs *args, uint32_t top, uint32_t end) {
    if (args->is_bayer) {
        unpack_bayer(args, (int32_t)top, (int32_t)end);
    } else {
        unpack_grey(args, (int32_t)top, (int32_t)end);
    }
}

SPAN_KERNEL(unpack, unpack_pixel, UnpackArgs, unpack_rows)

UnpackArgs raw_frame_reader(const RawFrame *raw) {
    const PixelFormat format = raw->format;
    const bool is_one_run = format.packing != PACKING_NONE && raw->padding == 0;
    return (UnpackArgs){
        .data = raw->data,
        .width = (int32_t)raw->width,
        .height = (int32_t)raw->height,
        .row_bytes = is_one_run ? 0 : (uint32_t)pixel_format_bytes(format, raw->width) + raw->padding,
        .bits = format.bits,
        .channels = format.channels,
        .packing = format.packing,
        .is_bayer = format.is_bayer,
    };
}

void raw_frame_unpack_on(Device *device, const RawFrame *raw, void *grey) {
    UnpackArgs args = raw_frame_reader(raw);
    args.grey = grey;
    LAUNCH_PIXELS(unpack_pixel, device, raw->width, raw->height, &args);
}

bool raw_frame_unpack(const RawFrame *raw, void *grey) {
    if (!raw_frame_is_whole(raw)) {
        return false;
    }
    UnpackArgs args = raw_frame_reader(raw);
    args.grey = grey;
    /* A plain copy is over before other threads would wake. */
#pragma omp parallel for schedule(dynamic) if (raw->height > BAND_ROWS && (args.is_bayer || args.bits > 8))
    for (uint32_t top = 0; top < raw->height; top += BAND_ROWS) {
        unpack_pixel_kernel.baseline(&args, top, MIN(top + BAND_ROWS, raw->height));
    }
    return true;
}
