/* What Studio shows of a handheld run. */
#pragma once

#include "app/handheld/status.h"
#include "pointcloud/cloud.h"

typedef struct {
    const Cloud *cloud; /* NULL while there is none. */
    uint64_t version;   /* As a scan's. */
} GrowingCloud;

typedef struct {
    bool is_running;
    bool is_recorded;
    uint64_t runs;         /* That have begun. */
    HandheldStatus status; /* It stays after the run, whose clouds do not. */
    GrowingCloud model, unseen;
} HandheldView;

/* The model's z points up, and Studio's y points down, as a scan's does. */
#define WORLD_FROM_HANDHELD ((Pose){.rotation = {{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}}})
