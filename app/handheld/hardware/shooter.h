/* The scanner, on a thread of its own, since a display must be opened, used and closed by one. It takes the
 * shots that are ordered at the desk, and between them tracking frames, if no other camera does. */
#pragma once

#include "app/handheld/hardware/desk.h"
#include "scanner/live/scanner.h"

/* Start from {0}. */
typedef struct {
    Desk *desk;
    ScannerSetup setup;
    Device *device;
    Device *own_device; /* A simulated scanner renders on it, beside the run's work. */
    Scanner *scanner;
    ClockMap clock;
    int64_t due_ns;                      /* Of the next tracking frame. */
    uint32_t failed_shots, failed_views; /* In a row. */
    bool is_running;
    pthread_t thread;

    Capture model;                 /* A copy that no shot changes. It owns nothing. */
    int64_t stamps_ns[MAX_FRAMES]; /* Of the shot that is ready. */
} Shooter;

/* Returns once the scanner is open, and its thread done with the device. Close it whatever the outcome. */
bool shooter_open(Shooter *shooter, Desk *desk, const ScannerSetup *setup, Device *device, Error *error);
/* Once the desk is closing. */
void shooter_close(Shooter *shooter);
