/* Nonius, the structured-light 3D scanner, as a C library. For C89 and later, and for C++.
 *
 * Errors     A call that can fail returns a NoniusStatus, and nonius_last_error says why. It then leaves its
 *            inputs as they were, and sets the handle that it would have made to NULL. Nothing prints or
 *            exits.
 * Ownership  A handle is the caller's until its destroy function, which accepts NULL. Handles may be
 *            destroyed in any order. Every other pointer that the library gives stays the library's. The
 *            library keeps none of the caller's pointers after a call.
 * Threads    Any thread may make any call. Calls on one context, and on the handles made from it, take turns;
 *            those on different contexts run side by side. Each returns when its work is done.
 * Structs    Zero a struct, and set its `struct_size` to its sizeof. Later versions add fields only at the
 *            end, where zero keeps today's meaning.
 * Text       UTF-8, paths included. Numbers have a decimal point in every locale.
 * Matrices   4x4, row by row. `a_from_b` takes a point in b's frame to a's. */
#ifndef NONIUS_H
#define NONIUS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rises when something is added to this file. Nothing is ever changed or removed. */
#define NONIUS_API_VERSION 1

/* That of the library which is running. It serves programs written for this or any lower number. */
uint32_t nonius_api_version(void);
/* The release, such as "0.1.0". */
const char *nonius_version(void);

/* ---- Errors ---- */

typedef int32_t NoniusStatus;
enum {
    NONIUS_OK = 0,
    NONIUS_ERROR_FAILED = 1, /* Bad data, or the system or the hardware refused. */
    NONIUS_ERROR_USAGE = 2,  /* The call itself is wrong. */
    NONIUS_ERROR_GPU = 3,    /* The GPU is absent or full, or it failed. A context on the CPU may succeed. */
    NONIUS_ERROR_CANCELLED = 4 /* By nonius_context_cancel. */
};

/* Why this thread's last failed call failed. Never NULL; it lasts until the thread's next failure. */
const char *nonius_last_error(void);

/* ---- Contexts: a device, with its memory ---- */

typedef struct NoniusContext NoniusContext;

typedef int32_t NoniusDevice;
enum {
    NONIUS_DEVICE_AUTO = 0, /* The GPU if one can be used, or else the CPU. */
    NONIUS_DEVICE_CPU = 1,
    NONIUS_DEVICE_CUDA = 2
};

NoniusStatus nonius_context_create(NoniusDevice device, NoniusContext **context);
void nonius_context_destroy(NoniusContext *context);

/* NONIUS_DEVICE_CPU or NONIUS_DEVICE_CUDA. */
NoniusDevice nonius_context_device(const NoniusContext *context);

/* One JSON object, as `nonius --json` prints it, about the last call that succeeded or failed of those marked
 * "Reports". Never NULL; it lasts until the next of them on this context. */
const char *nonius_context_report(const NoniusContext *context);

/* Asks the nonius_run, nonius_scan or nonius_reconstruct in progress to stop, and returns at once. */
void nonius_context_cancel(NoniusContext *context);

/* ---- Clouds: named columns, optionally on a pixel grid, optionally with triangles ---- */

typedef struct NoniusCloud NoniusCloud;

typedef struct NoniusCloudInfo {
    uint32_t struct_size;
    uint32_t point_count;
    uint32_t width, height; /* Of the grid that the points fill row by row; 0 if there is none. */
    uint32_t column_count;
    uint32_t triangle_count;
    double origin[3];             /* Positions are offsets from it, so that large coordinates keep digits. */
    double cloud_from_sensor[16]; /* Where it was seen from. All zeros stand for the identity. */
} NoniusCloudInfo;

typedef int32_t NoniusType;
enum {
    NONIUS_TYPE_INT8 = 1,
    NONIUS_TYPE_UINT8 = 2,
    NONIUS_TYPE_INT16 = 3,
    NONIUS_TYPE_UINT16 = 4,
    NONIUS_TYPE_INT32 = 5,
    NONIUS_TYPE_UINT32 = 6,
    NONIUS_TYPE_INT64 = 7,
    NONIUS_TYPE_UINT64 = 8,
    NONIUS_TYPE_FLOAT32 = 9,
    NONIUS_TYPE_FLOAT64 = 10
};

typedef int32_t NoniusMemory;
enum {
    NONIUS_MEMORY_HOST = 0,
    NONIUS_MEMORY_CUDA = 1 /* Of the card's primary context, which CUDA's runtime uses too. */
};

/* Tools understand "position" and "normal" (3 FLOAT32; NaN for none), "color" (4 UINT8: red, green, blue,
 * alpha), "sigma" and "curvature" (1 FLOAT32) and "label" (1 UINT32). They carry any other along. */
typedef struct NoniusColumn {
    uint32_t struct_size;
    NoniusType type;
    uint32_t components; /* For each point, interleaved, without padding. */
    NoniusMemory memory;
    const void *data;
} NoniusColumn;

/* Copies x, y and z of each point from the host; NULL makes them all NaN. Of `info`, the counts of columns
 * and triangles are not read. */
NoniusStatus nonius_cloud_create(NoniusContext *context, const NoniusCloudInfo *info, const float *positions,
                                 NoniusCloud **cloud);
/* A .ply, .pcd, .xyz, .csv, .stl or .obj file. Reports. */
NoniusStatus nonius_cloud_load(NoniusContext *context, const char *path, NoniusCloud **cloud);
void nonius_cloud_destroy(NoniusCloud *cloud);

/* The extension picks the format, in binary where it has that. A failure keeps an older file. Reports. */
NoniusStatus nonius_cloud_save(const NoniusCloud *cloud, const char *path);

NoniusStatus nonius_cloud_get_info(const NoniusCloud *cloud, NoniusCloudInfo *info);

/* What these three give is read-only, and lasts until the cloud is changed or destroyed. On the context's own
 * device nothing is copied. Columns count from 0, which is "position". */
NoniusStatus nonius_cloud_get_column_name(const NoniusCloud *cloud, uint32_t index, const char **name);
NoniusStatus nonius_cloud_get_column(const NoniusCloud *cloud, const char *name, NoniusMemory memory,
                                     NoniusColumn *column);
/* Three point indices for each triangle; NULL if there are none. */
NoniusStatus nonius_cloud_get_triangles(const NoniusCloud *cloud, NoniusMemory memory,
                                        const uint32_t **corners);

/* Copies a column in, in place of any of that name: 1 to 63 letters, digits and underscores. */
NoniusStatus nonius_cloud_set_column(NoniusCloud *cloud, const char *name, const NoniusColumn *column);
/* Copies triangles from the host, in place of any that it had. */
NoniusStatus nonius_cloud_set_triangles(NoniusCloud *cloud, const uint32_t *corners, uint32_t triangle_count);

/* ---- Commands: all that the program nonius can do ---- */

/* Runs a command line, given as its words after "nonius" and then NULL:
 *
 *     {"downsample", "--voxel", "0.5", "then", "normals", "--neighbors", "16", NULL}
 *
 * The word "@0" stands for clouds[0] wherever a cloud's file may, "@1" for clouds[1], and so on. Clouds that
 * no word names follow the first command's other inputs. They are left unchanged. `result`, unless NULL,
 * gets the cloud that the last command gives, which then needs no -o. Reports. */
NoniusStatus nonius_run(NoniusContext *context, const char *const *words, NoniusCloud *const *clouds,
                        uint32_t cloud_count, NoniusCloud **result);

/* ---- Scanners: cameras and a projector, kept in step ---- */

typedef struct NoniusScanner NoniusScanner;

/* `setup` is a set-up file, or the word "simulator". */
NoniusStatus nonius_scanner_create(NoniusContext *context, const char *setup, NoniusScanner **scanner);
void nonius_scanner_destroy(NoniusScanner *scanner);

/* For the scans that follow. With a count of 0, it chooses them for the scene. Reports. */
NoniusStatus nonius_scanner_set_exposures(NoniusScanner *scanner, const double *exposures_ms, uint32_t count);

/* Takes a scan, in millimetres in the first camera's frame. `options` is NULL, or those of the command
 * reconstruct and then NULL: {"--smooth", "0.3", "--organized", NULL}. If `cloud` is NULL, it only takes the
 * frames, which needs no calibration. Reports. */
NoniusStatus nonius_scan(NoniusScanner *scanner, const char *const *options, NoniusCloud **cloud);

/* Writes the last scan's frames, patterns and calibration as a capture. */
NoniusStatus nonius_scanner_save_capture(NoniusScanner *scanner, const char *folder);

/* ---- Reconstructors: clouds from the frames of your own cameras ---- */

typedef int32_t NoniusPixelFormat;
enum {
    NONIUS_PIXEL_MONO8 = 1,
    NONIUS_PIXEL_MONO16 = 2,
    NONIUS_PIXEL_RGB8 = 3,
    NONIUS_PIXEL_RGB16 = 4
};

typedef struct NoniusImage {
    uint32_t struct_size;
    NoniusPixelFormat format;
    uint32_t width, height;
    uint64_t row_bytes; /* From one row to the next; 0 if they have no padding. */
    const void *pixels; /* On the host, from the top row. */
} NoniusImage;

typedef struct NoniusReconstructor NoniusReconstructor;

typedef struct NoniusReconstructorInfo {
    uint32_t struct_size;
    uint32_t camera_count;
    uint32_t frame_count; /* Of each camera: the sequence, once for each exposure. */
} NoniusReconstructorInfo;

/* `capture` is a capture.yaml, or a folder that holds one. It gives the patterns, the number of cameras and,
 * if `calibration` is NULL, the calibration file. Its images need not exist. */
NoniusStatus nonius_reconstructor_create(NoniusContext *context, const char *capture, const char *calibration,
                                         NoniusReconstructor **reconstructor);
void nonius_reconstructor_destroy(NoniusReconstructor *reconstructor);

NoniusStatus nonius_reconstructor_get_info(const NoniusReconstructor *reconstructor,
                                           NoniusReconstructorInfo *info);

/* Copies a frame in. Both numbers count from 0, in any order. The first after a nonius_reconstruct begins a
 * new scan, which needs all its frames but those that the sequence skips. */
NoniusStatus nonius_reconstructor_set_frame(NoniusReconstructor *reconstructor, uint32_t camera,
                                            uint32_t frame, const NoniusImage *image);

/* As nonius_scan, from the frames that were set. It may be repeated with other options. Reports. */
NoniusStatus nonius_reconstruct(NoniusReconstructor *reconstructor, const char *const *options,
                                NoniusCloud **cloud);

/* ---- Trackers: poses from one camera and an IMU, in SI units ---- */

typedef struct NoniusTracker NoniusTracker;

typedef int32_t NoniusLensModel;
enum {
    NONIUS_LENS_RADIAL_TANGENTIAL = 0, /* k1, k2, p1, p2, k3, as in OpenCV. */
    NONIUS_LENS_EQUIDISTANT = 1        /* k1 to k4, as in Kalibr and OpenCV's fisheye model. */
};

typedef struct NoniusTrackerSettings {
    uint32_t struct_size;
    NoniusLensModel lens_model;
    uint32_t width, height;
    double fx, fy, cx, cy; /* In pixels. The first pixel's centre is (0, 0). */
    double distortion[5];
    double imu_from_camera[16];
    double time_offset_s; /* Added to a frame's stamp, it gives the IMU's time. It is refined on the way. */
    /* Continuous-time densities, as Kalibr states them. */
    double gyro_noise;               /* rad/s/sqrt(Hz) */
    double gyro_walk;                /* rad/s^2/sqrt(Hz) */
    double accel_noise;              /* m/s^2/sqrt(Hz) */
    double accel_walk;               /* m/s^3/sqrt(Hz) */
    uint32_t feature_count;          /* Tracked at once; 0 for the default. */
    uint32_t refine_imu_from_camera; /* 1, or 0 to take it as exact. */
} NoniusTrackerSettings;

typedef int32_t NoniusTrackingState;
enum {
    NONIUS_TRACKING_STARTING = 0, /* No pose yet. */
    NONIUS_TRACKING_GOOD = 1,
    NONIUS_TRACKING_COASTING = 2, /* On the IMU alone, for a moment. */
    NONIUS_TRACKING_LOST = 3      /* No pose, until it has started again by itself. */
};

/* The world's z points up. In a state without a pose, the three arrays are zeros. */
typedef struct NoniusPose {
    uint32_t struct_size;
    NoniusTrackingState state;
    int64_t time_ns;   /* On the IMU's clock. */
    uint64_t restarts; /* Poses with different counts are not tied to each other by any measurement. */
    double world_from_imu[16];
    double velocity_m_s[3]; /* In the world's frame. */
    double covariance[36];  /* 6x6, of the position and then the rotation, both along the world's axes. */
} NoniusPose;

/* From EuRoC's two sensor.yaml, or Kalibr's camchain-imucam.yaml and imu.yaml. */
NoniusStatus nonius_tracker_settings_load(NoniusContext *context, const char *camera_file,
                                          const char *imu_file, NoniusTrackerSettings *settings);

NoniusStatus nonius_tracker_create(NoniusContext *context, const NoniusTrackerSettings *settings,
                                   NoniusTracker **tracker);
void nonius_tracker_destroy(NoniusTracker *tracker);

/* In rising time; a late sample or frame is passed over. At rest, the acceleration is 9.81 upwards. */
NoniusStatus nonius_tracker_add_imu(NoniusTracker *tracker, int64_t time_ns, const double gyro_rad_s[3],
                                    const double accel_m_s2[3]);
/* Add the samples up to its instant first. `pose`, unless NULL, gets that of the newest frame. */
NoniusStatus nonius_tracker_add_frame(NoniusTracker *tracker, int64_t time_ns, const NoniusImage *image,
                                      NoniusPose *pose);
/* The newest frame's pose, carried by the IMU to `time_ns`, or to the newest sample if that is sooner. */
NoniusStatus nonius_tracker_predict(const NoniusTracker *tracker, int64_t time_ns, NoniusPose *pose);

#ifdef __cplusplus
}
#endif

#endif
