/* Clouds from frames that the caller's own cameras took. */
#include "app/sdk/scan_options.h"
#include "app/sdk/values.h"

typedef struct {
    char text[sizeof "frame 4294967295 of camera -2147483648"];
} FrameName;

struct NoniusReconstructor {
    NoniusContext *context;
    Capture capture; /* Its pixels are pinned, and kept from scan to scan. */
    Rig stated_rig;
    Path calibration;
    FrameName names[MAX_CAMERAS][MAX_FRAMES];
    bool is_set[MAX_CAMERAS][MAX_FRAMES];
    bool is_spent;                /* The next frame begins a new scan. */
    Reconstructor *reconstructor; /* NULL until the frames' format is known. */
};

static void empty_reconstructor(void *untyped) {
    NoniusReconstructor *handle = untyped;
    reconstructor_free(handle->reconstructor);
    for (int camera = 0; camera < MAX_CAMERAS; camera++) {
        for (int frame = 0; frame < MAX_FRAMES; frame++) {
            device_free(handle->context->device, handle->capture.frames[camera][frame].image.pixels);
        }
    }
}

void nonius_reconstructor_destroy(NoniusReconstructor *reconstructor) {
    if (reconstructor) {
        context_destroy_handle(reconstructor->context, empty_reconstructor, reconstructor);
    }
}

typedef struct {
    const char *capture, *calibration;
    NoniusReconstructor **handle;
} Creation;

static bool create(const Call *call) {
    const Creation *creation = call->arguments;
    Capture capture;
    Path calibration;
    if (!capture_read_without_frames(creation->capture, creation->calibration, &capture, &calibration,
                                     call->error)) {
        return false;
    }
    NoniusReconstructor *handle = context_create_handle(call, sizeof *handle);
    if (!handle) {
        return false;
    }
    *handle = (NoniusReconstructor){call->context, capture, capture.rig, .calibration = calibration};
    for (int camera = 0; camera < capture.camera_count; camera++) {
        for (uint32_t frame = 0; frame < capture_frame_count(&capture); frame++) {
            FrameName *name = &handle->names[camera][frame];
            snprintf(name->text, sizeof name->text, "frame %u of camera %d", frame, camera);
            handle->capture.frames[camera][frame].name = name->text;
        }
    }
    *creation->handle = handle;
    return true;
}

NoniusStatus nonius_reconstructor_create(NoniusContext *context, const char *capture, const char *calibration,
                                         NoniusReconstructor **reconstructor) {
    REQUIRE(reconstructor);
    *reconstructor = NULL;
    REQUIRE(context);
    REQUIRE(capture);
    return context_call(context, CALL_QUIET, create, &(Creation){capture, calibration, reconstructor});
}

NoniusStatus nonius_reconstructor_get_info(const NoniusReconstructor *reconstructor,
                                           NoniusReconstructorInfo *info) {
    REQUIRE(reconstructor);
    REQUIRE(info);
    const NoniusReconstructorInfo own = {.camera_count = (uint32_t)reconstructor->capture.camera_count,
                                         .frame_count = capture_frame_count(&reconstructor->capture)};
    Error error;
    return STRUCT_GIVE(NoniusReconstructorInfo, &own, info, &error) ? NONIUS_OK : status_of(&error);
}

static bool is_skipped(const Capture *capture, uint32_t frame) {
    return sequence_group_of(&capture->sequence, frame % capture->sequence.frame_count)->type == GROUP_SKIP;
}

static bool have_one_format(const Image *a, const Image *b) {
    return a->width == b->width && a->height == b->height && a->channels == b->channels && a->type == b->type;
}

typedef struct {
    NoniusReconstructor *handle;
    uint32_t camera, frame;
    const NoniusImage *image;
} Delivery;

static bool make_room(const Call *call, NoniusReconstructor *handle, Image *slot, const Image *format) {
    Device *device = call->context->device;
    void *pixels = device_alloc_pinned(device, image_bytes(format));
    if (!device_check(device, call->error)) {
        return false;
    }
    reconstructor_free(handle->reconstructor);
    handle->reconstructor = NULL;
    device_free(device, slot->pixels);
    *slot = *format;
    slot->pixels = pixels;
    return true;
}

static bool set_frame(const Call *call) {
    const Delivery *delivery = call->arguments;
    NoniusReconstructor *handle = delivery->handle;
    Capture *capture = &handle->capture;
    if (delivery->camera >= (uint32_t)capture->camera_count ||
        delivery->frame >= capture_frame_count(capture)) {
        return FAIL_USAGE(call->error, "there is no frame %u of camera %u: the last is frame %u of camera %d",
                          delivery->frame, delivery->camera, capture_frame_count(capture) - 1,
                          capture->camera_count - 1);
    }
    ImageView view;
    if (!image_take(delivery->image, &view, call->error)) {
        return false;
    }
    if (!is_skipped(capture, delivery->frame)) {
        Image *slot = &capture->frames[delivery->camera][delivery->frame].image;
        if (!have_one_format(slot, &view.format) && !make_room(call, handle, slot, &view.format)) {
            return false;
        }
        image_view_copy(&view, slot->pixels);
    }
    if (handle->is_spent) {
        memset(handle->is_set, 0, sizeof handle->is_set);
        handle->is_spent = false;
    }
    handle->is_set[delivery->camera][delivery->frame] = true;
    return true;
}

NoniusStatus nonius_reconstructor_set_frame(NoniusReconstructor *reconstructor, uint32_t camera,
                                            uint32_t frame, const NoniusImage *image) {
    REQUIRE(reconstructor);
    REQUIRE(image);
    Delivery delivery = {reconstructor, camera, frame, image};
    return context_call(reconstructor->context, CALL_QUIET, set_frame, &delivery);
}

static bool check_frames(const NoniusReconstructor *handle, int camera, Error *error) {
    const Capture *capture = &handle->capture;
    const Frame *first = NULL;
    for (uint32_t i = 0; i < capture_frame_count(capture); i++) {
        const Frame *frame = &capture->frames[camera][i];
        if (is_skipped(capture, i)) {
            continue;
        }
        if (!handle->is_set[camera][i]) {
            return FAIL_USAGE(error, "%s has not been set for this scan", frame->name);
        }
        first = first ? first : frame;
        if (!have_one_format(&frame->image, &first->image)) {
            return FAIL_USAGE(error, "%s is %ux%u and %s is %ux%u; they must have one size and pixel format",
                              frame->name, frame->image.width, frame->image.height, first->name,
                              first->image.width, first->image.height);
        }
    }
    return first || FAIL(error, "the sequence skips every frame");
}

static bool prepare(const Call *call, NoniusReconstructor *handle) {
    Capture *capture = &handle->capture;
    for (int camera = 0; camera < capture->camera_count; camera++) {
        if (!check_frames(handle, camera, call->error)) {
            return false;
        }
    }
    handle->is_spent = true;
    if (!handle->reconstructor) {
        capture->rig = handle->stated_rig;
        if (capture_check_sizes(capture, handle->calibration.text, &call->report->warnings, call->error)) {
            handle->reconstructor = reconstructor_create(call->context->device, capture, call->error);
        }
    }
    return handle->reconstructor != NULL;
}

typedef struct {
    NoniusReconstructor *handle;
    const char *const *options;
    NoniusCloud **cloud;
} Reconstruction;

static bool reconstruct(const Call *call) {
    const Reconstruction *reconstruction = call->arguments;
    NoniusReconstructor *handle = reconstruction->handle;
    ScanOptions options;
    if (!scan_options_parse(reconstruction->options, &options, call->error) || !prepare(call, handle)) {
        return false;
    }
    Cloud cloud = {0};
    Diagnosis diagnosis;
    if (!reconstruct_and_diagnose(handle->reconstructor, &handle->capture, &options.scan, &cloud, &diagnosis,
                                  &call->report->warnings, call->error)) {
        cloud_free(&cloud);
        reconstructor_free(handle->reconstructor); /* It may have been stopped halfway. */
        handle->reconstructor = NULL;
        return false;
    }
    return scan_hand_over(call, &options, &diagnosis, &cloud, reconstruction->cloud);
}

NoniusStatus nonius_reconstruct(NoniusReconstructor *reconstructor, const char *const *options,
                                NoniusCloud **cloud) {
    REQUIRE(cloud);
    *cloud = NULL;
    REQUIRE(reconstructor);
    Reconstruction reconstruction = {reconstructor, options, cloud};
    return context_call(reconstructor->context, CALL_REPORTS_AND_CANCELS, reconstruct, &reconstruction);
}
