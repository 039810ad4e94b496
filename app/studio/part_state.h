/* What the last alignment and the last fusion came to. */
#pragma once

#include "pointcloud/align/align.h"
#include "pointcloud/measure/mesh_size.h"

typedef struct {
    uint32_t id;
    bool is_placed;
    Pose world_from_cloud; /* Where the alignment left it. */
} AlignedScan;

typedef struct {
    uint32_t fixed, moving; /* Scans' ids. */
    double overlap, rms;
    AlignGrade grade;
    int slide_count;
    bool is_ambiguous;
} ScanPair;

/* It never changes. Only the worker counts references. */
typedef struct {
    int references;
    AlignedScan scans[MAX_ALIGNED_VIEWS];
    int scan_count, placed_count;
    int doubt_count; /* Warnings of pairs that a scan's place depends on. */
    int pair_count;
    ScanPair pairs[];
} AlignOutcome;

typedef struct {
    uint32_t scan;  /* The result's id; 0 before the first. */
    uint32_t views; /* That went into it. */
    double voxel;   /* 0 if a mesh was only simplified. */
    uint32_t points, triangles;
    MeshSize size;
} FuseOutcome;
