/* What a scan is made from: raw frames, or a cloud or map file. Its content never changes, but it moves from
 * memory or the user's own file into the folder of unsaved work, and from there into a project. */
#pragma once

#include "app/studio/state.h"
#include "scanner/capture/capture.h"

#define DATA_FOLDER_NAME "data"

enum {
    KEY_CAPACITY = 32
};

typedef struct {
    int references;
    ScanKind kind;
    char key[KEY_CAPACITY]; /* Its name in a data folder: 16 hexadecimal digits, and a file's extension. */
    bool is_simulated;
    bool is_in_mm; /* For a file that was made of scans. */
    bool is_diagnosed;
    double misalignment_px; /* If it is. */

    Path path;             /* A capture folder or a file; empty while there are only `frames`. */
    bool is_stored;        /* The path is in one of our data folders. */
    const Capture *frames; /* Until it is stored: a source's buffers, or `own_frames`. */
    Capture *own_frames;
    Device *own_frames_device;

    uint32_t camera_count, frame_count; /* These three are known once it has been read. */
    float voxel_size;
} Origin;

/* Borrows the frames, until origin_store or origin_keep_in_memory. */
Origin *origin_of_frames(const Capture *frames, bool is_simulated, Error *error);
Origin *origin_of_file(const char *path, Error *error);
/* One that lies in the data folder of `project`. Reads nothing. */
Origin *origin_in_project(const char *project, const char *key, Error *error);
Origin *origin_retain(Origin *origin);
/* Accepts NULL. */
void origin_release(Origin *origin);

static inline bool origin_is_in_mm(const Origin *origin) {
    return origin->kind == SCAN_OF_FRAMES || origin->is_in_mm;
}

bool is_origin_key(const char *name);
Path origin_path_in(const char *project, const char *key);
bool origin_is_in(const Origin *origin, const char *project);

/* Puts a copy, whole or not at all, into the data folder of `project`. If `is_durable`, it would outlast a
 * power cut. */
bool origin_copy_to(const Origin *origin, const char *project, bool is_durable, Error *error);
/* Makes that copy the one that is read from now on. */
void origin_move_to(Origin *origin, const char *project);
/* Both of these. */
bool origin_store(Origin *origin, const char *project, Error *error);
/* For frames that could not be stored. */
bool origin_keep_in_memory(Origin *origin, Device *cpu, Error *error);

/* The cloud of a file, or the centres of a map's occupied voxels. */
bool origin_read_cloud(Origin *origin, Device *cpu, Cloud *cloud, Warnings *warnings, Error *error);
