/* A capture: the raw frames of one scan, with the patterns and the calibration that explain them. */
#pragma once

#include "base/path.h"
#include "scanner/camera/pixel_format.h"
#include "scanner/rig.h"
#include "scanner/sequence.h"

enum {
    MAX_CAMERAS = 2
};

typedef struct {
    Image image; /* 8 or 16 bits, and alike for all frames of a camera. No pixels in a skipped frame. */
    char *name;  /* For messages: "left/7.png", "left.tif page 3". */
    /* With data, the frame is still as its camera sent it, and the image's pixels await capture_unpack. */
    RawFrame raw;
} Frame;

typedef struct {
    Sequence sequence;
    Rig rig;
    int camera_count;
    uint32_t exposure_count;               /* Times that the sequence was shown; 0 means once too. */
    Frame frames[MAX_CAMERAS][MAX_FRAMES]; /* Exposure after exposure. */
} Capture;

static inline uint32_t capture_exposure_count(const Capture *capture) {
    return capture->exposure_count > 0 ? capture->exposure_count : 1;
}

/* Of one camera. */
static inline uint32_t capture_frame_count(const Capture *capture) {
    return capture_exposure_count(capture) * capture->sequence.frame_count;
}

/* `path` is a capture file, or a folder that holds capture.yaml. `calibration`, unless NULL, is read in place
 * of the one that the capture names. Frames are decoded in parallel. On failure nothing is left to free. */
bool capture_read(const char *path, const char *calibration, Capture *capture, Warnings *warnings,
                  Error *error);

/* The same for a capture that is to give a calibration: its rig is left zeroed. */
bool capture_read_uncalibrated(const char *path, Capture *capture, Error *error);

/* Makes images of the frames that are still raw. Only reconstructing and diagnosing can do without. */
void capture_unpack(Capture *capture);

/* For frames that come from elsewhere: reads all but them, and names the calibration in `rig_file`. Once they
 * are there, capture_check_sizes refuses a calibration for another size. */
bool capture_read_without_frames(const char *path, const char *calibration, Capture *capture, Path *rig_file,
                                 Error *error);
bool capture_check_sizes(Capture *capture, const char *calibration, Warnings *warnings, Error *error);

/* Writes capture.yaml, rig.yaml and the frames into an existing folder. A rig of zeros, as a scanner has
 * before it is calibrated, is left out. */
bool capture_write(const char *folder, const Capture *capture, Error *error);
/* The same with frames of another extension than "png": "tif" is larger, but as quick as the disk. */
bool capture_write_as(const char *folder, const Capture *capture, const char *extension, Error *error);

/* Accepts a zeroed or half-built capture. */
void capture_free(Capture *capture);
