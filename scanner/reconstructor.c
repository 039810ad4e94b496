#include "scanner/reconstructor.h"

#include "scanner/geometry/mono.h"
#include "scanner/geometry/rays.h"

#include <stdlib.h>

/* The cameras are decoded side by side: one's small kernels then hide behind the other's large ones. The last
 * is on the stream that goes on from there. */
static Stream camera_stream(const Reconstructor *reconstructor, int camera) {
    return camera == reconstructor->camera_count - 1 ? STREAM_COMPUTE : STREAM_SIDE;
}

static Decoder *decoder_of(Reconstructor *reconstructor, int camera, uint32_t exposure) {
    return (Decoder *)reconstructor_decoder(reconstructor, camera, exposure);
}

/* Of two coded axes, the one that runs more nearly along the baseline measures depth better. */
static Axis choose_axis(const Capture *capture) {
    const Pose *pose = &capture->rig.second_from_first;
    const Vec3d baseline =
        capture->rig.kind == RIG_MONO ? pose->translation : pose_inverse(*pose).translation;
    const Axis better = fabs(baseline.x) >= fabs(baseline.y) ? AXIS_X : AXIS_Y;
    const Axis other = better == AXIS_X ? AXIS_Y : AXIS_X;
    return sequence_has_axis(&capture->sequence, better) ? better : other;
}

static bool create_decoders(Reconstructor *reconstructor, const Capture *model, Error *error) {
    Code code;
    if (!code_from_sequence(&model->sequence, choose_axis(model), &code, error)) {
        return false;
    }
    const uint32_t used_frame = code.frequencies > 0 ? code.fringes[0].first_frame : code.gray.first_frame;
    for (int camera = 0; camera < model->camera_count; camera++) {
        const Frame *frame = &model->frames[camera][used_frame];
        const Image *format = &frame->image;
        if (MIN(format->width, format->height) < MIN_FRAME_SIDE ||
            format->width * format->height > MAX_FRAME_PIXELS) {
            return FAIL(error, "%s is %ux%u; frames have at least %d pixels a side, and at most %d in all",
                        frame->name, format->width, format->height, MIN_FRAME_SIDE, MAX_FRAME_PIXELS);
        }
        for (uint32_t exposure = 0; exposure < reconstructor->exposure_count; exposure++) {
            decoder_create(decoder_of(reconstructor, camera, exposure), reconstructor->device, &code, format,
                           camera == 0 && exposure == 0);
        }
    }
    return true;
}

static void create_surface(Reconstructor *reconstructor) {
    const FrameView *view = &reconstructor->decoders[0].frames.view;
    const Optics optics = optics_from_lens(&reconstructor->rig.first, view->width, view->height);
    const uint32_t pitch = divide_up(view->width + 1, SURFACE_ALIGNMENT) * SURFACE_ALIGNMENT;
    Vec2 *rays = scratch_alloc(&reconstructor->memory, sizeof(Vec2) * pitch * (view->height + 1));
    trace_rays(reconstructor->device, &optics, pitch, view->height + 1, rays);

    Surface *surface = &reconstructor->surface;
    *surface = (Surface){
        .rays = rays,
        .width = (int32_t)view->width,
        .height = (int32_t)view->height,
        .pitch = (int32_t)pitch,
        .ideal_per_pixel = sqrtf(optics.ideal_per_pixel.x * optics.ideal_per_pixel.y),
    };
    const uint8_t nan_bytes = 0xFF;
    surface->inverse_depths = surface_map_create(&reconstructor->memory, surface, sizeof(float), nan_bytes);
    scan_filter_create(&reconstructor->filter, &reconstructor->memory, surface);
}

static bool create_geometry(Reconstructor *reconstructor, const Sequence *sequence, Error *error) {
    const Rig *rig = &reconstructor->rig;
    create_surface(reconstructor);
    if (rig->kind == RIG_STEREO) {
        return stereo_create(&reconstructor->stereo, &reconstructor->memory, rig, reconstructor->decoders,
                             error);
    }
    reconstructor->projector =
        optics_from_lens(&rig->second, sequence->projector_width, sequence->projector_height);
    return true;
}

Reconstructor *reconstructor_create(Device *device, const Capture *model, Error *error) {
    Reconstructor *reconstructor = calloc(1, sizeof *reconstructor);
    if (!reconstructor) {
        error_set(error, ERROR_FAILED, "out of memory");
        return NULL;
    }
    reconstructor->device = reconstructor->memory.device = device;
    reconstructor->rig = model->rig;
    reconstructor->camera_count = model->camera_count;
    reconstructor->exposure_count = capture_exposure_count(model);
    reconstructor->frames_per_exposure = model->sequence.frame_count;
    device_stage(device, "prepare");
    const bool created = create_decoders(reconstructor, model, error) &&
                         create_geometry(reconstructor, &model->sequence, error);
    device_stage(device, NULL);
    if (!created || !device_check(device, error)) {
        reconstructor_free(reconstructor);
        return NULL;
    }
    return reconstructor;
}

void reconstructor_free(Reconstructor *reconstructor) {
    if (!reconstructor) {
        return;
    }
    /* The pool hands memory on in the order of the compute stream alone. */
    device_await_stream(reconstructor->device, STREAM_TRANSFER);
    for (int camera = 0; camera < MAX_CAMERAS; camera++) {
        for (uint32_t exposure = 0; exposure < reconstructor->exposure_count; exposure++) {
            decoder_free(decoder_of(reconstructor, camera, exposure));
        }
    }
    scratch_release(&reconstructor->memory);
    free(reconstructor);
}

static bool camera_has_all_frames(const Reconstructor *reconstructor, int camera) {
    bool has_all = true;
    for (uint32_t exposure = 0; exposure < reconstructor->exposure_count; exposure++) {
        has_all &= frame_store_is_full(&reconstructor_decoder(reconstructor, camera, exposure)->frames);
    }
    return has_all;
}

static bool has_all_frames(const Reconstructor *reconstructor) {
    bool has_all = true;
    for (int camera = 0; camera < reconstructor->camera_count; camera++) {
        has_all &= camera_has_all_frames(reconstructor, camera);
    }
    return has_all;
}

/* The scan before may still be reading the first camera's maps. Once frames are on their way, the compute
 * stream waits for the last of them, so this must come earlier. */
static void clear_side(Reconstructor *reconstructor) {
    device_use_stream(reconstructor->device, STREAM_SIDE);
    device_await_stream(reconstructor->device, STREAM_COMPUTE);
    reconstructor->side_is_clear = true;
}

static void begin_upload(Reconstructor *reconstructor) {
    for (int camera = 0; camera < reconstructor->camera_count; camera++) {
        for (uint32_t exposure = 0; exposure < reconstructor->exposure_count; exposure++) {
            frame_store_clear(&decoder_of(reconstructor, camera, exposure)->frames);
        }
    }
    clear_side(reconstructor);
    /* It may also still be reading its frames. */
    device_use_stream(reconstructor->device, STREAM_TRANSFER);
    device_await_stream(reconstructor->device, STREAM_COMPUTE);
    device_stage(reconstructor->device, "upload");
    reconstructor->is_uploading = true;
}

/* `raw` stands for `pixels`, unless it is NULL. */
static void put(Reconstructor *reconstructor, int camera, uint32_t first, uint32_t count, const void *pixels,
                const RawFrame *raw) {
    Device *device = reconstructor->device;
    FrameStore *store =
        &decoder_of(reconstructor, camera, first / reconstructor->frames_per_exposure)->frames;
    first %= reconstructor->frames_per_exposure;
    if (!frame_store_uses(store, first, count) || !device_check(device, &(Error){0})) {
        return;
    }
    device_use_stream(device, STREAM_TRANSFER);
    if (!reconstructor->is_uploading) {
        begin_upload(reconstructor);
    }
    if (raw) {
        frame_store_put_raw(store, first, raw);
    } else {
        frame_store_put(store, first, count, pixels);
    }
    /* A camera's decoding waits for its own frames only, and so overlaps the other's upload. */
    if (camera_has_all_frames(reconstructor, camera)) {
        device_use_stream(device, camera_stream(reconstructor, camera));
        device_await_stream(device, STREAM_TRANSFER);
    }
    if (has_all_frames(reconstructor)) {
        device_use_stream(device, STREAM_TRANSFER);
        device_stage(device, NULL);
        reconstructor->is_uploading = false;
    }
    device_use_stream(device, STREAM_COMPUTE);
}

void reconstructor_put_frames(Reconstructor *reconstructor, int camera, uint32_t first, uint32_t count,
                              const void *pixels) {
    put(reconstructor, camera, first, count, pixels, NULL);
}

void reconstructor_put_from(Reconstructor *reconstructor, const Capture *capture, int camera,
                            uint32_t frame) {
    const Frame *from = &capture->frames[camera][frame];
    put(reconstructor, camera, frame, 1, from->image.pixels, from->raw.data ? &from->raw : NULL);
}

void reconstructor_put_frame(Reconstructor *reconstructor, int camera, uint32_t frame, const void *pixels) {
    reconstructor_put_frames(reconstructor, camera, frame, 1, pixels);
}

void reconstructor_put_capture(Reconstructor *reconstructor, const Capture *capture) {
    for (int camera = 0; camera < capture->camera_count; camera++) {
        for (uint32_t frame = 0; frame < capture_frame_count(capture); frame++) {
            reconstructor_put_from(reconstructor, capture, camera, frame);
        }
    }
}

static bool create_cloud(const Reconstructor *reconstructor, Cloud *cloud, Error *error) {
    const FrameView *view = &reconstructor->decoders[0].frames.view;
    if (!cloud_create(cloud, reconstructor->device, view->pixels, error) ||
        !cloud_add_column(cloud, &NORMAL_COLUMN, error) || !cloud_add_column(cloud, &COLOR_COLUMN, error) ||
        !cloud_add_column(cloud, &SIGMA_COLUMN, error) || !cloud_add_column(cloud, &REASON_COLUMN, error)) {
        return false;
    }
    cloud->width = view->width;
    cloud->height = view->height;
    return true;
}

static void begin_decoding(Reconstructor *reconstructor, int camera, float min_contrast) {
    device_use_stream(reconstructor->device, camera_stream(reconstructor, camera));
    device_stage(reconstructor->device, camera == 0 ? "decode" : "decode_second");
    decoder_survey(&reconstructor->decoders[camera], min_contrast);
}

static void add_later_exposures(Reconstructor *reconstructor, int camera, float min_contrast) {
    const uint32_t count = reconstructor->exposure_count - 1;
    for (uint32_t i = 0; i < count; i++) {
        decoder_run(&reconstructor->later_exposures[camera][i], min_contrast);
    }
    if (count > 0) {
        decoder_merge(&reconstructor->decoders[camera], reconstructor->later_exposures[camera], count);
    }
}

static void decode(Reconstructor *reconstructor, const ScanSettings *settings) {
    const float min_contrast = 0.01f * settings->min_contrast_percent;
    Device *device = reconstructor->device;
    if (!reconstructor->side_is_clear) {
        clear_side(reconstructor);
    }
    /* A survey takes long and leaves a GPU nearly idle, so there both are queued before anything else. */
    const bool surveys_first = device_is_cuda(device);
    for (int camera = 0; surveys_first && camera < reconstructor->camera_count; camera++) {
        begin_decoding(reconstructor, camera, min_contrast);
    }
    for (int camera = 0; camera < reconstructor->camera_count; camera++) {
        const Stream stream = camera_stream(reconstructor, camera);
        if (!surveys_first) {
            begin_decoding(reconstructor, camera, min_contrast);
        }
        device_use_stream(device, stream);
        decoder_finish(&reconstructor->decoders[camera], min_contrast);
        add_later_exposures(reconstructor, camera, min_contrast);
        if (reconstructor->rig.kind == RIG_STEREO) {
            stereo_index(&reconstructor->stereo, camera);
        }
        if (stream == STREAM_SIDE) {
            device_stage(device, NULL);
        }
    }
    device_await_stream(device, STREAM_SIDE);
    reconstructor->side_is_clear = false;
}

static void match(const Reconstructor *reconstructor, const ScanSettings *settings) {
    const DepthLimits limits = {settings->max_sigma_mm, settings->min_depth_mm, settings->max_depth_mm};
    device_stage(reconstructor->device, "match");
    if (reconstructor->rig.kind == RIG_STEREO) {
        stereo_match(&reconstructor->stereo, &reconstructor->surface, limits);
    } else {
        mono_triangulate(&reconstructor->decoders[0], &reconstructor->projector,
                         reconstructor->rig.second_from_first, &reconstructor->surface, limits);
    }
}

static void filter(Reconstructor *reconstructor, const ScanSettings *settings, Cloud *cloud) {
    const Decoder *first = &reconstructor->decoders[0];
    device_stage(reconstructor->device, "filter");
    scan_filter_run(&reconstructor->filter, &reconstructor->surface, first->brightness, settings, cloud);
    frame_store_paint(&first->frames, &first->response->full_scale, cloud_column(cloud, &COLOR_COLUMN));
    device_stage(reconstructor->device, NULL);
}

bool reconstructor_run(Reconstructor *reconstructor, const ScanSettings *settings, Cloud *cloud,
                       Error *error) {
    bool done = create_cloud(reconstructor, cloud, error) &&
                (has_all_frames(reconstructor) || FAIL(error, "the scan lacks some of its frames"));
    if (done) {
        reconstructor->surface.sigmas = cloud_column(cloud, &SIGMA_COLUMN);
        decode(reconstructor, settings);
        match(reconstructor, settings);
        filter(reconstructor, settings, cloud);
        done = device_check(reconstructor->device, error);
    }
    if (!done) {
        cloud_free(cloud);
    }
    return done;
}
