/* Cameras, whatever reaches them. A camera is named BACKEND:ID: gentl:SERIAL, aravis:SERIAL, video:NAME or
 * folder:PATH. One thread at a time may use a camera; different cameras may be used at once.
 *
 *     open, configure, start, then for each frame: trigger (if by software) and grab; stop, close */
#pragma once

#include "scanner/camera/frame_buffers.h"
#include "scanner/camera/pixel_format.h"

enum {
    CAMERA_TEXT_CAPACITY = 256,
    MAX_LISTED_CAMERAS = 64,
};

typedef enum {
    CAMERA_OK,
    CAMERA_TIMED_OUT, /* Only from camera_grab. The camera is as it was. */
    CAMERA_UNPLUGGED, /* Close it; it may be opened again under the same name. */
    CAMERA_FAILED,
} CameraResult;

typedef enum {
    TRIGGER_FREE_RUNNING,
    TRIGGER_SOFTWARE,
    TRIGGER_HARDWARE, /* On a rising edge. */
} CameraTrigger;

typedef struct {
    uint32_t x, y, width, height;
} CameraRegion;

/* Zeroed, they give the whole sensor at 8 bits, running freely, with the exposure that it has. */
typedef struct {
    double exposure_us; /* 0 keeps the camera's. Automatic exposure and gain are always switched off. */
    double gain_db;
    CameraRegion region;      /* A width of 0: the whole sensor. */
    const char *pixel_format; /* GenICam's name, such as "Mono12p". NULL: Mono8, or else 8-bit Bayer. */
    CameraTrigger trigger;
    const char *trigger_line; /* For TRIGGER_HARDWARE, such as "Line2". NULL: the camera's first. */
} CameraSettings;

/* What the camera made of the settings. Frames are grey, with rows from the top and no padding. Whatever the
 * pixel format, a saturated pixel is 255 or 65535. */
typedef struct {
    CameraRegion region; /* Its size is the frames'. */
    SampleType type;     /* SAMPLE_U8 or SAMPLE_U16. */
    uint32_t bits;       /* How many of the sample's upper bits the sensor gives. */
    double exposure_us;  /* 0 if it is not known. */
    double gain_db;
    double min_exposure_us, max_exposure_us; /* Both 0 if the exposure cannot be set. */
    CameraTrigger trigger;
} CameraMode;

typedef struct {
    char name[CAMERA_TEXT_CAPACITY]; /* For camera_open. */
    char model[CAMERA_TEXT_CAPACITY];
} CameraInfo;

typedef struct {
    uint64_t id;           /* Rises by 1 with each exposure since camera_start, so a gap is a lost frame. */
    uint64_t timestamp_ns; /* On the camera's own clock; 0 if it has none. */
    double arrival_ms;     /* On platform_clock_ms, when camera_grab got it. */
    bool incomplete;       /* Part of it was lost on the way. The pixels must not be used. */
    RawFrame raw;          /* From camera_borrow, unless it is incomplete. */
    FrameBuffer *buffer;   /* That `raw` lies in; NULL if it is in the caller's pixels. */
} CameraFrame;

typedef struct {
    CameraInfo items[MAX_LISTED_CAMERAS];
    int count;
} CameraList;

typedef struct CameraBackend CameraBackend;

/* A back end's own struct starts with this one. Its users only read it. */
typedef struct {
    const CameraBackend *backend;
    CameraInfo info;
    CameraMode mode; /* Valid after camera_configure. */
    bool is_configured;
    bool is_started;
    FrameBuffers *buffers; /* Valid while it is started: its user's, or else the next. */
    FrameBuffers own_buffers;
} Camera;

/* The functions below keep the order of calls, and put the camera's name before each error. Every result but
 * CAMERA_OK fills the error. */
struct CameraBackend {
    const char *prefix;                            /* Without the colon. */
    bool broadcasts;                               /* Listing asks the whole network. */
    bool lends_buffers;                            /* Its transport writes into Camera.buffers. */
    bool (*list)(CameraList *list, Error *error);  /* Appends. May be NULL. */
    Camera *(*open)(const char *id, Error *error); /* Fills `info.model`. */
    void (*close)(Camera *camera);
    CameraResult (*configure)(Camera *camera, const CameraSettings *settings,
                              Error *error);                                        /* Sets `mode`. */
    CameraResult (*set_exposure)(Camera *camera, double exposure_us, Error *error); /* Likewise. */
    CameraResult (*start)(Camera *camera, Error *error);
    void (*stop)(Camera *camera);
    CameraResult (*trigger)(Camera *camera, Error *error);
    /* Fills `raw` and `buffer` if it lends buffers, and otherwise unpacks into `pixels`. Need fill neither
     * `arrival_ms` nor, on a timeout, the error. */
    CameraResult (*grab)(Camera *camera, void *pixels, double timeout_ms, CameraFrame *frame, Error *error);
    /* Hands the free buffers to the transport. May be NULL. */
    CameraResult (*refill)(Camera *camera, Error *error);
};

/* A back end that fails or is not installed adds a warning. Those that broadcast are asked only if
 * `may_broadcast`. */
void camera_list(bool may_broadcast, CameraList *list, Warnings *warnings);

/* For back ends. Repeats, and cameras past MAX_LISTED_CAMERAS, are dropped. */
void camera_list_add(CameraList *list, const char *prefix, const char *id, const char *model);

/* NULL on failure. A back end from outside this folder, such as the simulator's, may instead make its own
 * Camera, with `backend` and `info` filled. */
Camera *camera_open(const char *name, Error *error);
/* Stops it first. Accepts NULL. */
void camera_close(Camera *camera);

/* Stops it first. Exposure and gain are rounded to what the camera can do; anything else that it cannot do
 * exactly is an error. */
CameraResult camera_configure(Camera *camera, const CameraSettings *settings, Error *error);
/* Also while it is started, when frames that are on their way keep the old exposure. */
CameraResult camera_set_exposure(Camera *camera, double exposure_us, Error *error);

/* While it is stopped. The buffers stay the caller's, and must last until the camera stops again. */
void camera_use_buffers(Camera *camera, FrameBuffers *buffers);

/* Frames from before a stop are never delivered after the next start. Both may be repeated. */
CameraResult camera_start(Camera *camera, Error *error);
void camera_stop(Camera *camera);

/* Starts one exposure, with TRIGGER_SOFTWARE. */
CameraResult camera_trigger(Camera *camera, Error *error);

/* Waits for the oldest frame that has not been grabbed, and unpacks it into `pixels` in one pass. They are
 * the caller's, and hold camera_frame_bytes. A timeout of 0 only looks. */
CameraResult camera_grab(Camera *camera, void *pixels, double timeout_ms, CameraFrame *frame, Error *error);

/* The same without a copy: the frame stays where the transport wrote it, until camera_frame_release. Only a
 * back end that has no such buffers, such as a watched folder, writes to `pixels`. */
CameraResult camera_borrow(Camera *camera, void *pixels, double timeout_ms, CameraFrame *frame, Error *error);
/* Accepts a frame that holds no buffer. */
void camera_frame_release(CameraFrame *frame);
/* Unpacks a borrowed frame into the `pixels` that camera_borrow was given, and releases it. */
void camera_frame_unpack(CameraFrame *frame, void *pixels);

size_t camera_frame_bytes(const Camera *camera);
