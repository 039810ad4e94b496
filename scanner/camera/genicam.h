/* What GenTL and Aravis share: a camera that is set up through GenICam's standard feature names. */
#pragma once

#include "scanner/camera/camera.h"
#include "scanner/camera/genapi/features.h"
#include "scanner/camera/pixel_format.h"

/* Turns a transport's frame numbers into the ids of camera.h. Starts zeroed. */
typedef struct {
    bool has_number;
    uint64_t number; /* The transport's, */
    uint64_t id;     /* and ours, of the latest complete frame. */
    uint64_t next_id;
} FrameCounter;

/* `number` is NULL if it is not known, as for a frame that may have lost its header. */
uint64_t frame_counter_next(FrameCounter *counter, const uint64_t *number);

/* A back end's struct starts with this one, and it fills `features` and `responds`. */
typedef struct GenicamCamera GenicamCamera;
struct GenicamCamera {
    Camera camera;
    Features *features;
    bool (*responds)(GenicamCamera *camera);
    bool is_gone; /* The back end's port then fails at once, rather than wait for an answer. */
    double heard_ms;
    PixelFormat format;
    FrameCounter counter;
};

/* These are a back end's functions as they stand. */
CameraResult genicam_configure(Camera *base, const CameraSettings *settings, Error *error);
CameraResult genicam_set_exposure(Camera *base, double exposure_us, Error *error);
CameraResult genicam_trigger(Camera *base, Error *error);

/* For a back end whose stream is ready, and before it takes that down. */
bool genicam_start(GenicamCamera *camera, Error *error);
void genicam_stop(GenicamCamera *camera);

bool genicam_payload_bytes(GenicamCamera *camera, size_t *bytes, Error *error);

/* CAMERA_OK if `succeeded`; otherwise asks the camera whether it is still there. */
CameraResult genicam_result(GenicamCamera *camera, bool succeeded, Error *error);
/* The result of a wait in which no frame came. */
CameraResult genicam_silence(GenicamCamera *camera, Error *error);

/* A filled buffer of the transport. */
typedef struct {
    FrameBuffer *buffer;
    const uint8_t *data; /* Inside it. */
    size_t size;
    size_t width, height; /* 0 if the transport does not say. */
    uint32_t padding;
    bool incomplete;
    bool has_number;
    uint64_t number;
    uint64_t timestamp_ns;
} Delivery;

/* Lends the buffer to the frame, whatever the outcome. */
bool genicam_deliver(GenicamCamera *camera, const Delivery *delivery, CameraFrame *frame, Error *error);

/* In genicam_setup.c. */
bool genicam_apply_settings(GenicamCamera *camera, const CameraSettings *settings, Error *error);
bool genicam_apply_exposure(GenicamCamera *camera, double exposure_us, Error *error);
