/* GigE Vision and USB3 Vision cameras. Aravis carries registers and frames; the features are our own
 * GenApi's. */
#include "base/platform.h"
#include "base/portable.h"
#include "scanner/camera/aravis/library.h"
#include "scanner/camera/backends.h"
#include "scanner/camera/genicam.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    GIGE_PRIVILEGE_REGISTER = 0xA00, /* Zero once the camera has no controller, as after a power cut. */
    GIGE_WORD_BYTES = 4,
    FRAME_RETENTION_US = 500000, /* How long a frame waits for lost packets. */
    DISCOVERY_REUSE_MS = 3000,   /* A discovery takes a second, and one serves all of a rig's cameras. */
};

typedef struct {
    GenicamCamera genicam;
    void *device;
    bool is_gige;
    void *stream;
    size_t payload_bytes;
} AravisCamera;

/* Guards loading, and Aravis's one list of devices. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Aravis aravis;
static double discovered_ms = -INFINITY;

static bool load(Error *error) {
    static bool is_loaded;
    void *library = is_loaded ? NULL : platform_load_library("libaravis-0.8.so.0");
    if (library) {
        is_loaded = true;
#define FIND(result, name, parameters) \
    is_loaded = is_loaded && (*(void **)&aravis.name = platform_find_symbol(library, #name));
        ARAVIS_FUNCTIONS(FIND)
#undef FIND
    }
    return is_loaded ||
           FAIL(error, "Aravis 0.8.26 or a later 0.8 is needed; install the package libaravis-0.8-0");
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

/* Takes over `failure`, and is true if there is none. */
static bool check(AravisCamera *camera, GlibError *failure, Error *error) {
    if (!failure) {
        return true;
    }
    /* Aravis has by now tried for seconds, and would again for each register. */
    if (failure->domain == aravis.arv_device_error_quark() &&
        (failure->code == ARAVIS_ERROR_TIMEOUT || failure->code == ARAVIS_ERROR_NOT_CONNECTED)) {
        camera->genicam.is_gone = true;
    }
    error_set(error, ERROR_FAILED, "%s", failure->message);
    aravis.g_error_free(failure);
    return false;
}

/* GigE Vision promises memory commands only for texts, so a word goes by the register commands. */
static bool read_port(void *context, uint64_t address, void *bytes, size_t size, Error *error) {
    AravisCamera *camera = context;
    GlibError *failure = NULL;
    if (camera->genicam.is_gone) {
        return FAIL(error, "the camera is gone");
    }
    if (camera->is_gige && size == GIGE_WORD_BYTES) {
        uint32_t word = 0;
        aravis.arv_device_read_register(camera->device, address, &word, &failure);
        memcpy(bytes, &(uint32_t){htonl(word)}, size);
    } else {
        aravis.arv_device_read_memory(camera->device, address, (uint32_t)size, bytes, &failure);
    }
    return check(camera, failure, error);
}

static bool write_port(void *context, uint64_t address, const void *bytes, size_t size, Error *error) {
    AravisCamera *camera = context;
    GlibError *failure = NULL;
    if (camera->genicam.is_gone) {
        return FAIL(error, "the camera is gone");
    }
    if (camera->is_gige && size == GIGE_WORD_BYTES) {
        uint32_t word;
        memcpy(&word, bytes, size);
        aravis.arv_device_write_register(camera->device, address, ntohl(word), &failure);
    } else {
        aravis.arv_device_write_memory(camera->device, address, (uint32_t)size, bytes, &failure);
    }
    return check(camera, failure, error);
}

static bool responds(GenicamCamera *genicam) {
    AravisCamera *camera = (AravisCamera *)genicam;
    uint32_t word = 0;
    Error ignored;
    return read_port(camera, camera->is_gige ? GIGE_PRIVILEGE_REGISTER : 0, &word, sizeof word, &ignored) &&
           (word != 0 || !camera->is_gige);
}

static void discover(void) {
    aravis.arv_update_device_list();
    discovered_ms = platform_clock_ms();
}

static bool list_cameras(CameraList *list, Error *error) {
    pthread_mutex_lock(&lock);
    const bool loaded = load(error);
    if (loaded) {
        discover();
    }
    for (unsigned i = 0; loaded && i < aravis.arv_get_n_devices(); i++) {
        char model[CAMERA_TEXT_CAPACITY];
        snprintf(model, sizeof model, "%s %s", or_empty(aravis.arv_get_device_vendor(i)),
                 or_empty(aravis.arv_get_device_model(i)));
        camera_list_add(list, "aravis", or_empty(aravis.arv_get_device_serial_nbr(i)), model);
    }
    pthread_mutex_unlock(&lock);
    return loaded;
}

static const char *find_listed(const char *serial) {
    for (unsigned i = 0; i < aravis.arv_get_n_devices(); i++) {
        if (strcmp(or_empty(aravis.arv_get_device_serial_nbr(i)), serial) == 0) {
            return aravis.arv_get_device_id(i);
        }
    }
    return NULL;
}

static const char *find_by_serial(const char *serial) {
    if (platform_clock_ms() - discovered_ms > DISCOVERY_REUSE_MS || !find_listed(serial)) {
        discover();
    }
    return find_listed(serial);
}

static bool open_device(AravisCamera *camera, const char *serial, Error *error) {
    const char *id = aravis.g_hostname_is_ip_address(serial) ? serial : find_by_serial(serial);
    if (!id) {
        return FAIL(error,
                    "no camera with this serial number was found; `nonius devices --cameras` lists them");
    }
    GlibError *failure = NULL;
    camera->device = aravis.arv_open_device(id, &failure);
    return check(camera, failure, error) && (camera->device || FAIL(error, "the camera does not answer"));
}

static bool connect_features(AravisCamera *camera, Error *error) {
    camera->is_gige = aravis.g_type_check_instance_is_a(camera->device, aravis.arv_gv_device_get_type());
    if (camera->is_gige && !aravis.arv_gv_device_is_controller(camera->device)) {
        return FAIL(error, "the camera is in use; close the program that has it");
    }
    char *model = camera->genicam.camera.info.model;
    const int length = snprintf(
        model, CAMERA_TEXT_CAPACITY, "%.100s ",
        or_empty(aravis.arv_device_get_string_feature_value(camera->device, "DeviceVendorName", NULL)));
    snprintf(model + length, (size_t)(CAMERA_TEXT_CAPACITY - length), "%s",
             or_empty(aravis.arv_device_get_string_feature_value(camera->device, "DeviceModelName", NULL)));
    size_t size = 0;
    const char *xml = or_empty(aravis.arv_device_get_genicam_xml(camera->device, &size));
    camera->genicam.responds = responds;
    camera->genicam.features =
        features_parse((const uint8_t *)xml, size, (RegisterPort){read_port, write_port, camera}, error);
    return camera->genicam.features;
}

static void close_camera(Camera *base) {
    AravisCamera *camera = (AravisCamera *)base;
    features_free(camera->genicam.features);
    if (camera->device) {
        aravis.g_object_unref(camera->device);
    }
    free(camera);
}

static Camera *open_camera(const char *serial, Error *error) {
    AravisCamera *camera = calloc(1, sizeof *camera);
    if (!camera) {
        error_set(error, ERROR_FAILED, "out of memory");
        return NULL;
    }
    pthread_mutex_lock(&lock);
    const bool opened = load(error) && open_device(camera, serial, error);
    pthread_mutex_unlock(&lock);
    if (!opened || !connect_features(camera, error)) {
        close_camera(&camera->genicam.camera);
        return NULL;
    }
    return &camera->genicam.camera;
}

/* The stream owns the ArvBuffers that wait in it, but not their memory. */
static void stop(Camera *base) {
    AravisCamera *camera = (AravisCamera *)base;
    genicam_stop(&camera->genicam);
    if (camera->stream) {
        aravis.g_object_unref(camera->stream);
        camera->stream = NULL;
    }
    frame_buffers_recall(base->buffers, BUFFER_QUEUED);
}

static CameraResult refill(Camera *base, Error *error) {
    (void)error;
    const AravisCamera *camera = (AravisCamera *)base;
    for (FrameBuffer *buffer; (buffer = frame_buffers_find(base->buffers, BUFFER_FREE));) {
        buffer->state = BUFFER_QUEUED;
        aravis.arv_stream_push_buffer(
            camera->stream, aravis.arv_buffer_new_full(camera->payload_bytes, buffer->memory, buffer, NULL));
    }
    return CAMERA_OK;
}

static bool open_stream(AravisCamera *camera, Error *error) {
    size_t bytes = 0;
    if (!genicam_payload_bytes(&camera->genicam, &bytes, error) ||
        !frame_buffers_fit(camera->genicam.camera.buffers, bytes, error)) {
        return false;
    }
    camera->payload_bytes = bytes;
    GlibError *failure = NULL;
    camera->stream = aravis.arv_device_create_stream(camera->device, NULL, NULL, &failure);
    if (!check(camera, failure, error) || !(camera->stream || FAIL(error, "the camera opens no stream"))) {
        return false;
    }
    if (camera->is_gige) {
        /* The socket then holds what comes while the receiving thread waits for a core. */
        const int fixed_size = 0;
        aravis.g_object_set(camera->stream, "socket-buffer", fixed_size, "socket-buffer-size",
                            (int)MIN(4 * bytes, (size_t)1 << 28), "frame-retention", FRAME_RETENTION_US,
                            NULL);
    }
    return refill(&camera->genicam.camera, error) == CAMERA_OK;
}

static CameraResult start(Camera *base, Error *error) {
    AravisCamera *camera = (AravisCamera *)base;
    const bool started = open_stream(camera, error) && genicam_start(&camera->genicam, error);
    const CameraResult result = genicam_result(&camera->genicam, started, error);
    if (result != CAMERA_OK) {
        stop(base);
    }
    return result;
}

static Delivery describe(void *buffer) {
    if (aravis.arv_buffer_get_status(buffer) != ARAVIS_BUFFER_SUCCESS) {
        return (Delivery){.incomplete = true};
    }
    int padding[2] = {0};
    aravis.arv_buffer_get_image_padding(buffer, &padding[0], &padding[1]);
    Delivery delivery = {.width = (size_t)aravis.arv_buffer_get_image_width(buffer),
                         .height = (size_t)aravis.arv_buffer_get_image_height(buffer),
                         .padding = (uint32_t)padding[0],
                         .has_number = true,
                         .number = aravis.arv_buffer_get_frame_id(buffer),
                         .timestamp_ns = aravis.arv_buffer_get_timestamp(buffer)};
    delivery.data = aravis.arv_buffer_get_data(buffer, &delivery.size);
    return delivery;
}

static CameraResult grab(Camera *base, void *pixels, double timeout_ms, CameraFrame *frame, Error *error) {
    (void)pixels;
    AravisCamera *camera = (AravisCamera *)base;
    void *buffer = aravis.arv_stream_timeout_pop_buffer(camera->stream, (uint64_t)(timeout_ms * 1e3));
    if (!buffer) {
        return genicam_silence(&camera->genicam, error);
    }
    Delivery delivery = describe(buffer);
    delivery.buffer = aravis.arv_buffer_get_user_data(buffer);
    aravis.g_object_unref(buffer);
    const bool grabbed = genicam_deliver(&camera->genicam, &delivery, frame, error);
    return genicam_result(&camera->genicam, grabbed, error);
}

const CameraBackend aravis_backend = {
    .prefix = "aravis",
    .broadcasts = true,
    .lends_buffers = true,
    .list = list_cameras,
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
