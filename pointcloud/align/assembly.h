/* Views on their way into one frame. */
#pragma once

#include "pointcloud/align/align.h"
#include "pointcloud/align/contact.h"
#include "pointcloud/align/view_state.h"

typedef struct {
    const AlignView *view;
    Pose pose;    /* To the frame of its group. */
    int group;    /* Views whose poses relate. Named by one of them, as is a body. */
    int body;     /* Views that move as one. */
    float sign;   /* Turns its normals to the side that its group's are on; 0 if that is not known. */
    int rival_of; /* The view that it was placed against, if another pose fitted as well; else -1. */
} Member;

typedef struct {
    Device *device;
    int count;
    Member members[MAX_ALIGNED_VIEWS];
} Assembly;

/* As their poses have it. */
Contact members_contact(const Member *fixed, const Member *moving, uint32_t most_samples);

/* Merges the groups that fit together. That of the first view keeps its frame. */
bool assembly_join(Assembly *assembly, Error *error);

/* Moves all bodies at once to fit the overlaps within each group. The first body of a group stays. */
bool assembly_refine(Assembly *assembly, bool is_rough, Error *error);

/* Measures the pairs that overlap within each group. The caller frees `*pairs`. */
bool assembly_list_pairs(const Assembly *assembly, AlignedPair **pairs, int *count, Error *error);
