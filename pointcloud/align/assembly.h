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
    int piece;    /* Views that are refined together: a group, but for seams that can slide. */
    float sign;   /* Turns its normals to the side that its group's are on; 0 if that is not known. */
    int rival_of; /* The view that it was placed against, if another pose fitted as well; else -1. */
} Member;

typedef struct {
    Device *device;
    int count;
    Member members[MAX_ALIGNED_VIEWS];
    int seam_count;
    Seam seams[MAX_ALIGNED_VIEWS];
} Assembly;

/* With its rotation made exact. A pose that is multiplied by its own inverse triples its rounding each time.
 */
Pose pose_squared_up(Pose pose);

/* As their poses have it. */
Contact members_contact(const Member *fixed, const Member *moving, uint32_t most_samples);

/* Merges the groups that fit together. That of the first view keeps its frame. */
bool assembly_join(Assembly *assembly, Error *error);

/* Matches the groups of two views as wholes, and sets `*merged` if they fit. That of `fixed` keeps its frame.
 * Unless both are sets, most of the smaller must lie on the larger. */
bool assembly_join_sets(Assembly *assembly, int fixed, int moving, bool are_both_sets, bool *merged,
                        Error *error);

/* Moves all bodies at once to fit the overlaps within each piece. The first body of a piece stays. */
bool assembly_refine(Assembly *assembly, bool is_rough, Error *error);

/* Measures the pairs that overlap within each group. The caller frees `*pairs`. */
bool assembly_list_pairs(const Assembly *assembly, AlignedPair **pairs, int *count, Error *error);
