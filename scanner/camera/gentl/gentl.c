/* Cameras behind a GenTL producer. */
#include "base/file.h"
#include "base/portable.h"
#include "scanner/camera/backends.h"
#include "scanner/camera/genicam.h"
#include "scanner/camera/gentl/location.h"
#include "scanner/camera/gentl/system.h"

#include <stdlib.h>

typedef struct {
    GenicamCamera genicam;
    GentlDevice device;
    void *port;
    uint64_t ticks_per_second; /* 0 if it is not known. */

    void *stream;
    void *event;
    void **handles; /* The producer's, for our buffers in their order, or else for its own. */
    uint32_t handle_count;
    bool has_own_memory; /* It refused ours, so its frames are copied. */
    size_t buffer_bytes;
    bool is_acquiring;
} GentlCamera;

static bool read_port(void *context, uint64_t address, void *bytes, size_t size, Error *error) {
    const GentlCamera *camera = context;
    return camera->genicam.is_gone
               ? FAIL(error, "the camera is gone")
               : GENTL(camera->device.producer, error, GCReadPort, camera->port, address, bytes, &size);
}

static bool write_port(void *context, uint64_t address, const void *bytes, size_t size, Error *error) {
    const GentlCamera *camera = context;
    return camera->genicam.is_gone
               ? FAIL(error, "the camera is gone")
               : GENTL(camera->device.producer, error, GCWritePort, camera->port, address, bytes, &size);
}

static bool responds(GenicamCamera *camera) {
    double width;
    Error ignored;
    return feature_get(camera->features, "Width", &width, &ignored);
}

static bool fetch_description(GentlCamera *camera, Bytes *description, Error *error) {
    char url[PATH_LIMIT] = "";
    size_t size = sizeof url - 1;
    int32_t type = 0;
    Location location;
    if (!GENTL(camera->device.producer, error, GCGetPortURLInfo, camera->port, 0, GC_URL, &type, url,
               &size) ||
        !location_parse(url, &location, error)) {
        return false;
    }
    if (*location.file.text) {
        return file_read(location.file.text, MAX_DESCRIPTION_BYTES, description, error);
    }
    /* GigE Vision reads whole words only. */
    const size_t whole_words = (location.size + 3) / 4 * 4;
    *description = (Bytes){calloc(whole_words + 1, 1), location.size};
    if (!description->data) {
        return FAIL_MEMORY(error);
    }
    return read_port(camera, location.address, description->data, location.size, error) ||
           read_port(camera, location.address, description->data, whole_words, error);
}

static bool connect_features(GentlCamera *camera, Error *error) {
    const Producer *producer = camera->device.producer;
    Bytes description = {0};
    if (GENTL(producer, error, DevGetPort, camera->device.handle, &camera->port) &&
        fetch_description(camera, &description, error)) {
        const RegisterPort port = {read_port, write_port, camera};
        camera->genicam.features = features_parse(description.data, description.size, port, error);
    }
    free(description.data);
    camera->genicam.responds = responds;
    producer->DevGetInfo(camera->device.handle, GC_DEVICE_TIMESTAMP_FREQUENCY, &(int32_t){0},
                         &camera->ticks_per_second, &(size_t){sizeof camera->ticks_per_second});
    return camera->genicam.features;
}

static void close_camera(Camera *base) {
    GentlCamera *camera = (GentlCamera *)base;
    features_free(camera->genicam.features);
    gentl_close_device(&camera->device);
    free(camera);
}

static Camera *open_camera(const char *serial, Error *error) {
    GentlCamera *camera = calloc(1, sizeof *camera);
    if (!camera) {
        error_set(error, ERROR_FAILED, "out of memory");
        return NULL;
    }
    Camera *base = &camera->genicam.camera;
    if (!gentl_open_device(serial, &camera->device, base->info.model, error) ||
        !connect_features(camera, error)) {
        close_camera(base);
        return NULL;
    }
    return base;
}

static void revoke_buffers(GentlCamera *camera) {
    while (camera->handle_count > 0) {
        camera->device.producer->DSRevokeBuffer(camera->stream, camera->handles[--camera->handle_count], NULL,
                                                NULL);
    }
}

/* Accepts a stream that is half set up. */
static void stop(Camera *base) {
    GentlCamera *camera = (GentlCamera *)base;
    const Producer *producer = camera->device.producer;
    if (!camera->stream) {
        return;
    }
    genicam_stop(&camera->genicam);
    if (camera->is_acquiring && producer->DSStopAcquisition(camera->stream, GC_STOP_KILL) != GC_SUCCESS) {
        producer->DSStopAcquisition(camera->stream, 0);
    }
    producer->DSFlushQueue(camera->stream, GC_DISCARD_ALL);
    if (camera->event) {
        producer->GCUnregisterEvent(camera->stream, GC_EVENT_NEW_BUFFER);
    }
    revoke_buffers(camera);
    free((void *)camera->handles);
    camera->handles = NULL;
    frame_buffers_recall(base->buffers, BUFFER_QUEUED);
    producer->DSClose(camera->stream);
    camera->stream = camera->event = NULL;
    camera->is_acquiring = false;
}

static bool find_buffer_bytes(GentlCamera *camera, Error *error) {
    const Producer *producer = camera->device.producer;
    int32_t type = 0;
    uint8_t is_defined = 0;
    producer->DSGetInfo(camera->stream, GC_STREAM_DEFINES_PAYLOAD_SIZE, &type, &is_defined, &(size_t){1});
    return is_defined ? GENTL(producer, error, DSGetInfo, camera->stream, GC_STREAM_PAYLOAD_SIZE, &type,
                              &camera->buffer_bytes, &(size_t){sizeof camera->buffer_bytes})
                      : genicam_payload_bytes(&camera->genicam, &camera->buffer_bytes, error);
}

static bool announce_our_buffers(GentlCamera *camera) {
    const FrameBuffers *buffers = camera->genicam.camera.buffers;
    for (uint32_t i = 0; i < buffers->count; i++, camera->handle_count++) {
        if (camera->device.producer->DSAnnounceBuffer(camera->stream, buffers->items[i].memory,
                                                      camera->buffer_bytes, NULL,
                                                      &camera->handles[i]) != GC_SUCCESS) {
            revoke_buffers(camera);
            return false;
        }
    }
    return true;
}

/* A frame grabber may reach only memory of its own, or only so many buffers. */
static bool announce_buffers(GentlCamera *camera, Error *error) {
    const Producer *producer = camera->device.producer;
    FrameBuffers *buffers = camera->genicam.camera.buffers;
    if (!frame_buffers_fit(buffers, MAX(camera->buffer_bytes, 1), error)) {
        return false;
    }
    camera->handles = (void **)calloc(buffers->count, sizeof *camera->handles);
    if (!camera->handles) {
        return FAIL_MEMORY(error);
    }
    camera->has_own_memory = !announce_our_buffers(camera);
    bool ready = true;
    for (int i = 0; camera->has_own_memory && ready && i < STREAM_BUFFERS; i++) {
        ready = GENTL(producer, error, DSAllocAndAnnounceBuffer, camera->stream, camera->buffer_bytes, NULL,
                      &camera->handles[i]);
        camera->handle_count += ready;
    }
    for (int i = 0; camera->has_own_memory && ready && i < STREAM_BUFFERS; i++) {
        ready = GENTL(producer, error, DSQueueBuffer, camera->stream, camera->handles[i]);
    }
    return ready;
}

static bool queue_free_buffers(GentlCamera *camera, Error *error) {
    const FrameBuffers *buffers = camera->genicam.camera.buffers;
    for (uint32_t i = 0; !camera->has_own_memory && i < buffers->count; i++) {
        if (buffers->items[i].state == BUFFER_FREE) {
            if (!GENTL(camera->device.producer, error, DSQueueBuffer, camera->stream, camera->handles[i])) {
                return false;
            }
            buffers->items[i].state = BUFFER_QUEUED;
        }
    }
    return true;
}

static CameraResult refill(Camera *base, Error *error) {
    GentlCamera *camera = (GentlCamera *)base;
    return genicam_result(&camera->genicam, queue_free_buffers(camera, error), error);
}

static bool open_stream(GentlCamera *camera, Error *error) {
    const Producer *producer = camera->device.producer;
    char id[1024] = "";
    const bool ready =
        GENTL(producer, error, DevGetDataStreamID, camera->device.handle, 0, id, &(size_t){sizeof id - 1}) &&
        GENTL(producer, error, DevOpenDataStream, camera->device.handle, id, &camera->stream) &&
        find_buffer_bytes(camera, error) && announce_buffers(camera, error) &&
        queue_free_buffers(camera, error);
    camera->is_acquiring =
        ready &&
        GENTL(producer, error, GCRegisterEvent, camera->stream, GC_EVENT_NEW_BUFFER, &camera->event) &&
        GENTL(producer, error, DSStartAcquisition, camera->stream, 0, UINT64_MAX);
    return camera->is_acquiring;
}

static CameraResult start(Camera *base, Error *error) {
    GentlCamera *camera = (GentlCamera *)base;
    const bool started = open_stream(camera, error) && genicam_start(&camera->genicam, error);
    const CameraResult result = genicam_result(&camera->genicam, started, error);
    if (result != CAMERA_OK) {
        stop(base);
    }
    return result;
}

/* Producers leave out many of these facts. */
static bool ask(const GentlCamera *camera, void *buffer, int32_t what, void *value, size_t size) {
    return camera->device.producer->DSGetBufferInfo(camera->stream, buffer, what, &(int32_t){0}, value,
                                                    &size) == GC_SUCCESS;
}

static size_t ask_size(const GentlCamera *camera, void *buffer, int32_t what) {
    size_t size = 0;
    return ask(camera, buffer, what, &size, sizeof size) ? size : 0;
}

static uint64_t ask_timestamp_ns(const GentlCamera *camera, void *buffer) {
    uint64_t time = 0;
    if (ask(camera, buffer, GC_BUFFER_TIMESTAMP_NS, &time, sizeof time)) {
        return time;
    }
    const uint64_t rate = camera->ticks_per_second;
    if (rate == 0 || !ask(camera, buffer, GC_BUFFER_TIMESTAMP, &time, sizeof time)) {
        return 0;
    }
    return time / rate * 1000000000 + (uint64_t)((double)(time % rate) * 1e9 / (double)rate);
}

static Delivery describe(const GentlCamera *camera, void *buffer) {
    Delivery delivery = {.width = ask_size(camera, buffer, GC_BUFFER_WIDTH),
                         .height = ask_size(camera, buffer, GC_BUFFER_HEIGHT),
                         .padding = (uint32_t)ask_size(camera, buffer, GC_BUFFER_X_PADDING),
                         .timestamp_ns = ask_timestamp_ns(camera, buffer)};
    delivery.has_number = ask(camera, buffer, GC_BUFFER_FRAME_ID, &delivery.number, sizeof delivery.number);
    const uint8_t *memory = NULL;
    uint8_t incomplete = 0;
    ask(camera, buffer, GC_BUFFER_BASE, &memory, sizeof memory);
    ask(camera, buffer, GC_BUFFER_IS_INCOMPLETE, &incomplete, sizeof incomplete);
    const size_t offset = ask_size(camera, buffer, GC_BUFFER_IMAGE_OFFSET);
    const size_t filled = ask_size(camera, buffer, GC_BUFFER_SIZE_FILLED);
    const size_t end = filled ? MIN(filled, camera->buffer_bytes) : camera->buffer_bytes;
    delivery.incomplete = incomplete || !memory || offset > end;
    if (!delivery.incomplete) {
        delivery.data = memory + offset;
        delivery.size = end - offset;
    }
    return delivery;
}

/* Gives the delivery one of our buffers, with the frame in it. */
static bool claim_buffer(GentlCamera *camera, void *handle, Delivery *delivery, Error *error) {
    const FrameBuffers *buffers = camera->genicam.camera.buffers;
    for (uint32_t i = 0; i < camera->handle_count; i++) {
        if (camera->handles[i] == handle) {
            delivery->buffer =
                camera->has_own_memory ? frame_buffers_find(buffers, BUFFER_FREE) : &buffers->items[i];
        }
    }
    if (!delivery->buffer || delivery->buffer->state == BUFFER_LENT) {
        return FAIL(error, "the producer has filled a buffer that it was not given");
    }
    const bool is_in_place = (uintptr_t)delivery->data - (uintptr_t)delivery->buffer->memory < buffers->bytes;
    if (delivery->data && !is_in_place) {
        delivery->data = memcpy(delivery->buffer->memory, delivery->data, delivery->size);
    }
    return !camera->has_own_memory ||
           GENTL(camera->device.producer, error, DSQueueBuffer, camera->stream, handle);
}

static CameraResult grab(Camera *base, void *pixels, double timeout_ms, CameraFrame *frame, Error *error) {
    (void)pixels;
    GentlCamera *camera = (GentlCamera *)base;
    const Producer *producer = camera->device.producer;
    struct {
        void *buffer, *user;
    } filled = {0};
    const int32_t status =
        producer->EventGetData(camera->event, &filled, &(size_t){sizeof filled}, (uint64_t)ceil(timeout_ms));
    if (status == GC_TIMEOUT) {
        return genicam_silence(&camera->genicam, error);
    }
    bool grabbed = producer_check(producer, status, "EventGetData", error);
    if (grabbed) {
        Delivery delivery = describe(camera, filled.buffer);
        grabbed = claim_buffer(camera, filled.buffer, &delivery, error) &&
                  genicam_deliver(&camera->genicam, &delivery, frame, error);
    }
    return genicam_result(&camera->genicam, grabbed, error);
}

const CameraBackend gentl_backend = {
    .prefix = "gentl",
    .broadcasts = true,
    .lends_buffers = true,
    .list = gentl_list,
    .open = open_camera,
    .close = close_camera,
    .configure = genicam_configure,
    .set_exposure = genicam_set_exposure,
    .start = start,
    .stop = stop,
    .trigger = genicam_trigger,
    .grab = grab,
    .refill = refill,
};
