/* A separate tracking camera, which runs freely and is read by a thread of its own. */
#pragma once

#include "app/handheld/hardware/desk.h"
#include "scanner/live/setup.h"

/* Start from {0}. */
typedef struct {
    Desk *desk;
    const ScannerSetup *setup;
    int64_t offset_ns; /* Added to a stamp, it gives about the true time. */
    Camera *camera;
    ClockMap clock;
    int64_t due_ns; /* Of the next frame that is wanted. */
    bool is_running;
    pthread_t thread;
} Lookout;

/* Keeps both pointers. Close it whatever the outcome. */
bool lookout_open(Lookout *lookout, Desk *desk, const ScannerSetup *setup, Error *error);
bool lookout_start(Lookout *lookout, double offset_s, Error *error);
/* Once the desk is closing. */
void lookout_close(Lookout *lookout);
