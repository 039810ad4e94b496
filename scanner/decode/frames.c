#include "scanner/decode/frames.h"

#include "gpu/kernel.h"
#include "scanner/camera/unpack.h"

KERNEL(frames, split_color, SplitColorArgs)
KERNEL(frames, paint_pixel, PaintArgs)

size_t padded_pixels(uint32_t pixels) {
    const uint32_t alignment = 256;
    return (size_t)divide_up(pixels, alignment) * alignment;
}

static void use_frames(FrameStore *store, uint32_t first, uint32_t count) {
    for (uint32_t frame = first; first != NO_FRAME && frame < first + count; frame++) {
        store->plane_of[frame] = 0;
    }
}

static void choose_frames(FrameStore *store, const Code *code) {
    const uint32_t gray_frames = gray_frame_count(&code->gray);
    for (int frame = 0; frame < MAX_FRAMES; frame++) {
        store->plane_of[frame] = -1;
    }
    for (uint32_t i = 0; i < code->frequencies; i++) {
        use_frames(store, code->fringes[i].first_frame, code->fringes[i].steps);
    }
    use_frames(store, code->gray.first_frame, gray_frames);
    use_frames(store, code->white_frame, 1);
    use_frames(store, code->black_frame, 1);
    for (int frame = 0; frame < MAX_FRAMES; frame++) {
        store->plane_of[frame] = store->plane_of[frame] < 0 ? -1 : (int)store->used_count++;
    }

    /* The patterns average out over a group's frames. */
    const bool has_white = code->white_frame != NO_FRAME;
    const bool has_fringes = code->frequencies > 0;
    store->texture_first = has_white     ? code->white_frame
                           : has_fringes ? code->fringes[0].first_frame
                                         : code->gray.first_frame;
    store->texture_frames = has_white ? 1 : has_fringes ? code->fringes[0].steps : gray_frames;
}

static void *plane(const FrameStore *store, uint32_t frame) {
    return store->planes + (size_t)store->plane_of[frame] * store->plane_bytes;
}

static void allocate_planes(FrameStore *store) {
    store->plane_bytes = padded_pixels(store->view.pixels) * store->format.type;
    store->planes = device_alloc(store->device, store->plane_bytes * store->used_count);
}

static void create_planes(FrameStore *store) {
    allocate_planes(store);
    const void *table[MAX_FRAMES] = {0};
    for (uint32_t frame = 0; store->planes && frame < MAX_FRAMES; frame++) {
        table[frame] = store->plane_of[frame] < 0 ? NULL : plane(store, frame);
    }
    device_upload(store->device, (void *)store->table, (const void *)table, sizeof table);
}

void frame_store_create(FrameStore *store, Device *device, const Image *format, const Code *code,
                        bool keeps_color) {
    *store = (FrameStore){
        .device = device, .format = *format, .table = device_alloc(device, MAX_FRAMES * sizeof(void *))};
    store->format.pixels = NULL;
    store->view = (FrameView){store->table, format->width, format->height, format->type == SAMPLE_U16,
                              format->width * format->height};
    choose_frames(store, code);
    const bool is_color = format->channels == 3;
    if (is_color || device_is_cuda(device)) {
        create_planes(store);
    }
    if (is_color && device_is_cuda(device)) {
        store->color_staging = device_alloc(device, image_bytes(format));
    }
    if (is_color && keeps_color) {
        store->texture = device_alloc(device, store->view.pixels * sizeof(Vec3));
    }
}

void frame_store_free(FrameStore *store) {
    device_free(store->device, (void *)store->table);
    device_free(store->device, store->planes);
    device_free(store->device, store->color_staging);
    device_free(store->device, store->raw_staging);
    device_free(store->device, store->texture);
}

static void put_color(FrameStore *store, uint32_t frame, const void *pixels) {
    if (store->color_staging) {
        device_upload(store->device, store->color_staging, pixels, image_bytes(&store->format));
    }
    const bool is_texture = frame - store->texture_first < store->texture_frames && !store->arrived[frame];
    const SplitColorArgs args = {
        .color_frame = store->color_staging ? store->color_staging : pixels,
        .grey_frame = plane(store, frame),
        .texture = is_texture ? store->texture : NULL,
        .texture_share = 1.0f / (float)store->texture_frames,
        .starts_texture = !store->texture_started,
        .has_16_bits = store->view.has_16_bits,
    };
    LAUNCH(split_color, store->device, store->view.pixels, &args);
    store->texture_started |= is_texture;
}

void frame_store_clear(FrameStore *store) {
    memset(store->arrived, 0, sizeof store->arrived);
    store->arrived_count = 0;
    store->texture_started = false;
}

static void put_one(FrameStore *store, uint32_t frame, const void *pixels) {
    if (store->format.channels == 3) {
        put_color(store, frame, pixels);
    } else if (device_is_cuda(store->device)) {
        device_upload(store->device, plane(store, frame), pixels, image_bytes(&store->format));
    } else {
        store->table[frame] = pixels;
    }
}

static uint32_t count_used(const FrameStore *store, uint32_t first, uint32_t count) {
    uint32_t used = 0;
    for (uint32_t frame = first; frame < first + count; frame++) {
        used += store->plane_of[frame] >= 0;
    }
    return used;
}

bool frame_store_uses(const FrameStore *store, uint32_t first, uint32_t count) {
    return count_used(store, first, count) > 0;
}

static void note_arrival(FrameStore *store, uint32_t frame) {
    store->arrived_count += !store->arrived[frame];
    store->arrived[frame] = true;
}

void frame_store_put(FrameStore *store, uint32_t first, uint32_t count, const void *pixels) {
    const size_t frame_bytes = image_bytes(&store->format);
    /* The link rests for some microseconds between copies. */
    const bool is_one_copy = device_is_cuda(store->device) && store->plane_bytes == frame_bytes &&
                             store->format.channels == 1 && count_used(store, first, count) == count;
    if (is_one_copy) {
        device_upload(store->device, plane(store, first), pixels, count * frame_bytes);
    }
    for (uint32_t frame = first; frame < first + count; frame++) {
        if (store->plane_of[frame] < 0) {
            continue;
        }
        if (!is_one_copy) {
            put_one(store, frame, (const uint8_t *)pixels + (frame - first) * frame_bytes);
        }
        note_arrival(store, frame);
    }
}

static const uint8_t *upload_raw(FrameStore *store, const RawFrame *raw) {
    const size_t bytes = raw_frame_bytes(raw);
    if (bytes > store->raw_staging_bytes) {
        /* The pool hands memory on in the order of the compute stream alone. */
        device_finish(store->device, &(Error){0});
        device_free(store->device, store->raw_staging);
        store->raw_staging = device_alloc(store->device, bytes);
        store->raw_staging_bytes = store->raw_staging ? bytes : 0;
    }
    device_upload(store->device, store->raw_staging, raw->data, bytes);
    return store->raw_staging;
}

void frame_store_put_raw(FrameStore *store, uint32_t frame, const RawFrame *raw) {
    RawFrame on_device = *raw;
    if (!store->planes) {
        allocate_planes(store);
    }
    if (!store->planes) {
        return;
    }
    if (device_is_cuda(store->device)) {
        on_device.data = upload_raw(store, raw);
    } else {
        store->table[frame] = plane(store, frame);
    }
    raw_frame_unpack_on(store->device, &on_device, plane(store, frame));
    note_arrival(store, frame);
}

bool frame_store_is_full(const FrameStore *store) {
    return store->arrived_count == store->used_count;
}

void frame_store_paint(const FrameStore *store, const float *full_scale, Color *colors) {
    if (store->texture) {
        const PaintArgs args = {store->texture, full_scale, colors};
        LAUNCH(paint_pixel, store->device, store->view.pixels, &args);
    }
}
