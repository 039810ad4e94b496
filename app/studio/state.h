/* All that Studio's window shows, as one snapshot that never changes. */
#pragma once

#include "app/studio/handheld_view.h"
#include "app/studio/part_state.h"
#include "app/studio/scan_picture.h"
#include "app/studio/scanner_state.h"
#include "app/studio/source_settings.h"
#include "app/studio/timing_report.h"
#include "app/studio/turntable_state.h"
#include "pointcloud/cloud.h"
#include "scanner/settings.h"

enum {
    MAX_SCANS = 1000,
    LABEL_CAPACITY = 128, /* Of a name or a short phrase, in bytes of UTF-8. */
    MAX_MESSAGES = 64,
    MAX_RECENT_FILES = 10,
};

/* uint8: 1 for a selected point. A cloud has it only while some are. */
extern const ColumnType SELECTED_COLUMN;

/* See measurements.h. */
typedef struct Measurements Measurements;
typedef struct MeasuredScan MeasuredScan;

typedef enum {
    SCAN_OF_FRAMES, /* Has raw frames: settings and 2D views. */
    SCAN_OF_CLOUD,  /* A cloud or mesh from a file. */
    SCAN_OF_MAP,    /* An occupancy map. Its cloud holds the centres of occupied voxels. */
} ScanKind;

typedef struct {
    uint32_t id; /* Never 0. */
    ScanKind kind;
    char name[LABEL_CAPACITY];
    Color tint;
    bool is_hidden;
    bool is_simulated;
    bool is_in_mm; /* The unit of a file is not known. */
    /* On screen, but not yet in the list for good: being checked and stored, or about to be replaced by the
     * next of a continuous run. It comes last, keeps its id when it is kept, and cannot be edited until then.
     */
    bool is_live;
    Pose world_from_cloud;

    /* On the GPU or the CPU, with NaN for missing points. NULL while it is being loaded, or if that failed.
     */
    const Cloud *cloud;
    uint64_t version; /* Differs whenever `cloud` does. */
    uint32_t points;  /* Those that are not missing. */
    uint32_t selected;
    uint32_t edit_count;
    float voxel_size; /* Of a map; else 0. */

    ScanSettings settings; /* These three are for SCAN_OF_FRAMES. */
    uint32_t camera_count, frame_count;
    double misalignment_px; /* As in Diagnosis; NaN too for a scan of an earlier sitting. */
} StudioScan;

typedef enum {
    SEVERITY_NOTE,
    SEVERITY_WARNING,
    SEVERITY_ERROR,
} Severity;

typedef struct {
    uint64_t number; /* Counts up from 1, so that a window can tell the new ones. */
    Severity severity;
    char text[MESSAGE_CAPACITY];
} StudioMessage;

typedef struct {
    StudioScan *scans;
    int scan_count;
    char undo_label[LABEL_CAPACITY]; /* "Cluster", "Delete points"; empty if there is nothing to undo. */
    char redo_label[LABEL_CAPACITY];

    Path project; /* Its folder; empty until it is first saved. */
    bool has_unsaved_work;
    Path recent_files[MAX_RECENT_FILES]; /* Newest first. */
    int recent_file_count;

    SourceSettings source;
    bool is_source_ready; /* Until then a scan waits, unless setting it up failed. */
    Error source_failure; /* Why it did, if the message is not empty. */
    ScannerState scanner;
    TurntableState turntable;
    ScanSettings settings; /* Of the next scan. */
    bool is_continuous;
    uint64_t scans_taken, scans_dropped; /* Since continuous scanning last began. */

    char activity[LABEL_CAPACITY]; /* "Scanning"; empty when idle. */
    float progress;                /* From 0 to 1, or negative if it is not known. */
    uint64_t requests_done;        /* See studio_is_done. */

    DeviceInfo device;   /* Of the work; its name is empty for the first moments. */
    uint64_t free_bytes; /* On a GPU. */

    StudioMessage messages[MAX_MESSAGES]; /* Oldest first. */
    int message_count;
    uint64_t error_count; /* Of all messages so far. */
    const char *report;   /* The last tool's text, in lines; never NULL. */

    const ScanPicture *picture; /* The 2D view that was asked for, or NULL. */
    TimingReport timing;

    const Measurements *measurements; /* Never NULL. */
    const MeasuredScan *measured;     /* Of the scan that was asked for, or NULL. */

    const AlignOutcome *aligned; /* The last, while its scans lie as it left them; else NULL. */
    uint64_t alignments;         /* Counts them. */
    FuseOutcome fused;           /* The last, whose result may have gone since. */
    HandheldView handheld;
} StudioState;

/* NULL if there is none. */
const StudioScan *state_find_scan(const StudioState *state, uint32_t id);
