#include "scanner/camera/genicam.h"

#include "base/platform.h"
#include "base/portable.h"

/* A caller that polls must not keep the camera's control channel busy. */
static const double SILENCE_BEFORE_ASKING_MS = 250;

static uint64_t frames_between(uint64_t earlier, uint64_t later) {
    if (later >= earlier) {
        return later - earlier;
    }
    /* GigE Vision 1 counts from 1 to 65535. Any other step back is reported as a gap. */
    return earlier <= UINT16_MAX ? UINT16_MAX - earlier + MAX(later, 1) : 2;
}

uint64_t frame_counter_next(FrameCounter *counter, const uint64_t *number) {
    uint64_t id = counter->next_id;
    if (number) {
        id = counter->has_number ? counter->id + frames_between(counter->number, *number) : id;
        *counter = (FrameCounter){.has_number = true, .number = *number, .id = id};
    }
    counter->next_id = id + 1;
    return id;
}

CameraResult genicam_result(GenicamCamera *camera, bool succeeded, Error *error) {
    if (succeeded && !camera->is_gone) {
        return CAMERA_OK;
    }
    camera->is_gone = camera->is_gone || !camera->responds(camera);
    if (!camera->is_gone) {
        return CAMERA_FAILED;
    }
    error_set(error, ERROR_FAILED, "the camera no longer answers; check its cable and its power");
    return CAMERA_UNPLUGGED;
}

CameraResult genicam_silence(GenicamCamera *camera, Error *error) {
    if (!camera->is_gone && platform_clock_ms() - camera->heard_ms < SILENCE_BEFORE_ASKING_MS) {
        return CAMERA_TIMED_OUT;
    }
    const bool is_gone = genicam_result(camera, false, error) == CAMERA_UNPLUGGED;
    camera->heard_ms = platform_clock_ms();
    return is_gone ? CAMERA_UNPLUGGED : CAMERA_TIMED_OUT;
}

CameraResult genicam_configure(Camera *base, const CameraSettings *settings, Error *error) {
    GenicamCamera *camera = (GenicamCamera *)base;
    /* A program that crashed may have left it running, with its size and format locked. */
    genicam_stop(camera);
    return genicam_result(camera, genicam_apply_settings(camera, settings, error), error);
}

CameraResult genicam_set_exposure(Camera *base, double exposure_us, Error *error) {
    GenicamCamera *camera = (GenicamCamera *)base;
    return genicam_result(camera, genicam_apply_exposure(camera, exposure_us, error), error);
}

CameraResult genicam_trigger(Camera *base, Error *error) {
    GenicamCamera *camera = (GenicamCamera *)base;
    return genicam_result(camera, feature_execute(camera->features, "TriggerSoftware", error), error);
}

static bool lock_stream_settings(Features *features, bool locked, Error *error) {
    return !feature_exists(features, "TLParamsLocked") ||
           feature_set(features, "TLParamsLocked", locked, error);
}

bool genicam_start(GenicamCamera *camera, Error *error) {
    camera->counter = (FrameCounter){0};
    camera->heard_ms = platform_clock_ms();
    return lock_stream_settings(camera->features, true, error) &&
           feature_execute(camera->features, "AcquisitionStart", error);
}

void genicam_stop(GenicamCamera *camera) {
    Error ignored;
    feature_execute(camera->features, "AcquisitionStop", &ignored);
    lock_stream_settings(camera->features, false, &ignored);
}

bool genicam_payload_bytes(GenicamCamera *camera, size_t *bytes, Error *error) {
    /* Room for three channels, padding and the camera's own additions. */
    const double limit = 4.0 * (double)camera_frame_bytes(&camera->camera) + (16 << 20);
    double payload = 0;
    if (!feature_get(camera->features, "PayloadSize", &payload, error)) {
        return false;
    }
    if (!(payload >= 1 && payload <= limit)) {
        return FAIL(error, "the camera says that a frame has %.0f bytes", payload);
    }
    *bytes = (size_t)payload;
    return true;
}

bool genicam_deliver(GenicamCamera *camera, const Delivery *delivery, CameraFrame *frame, Error *error) {
    const CameraRegion *region = &camera->camera.mode.region;
    const bool is_whole = !delivery->incomplete;
    camera->heard_ms = platform_clock_ms();
    frame->buffer = delivery->buffer;
    frame->buffer->state = BUFFER_LENT;
    frame->id =
        frame_counter_next(&camera->counter, is_whole && delivery->has_number ? &delivery->number : NULL);
    frame->timestamp_ns = is_whole ? delivery->timestamp_ns : 0;
    if (is_whole && delivery->width && delivery->height &&
        (delivery->width != region->width || delivery->height != region->height)) {
        return FAIL(error, "a frame is %zux%zu, but the camera was set to %ux%u", delivery->width,
                    delivery->height, region->width, region->height);
    }
    frame->raw = (RawFrame){camera->format,    region->width,  region->height,
                            delivery->padding, delivery->data, delivery->size};
    frame->incomplete = !is_whole || !raw_frame_is_whole(&frame->raw);
    return true;
}
