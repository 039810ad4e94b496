#include "scanner/camera/camera.h"

#include "base/platform.h"
#include "base/words.h"
#include "scanner/camera/backends.h"
#include "scanner/camera/unpack.h"

#include <math.h>
#include <string.h>

static const CameraBackend *const BACKENDS[] = {&gentl_backend, &aravis_backend, &video_backend,
                                                &folder_backend, NULL};

static const double LONGEST_WAIT_MS = 1e9; /* Every back end can count this far. */

void camera_list(bool may_broadcast, CameraList *list, Warnings *warnings) {
    list->count = 0;
    for (const CameraBackend *const *backend = BACKENDS; *backend; backend++) {
        Error error;
        if ((*backend)->list && (may_broadcast || !(*backend)->broadcasts) &&
            !(*backend)->list(list, &error)) {
            warnings_add(warnings, "%s: %s", (*backend)->prefix, error.message);
        }
    }
}

void camera_list_add(CameraList *list, const char *prefix, const char *id, const char *model) {
    CameraInfo info;
    snprintf(info.name, sizeof info.name, "%s:%s", prefix, id);
    snprintf(info.model, sizeof info.model, "%s", model);
    for (int i = 0; i < list->count; i++) {
        if (strcmp(list->items[i].name, info.name) == 0) {
            return;
        }
    }
    if (list->count < MAX_LISTED_CAMERAS) {
        list->items[list->count++] = info;
    }
}

static const CameraBackend *find_backend(const char *name, const char *colon) {
    char prefix[16];
    snprintf(prefix, sizeof prefix, "%.*s", (int)(colon - name), name);
    const CameraBackend *const *backend = BACKENDS;
    while (*backend && !word_is(prefix, (*backend)->prefix)) {
        backend++;
    }
    return *backend;
}

Camera *camera_open(const char *name, Error *error) {
    const char *colon = strchr(name, ':');
    const CameraBackend *backend = colon && colon[1] ? find_backend(name, colon) : NULL;
    if (!backend) {
        error_set(error, ERROR_USAGE,
                  "\"%s\" names no camera; give gentl:SERIAL, aravis:SERIAL, video:NAME or folder:PATH",
                  name);
        return NULL;
    }
    Camera *camera = backend->open(colon + 1, error);
    if (!camera) {
        error_prefix(error, "%s", name);
        return NULL;
    }
    camera->backend = backend;
    snprintf(camera->info.name, sizeof camera->info.name, "%s", name);
    return camera;
}

void camera_close(Camera *camera) {
    if (camera) {
        camera_stop(camera);
        frame_buffers_free(&camera->own_buffers);
        camera->backend->close(camera);
    }
}

static CameraResult named(const Camera *camera, CameraResult result, Error *error) {
    if (result != CAMERA_OK) {
        error_prefix(error, "%s", camera->info.name);
    }
    return result;
}

static CameraResult refuse(const Camera *camera, const char *why, Error *error) {
    error_set(error, ERROR_USAGE, "%s", why);
    return named(camera, CAMERA_FAILED, error);
}

CameraResult camera_configure(Camera *camera, const CameraSettings *settings, Error *error) {
    if (!(settings->exposure_us >= 0) || !isfinite(settings->exposure_us + settings->gain_db)) {
        return refuse(camera, "the exposure and the gain must be numbers, and the exposure positive", error);
    }
    camera_stop(camera);
    const CameraResult result = camera->backend->configure(camera, settings, error);
    camera->is_configured = result == CAMERA_OK;
    return named(camera, result, error);
}

CameraResult camera_set_exposure(Camera *camera, double exposure_us, Error *error) {
    if (!(exposure_us > 0) || !isfinite(exposure_us)) {
        return refuse(camera, "the exposure must be a positive number", error);
    }
    return named(camera, camera->backend->set_exposure(camera, exposure_us, error), error);
}

void camera_use_buffers(Camera *camera, FrameBuffers *buffers) {
    camera->buffers = buffers;
}

CameraResult camera_start(Camera *camera, Error *error) {
    if (!camera->is_configured) {
        return refuse(camera, "it has not been configured", error);
    }
    camera->buffers = camera->buffers ? camera->buffers : &camera->own_buffers;
    const CameraResult result = camera->is_started ? CAMERA_OK : camera->backend->start(camera, error);
    camera->is_started = result == CAMERA_OK;
    return named(camera, result, error);
}

void camera_stop(Camera *camera) {
    if (camera->is_started) {
        camera->backend->stop(camera);
        camera->is_started = false;
    }
}

CameraResult camera_trigger(Camera *camera, Error *error) {
    if (!camera->is_started || camera->mode.trigger != TRIGGER_SOFTWARE) {
        return refuse(camera, "it is not waiting for a software trigger", error);
    }
    return named(camera, camera->backend->trigger(camera, error), error);
}

static CameraResult refill(Camera *camera, Error *error) {
    return camera->backend->refill ? camera->backend->refill(camera, error) : CAMERA_OK;
}

CameraResult camera_borrow(Camera *camera, void *pixels, double timeout_ms, CameraFrame *frame,
                           Error *error) {
    if (!camera->is_started) {
        return refuse(camera, "it has not been started", error);
    }
    *frame = (CameraFrame){0};
    timeout_ms = fmin(fmax(timeout_ms, 0), LONGEST_WAIT_MS);
    CameraResult result = refill(camera, error);
    result = result == CAMERA_OK ? camera->backend->grab(camera, pixels, timeout_ms, frame, error) : result;
    frame->arrival_ms = platform_clock_ms();
    if (result != CAMERA_OK || frame->incomplete) {
        camera_frame_release(frame);
    } else if (!frame->buffer) {
        const CameraMode *mode = &camera->mode;
        frame->raw = raw_frame_of_image(&(Image){mode->region.width, mode->region.height, .channels = 1,
                                                 .type = mode->type, .pixels = pixels});
    }
    if (result == CAMERA_TIMED_OUT) {
        error_set(error, ERROR_FAILED, "no frame came within %.0f ms%s", timeout_ms,
                  camera->mode.trigger == TRIGGER_HARDWARE ? "; check the trigger's cable and line" : "");
    }
    return named(camera, result, error);
}

void camera_frame_release(CameraFrame *frame) {
    if (frame->buffer) {
        frame->buffer->state = BUFFER_FREE;
    }
    frame->buffer = NULL;
    frame->raw = (RawFrame){0};
}

void camera_frame_unpack(CameraFrame *frame, void *pixels) {
    if (frame->buffer) {
        raw_frame_unpack(&frame->raw, pixels);
    }
    camera_frame_release(frame);
}

CameraResult camera_grab(Camera *camera, void *pixels, double timeout_ms, CameraFrame *frame, Error *error) {
    const CameraResult result = camera_borrow(camera, pixels, timeout_ms, frame, error);
    if (result != CAMERA_OK) {
        return result;
    }
    camera_frame_unpack(frame, pixels);
    return named(camera, refill(camera, error), error);
}

size_t camera_frame_bytes(const Camera *camera) {
    return (size_t)camera->mode.region.width * camera->mode.region.height * camera->mode.type;
}
