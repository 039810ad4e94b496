/* A scanner: cameras and a projector, kept in step. One thread at a time may use it, and its device.
 *
 *   scanner = scanner_open(&setup, device, ...);
 *   reconstructor = reconstructor_create(device, scanner_capture(scanner), ...);
 *   scanner_scan(scanner, reconstructor, ...)    for each scan; or scanner_take for the frames alone
 *
 * scanner/live/tuning.h has the live view and the assistants. */
#pragma once

#include "scanner/diagnosis/diagnosis.h"
#include "scanner/live/setup.h"

typedef struct Scanner Scanner;

/* Connects, and makes buffers in the device's pinned memory. A simulated scanner also renders on the device,
 * and may take seconds to open. NULL on failure. */
Scanner *scanner_open(const ScannerSetup *setup, Device *device, Error *error);
/* Accepts NULL. */
void scanner_close(Scanner *scanner);

/* Between scans. Only hardware that is named anew is opened again. On failure the set-up before stays.
 * Whatever the outcome, the capture may have other buffers; after a success, make a new reconstructor unless
 * sizes, patterns, calibration and the number of exposures are the same. */
bool scanner_change(Scanner *scanner, const ScannerSetup *setup, Error *error);
const ScannerSetup *scanner_setup(const Scanner *scanner);

/* The rig, the patterns, and the frames, which stay where the cameras wrote them until the next scan. */
const Capture *scanner_capture(const Scanner *scanner);
/* capture_unpack, for frames of a scan that had a listener or made a cloud. */
void scanner_unpack(Scanner *scanner);
/* If not, the capture's rig is zeros but for its kind, and its frames are only good for calibrating. */
bool scanner_is_calibrated(const Scanner *scanner);

/* `should_stop` is asked before each frame, and ten times a second while one is awaited. A yes fails whatever
 * the scanner is doing. NULL asks nobody. */
void scanner_watch(Scanner *scanner, bool (*should_stop)(void *context), void *context);

/* Readies it to be carried, until it is closed: starts the cameras, so that a real scanner no longer uses its
 * device but to be closed; and lets scans pass that show motion, for the caller to compensate. */
bool scanner_carry(Scanner *scanner, Error *error);
/* The times of a camera's latest frame, be it of a scan or of a view, and its exposure. */
CameraFrame scanner_newest_frame(const Scanner *scanner, int camera, double *exposure_ms);

/* Either function may be NULL. A scan that is retried tells of its frames again, in the same order. */
typedef struct {
    /* The frame is in the capture, perhaps still raw: reconstructor_put_from takes it. */
    void (*on_frame)(void *context, int camera, uint32_t frame);
    /* So are all. The last checks come next, and may still refuse them. */
    void (*on_all_frames)(void *context);
    void *context;
} ScanListener;

/* Puts one scan into the capture. One that is spoilt by a lost, late or repeated frame, or by motion, is
 * taken again with a warning, as often as the set-up allows, and then refused. Hardware that fails costs this
 * scan; the next connects again. `listener` and `warnings` may be NULL. */
bool scanner_take(Scanner *scanner, const ScanListener *listener, Warnings *warnings, Error *error);

/* The same through a reconstructor of its capture, which gets each frame as it arrives, and then through
 * diagnose_scan, unless `diagnosis` is NULL. On failure there is no cloud. */
bool scanner_scan(Scanner *scanner, Reconstructor *reconstructor, const ScanSettings *settings, Cloud *cloud,
                  Diagnosis *diagnosis, Warnings *warnings, Error *error);

/* Since the scanner was opened. Frames are counted over all cameras. */
typedef struct {
    uint64_t scans;         /* That succeeded. */
    uint64_t retries;       /* Scans that were taken again. */
    uint64_t lost_frames;   /* That a scan needed, but that came in part or not at all. */
    uint64_t unused_frames; /* That came faster than they were used. */
    uint64_t reconnections;
    double last_frame_ms; /* When the newest frame arrived, on platform_clock_ms. */
} ScannerCounts;

ScannerCounts scanner_counts(const Scanner *scanner);
