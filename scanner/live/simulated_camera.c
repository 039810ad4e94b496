/* The simulated cameras, and their faults. */
#include "scanner/live/simulated_state.h"

static const double MIN_EXPOSURE_US = 10.0;
static const double MAX_EXPOSURE_US = 1e6;

static CameraResult check_cable(const SimulatedCamera *camera, Error *error) {
    return !camera->is_unplugged || FAIL(error, "it is not connected") ? CAMERA_OK : CAMERA_UNPLUGGED;
}

static CameraResult set_exposure(Camera *camera, double exposure_us, Error *error) {
    camera->mode.exposure_us = CLAMP(round(exposure_us), MIN_EXPOSURE_US, MAX_EXPOSURE_US);
    return check_cable((SimulatedCamera *)camera, error);
}

static CameraResult configure(Camera *camera, const CameraSettings *settings, Error *error) {
    const Image *sensor = &((SimulatedCamera *)camera)->simulated->sensor;
    const CameraRegion region =
        settings->region.width ? settings->region : (CameraRegion){0, 0, sensor->width, sensor->height};
    PixelFormat format;
    if (!pixel_format_parse(settings->pixel_format ? settings->pixel_format : "Mono8", &format, error)) {
        return CAMERA_FAILED;
    }
    if (format.channels != 1) {
        error_set(error, ERROR_FAILED, "it has the Mono and Bayer formats, but not %s",
                  settings->pixel_format);
        return CAMERA_FAILED;
    }
    if (region.x + region.width > sensor->width || region.y + region.height > sensor->height) {
        error_set(error, ERROR_FAILED, "the region leaves its sensor of %ux%u", sensor->width,
                  sensor->height);
        return CAMERA_FAILED;
    }
    ((SimulatedCamera *)camera)->format = format;
    camera->mode = (CameraMode){
        .region = region,
        .type = pixel_format_type(format),
        .bits = format.bits,
        .exposure_us = camera->mode.exposure_us,
        .gain_db = settings->gain_db,
        .min_exposure_us = MIN_EXPOSURE_US,
        .max_exposure_us = MAX_EXPOSURE_US,
        .trigger = settings->trigger,
    };
    return set_exposure(camera, settings->exposure_us > 0 ? settings->exposure_us : camera->mode.exposure_us,
                        error);
}

static RawFrame raw_layout(const SimulatedCamera *camera) {
    const CameraRegion *region = &camera->camera.mode.region;
    RawFrame raw = {.format = camera->format, .width = region->width, .height = region->height};
    raw.size = raw_frame_bytes(&raw);
    return raw;
}

static CameraResult start(Camera *base, Error *error) {
    SimulatedCamera *camera = (SimulatedCamera *)base;
    camera->queued = camera->triggers = 0;
    return frame_buffers_fit(base->buffers, raw_layout(camera).size, error) ? check_cable(camera, error)
                                                                            : CAMERA_FAILED;
}

/* There is nothing to release. */
static void rest(Camera *camera) {
    (void)camera;
}

static void enqueue(SimulatedCamera *camera, Pending pending) {
    camera->newest = pending;
    if (camera->queued < MAX_QUEUED_FRAMES) {
        camera->queue[camera->queued++] = pending;
    }
}

static Fault take_fault(SimulatedCamera *camera) {
    Fault *set = &camera->simulated->fault;
    const Fault fault = *set;
    if (camera->triggers++ != fault.frame || camera->index != fault.camera) {
        return (Fault){.kind = FAULT_NONE};
    }
    set->kind = fault.recurs ? fault.kind : FAULT_NONE;
    return fault;
}

static Pending begin_exposure(SimulatedCamera *camera) {
    const SimulatedScanner *simulated = camera->simulated;
    const bool is_stored = simulated->projector.type->play != NULL;
    const double early_ms = simulated->shown_ms + simulated->setup.latency_ms - simulated->now_ms;
    const double time_ms = simulated->now_ms + camera->step * 1e3 / simulated->projector.refresh_hz;
    return (Pending){
        .frame = {.id = camera->next_id, .timestamp_ns = 1 + (uint64_t)(time_ms * 1e6)},
        .step = is_stored ? camera->step++ : 0,
        .old_share = is_stored ? 0.0 : CLAMP(early_ms * 1e3 / camera->camera.mode.exposure_us, 0.0, 1.0),
    };
}

static CameraResult trigger(Camera *base, Error *error) {
    SimulatedCamera *camera = (SimulatedCamera *)base;
    const Fault fault = take_fault(camera);
    Pending pending = begin_exposure(camera);
    camera->next_id += fault.kind != FAULT_MISSED_TRIGGER;
    if (fault.kind == FAULT_UNPLUGGED) {
        camera->is_unplugged = true;
        camera->failed_opens_due = (uint32_t)fault.amount;
    }
    if (fault.kind == FAULT_MOTION && !simulated_move(camera->simulated, fault.amount, error)) {
        return CAMERA_FAILED;
    }
    pending.frame.incomplete = fault.kind == FAULT_INCOMPLETE;
    pending.old_share = fault.kind == FAULT_LATE ? fault.amount : pending.old_share;
    if (fault.kind != FAULT_LOST && fault.kind != FAULT_MISSED_TRIGGER) {
        enqueue(camera, fault.kind == FAULT_REPEATED ? camera->newest : pending);
    }
    for (uint32_t i = 0; fault.kind == FAULT_STRAY_TRIGGER && i < (uint32_t)fault.amount; i++) {
        pending.frame.id = camera->next_id++;
        enqueue(camera, pending);
    }
    return check_cable(camera, error);
}

/* Without a software trigger, frames come about only while somebody waits for one. */
static bool is_driven(const SimulatedCamera *camera) {
    const SimulatedScanner *simulated = camera->simulated;
    const CameraTrigger trigger = camera->camera.mode.trigger;
    return trigger == TRIGGER_FREE_RUNNING ||
           (trigger == TRIGGER_HARDWARE && camera->step < simulated->run_length);
}

static CameraResult grab(Camera *base, void *pixels, double timeout_ms, CameraFrame *frame, Error *error) {
    (void)pixels;
    SimulatedCamera *camera = (SimulatedCamera *)base;
    CameraResult result = check_cable(camera, error);
    while (result == CAMERA_OK && camera->queued == 0 && timeout_ms > 0 && is_driven(camera)) {
        result = trigger(base, error);
    }
    if (result != CAMERA_OK || camera->queued == 0) {
        return result != CAMERA_OK ? result : CAMERA_TIMED_OUT;
    }
    const Pending pending = camera->queue[0];
    memmove(camera->queue, camera->queue + 1, --camera->queued * sizeof pending);
    *frame = pending.frame;
    frame->buffer = frame_buffers_find(base->buffers, BUFFER_FREE);
    if (!frame->buffer) {
        error_set(error, ERROR_FAILED, "all of its buffers are lent");
        return CAMERA_FAILED;
    }
    frame->buffer->state = BUFFER_LENT;
    frame->raw = raw_layout(camera);
    frame->raw.data = frame->buffer->memory;
    return simulated_render(camera, &pending, frame->buffer->memory, error) ? CAMERA_OK : CAMERA_FAILED;
}

Camera *simulated_camera(SimulatedScanner *simulated, int index, Error *error) {
    static const CameraBackend BACKEND = {.prefix = "simulator",
                                          .lends_buffers = true,
                                          .close = rest,
                                          .configure = configure,
                                          .set_exposure = set_exposure,
                                          .start = start,
                                          .stop = rest,
                                          .trigger = trigger,
                                          .grab = grab};
    SimulatedCamera *camera = &simulated->cameras[index];
    if (camera->failed_opens_due > 0) {
        camera->failed_opens_due--;
        error_set(error, ERROR_FAILED, SIMULATED_CAMERA_PREFIX "%d: it is not connected", index + 1);
        return NULL;
    }
    *camera = (SimulatedCamera){.camera = {&BACKEND, .info.model = "Simulated camera"}, simulated, index};
    snprintf(camera->camera.info.name, CAMERA_TEXT_CAPACITY, SIMULATED_CAMERA_PREFIX "%d", index + 1);
    return &camera->camera;
}

void simulated_inject(SimulatedScanner *simulated, Fault fault) {
    simulated->fault = fault;
    simulated->cameras[fault.camera].triggers = 0;
}
