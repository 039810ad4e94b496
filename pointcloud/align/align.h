/* Bringing views of one object into one frame. Nothing here has a unit or a parameter: scales come from the
 * data. All views of a call are on one device. docs/alignment.md describes the method. */
#pragma once

#include "pointcloud/align/icp.h"

enum {
    MAX_ALIGNED_VIEWS = 256
};

typedef enum {
    GRADE_REFUSED, /* The surfaces do not meet, or contradict each other. */
    GRADE_POOR,
    GRADE_FAIR,
    GRADE_GOOD,
} AlignGrade;

/* "refused", "poor", "fair" or "good". */
const char *align_grade_name(AlignGrade grade);

typedef struct {
    int fixed, moving; /* Among the views of the call. */
    IcpResult fit;     /* Its overlap is the larger of the two views' shares, less any table. */
    double conflict;   /* Surface that contradicts the other view, as a share of that which agrees. */
    AlignGrade grade;
    bool is_ambiguous; /* A clearly different pose fits about as well. */
} AlignedPair;

/* With no starting pose. Views that fit in no pose are no failure: they get GRADE_REFUSED. */
bool align_pair(const AlignView *fixed, const AlignView *moving, AlignedPair *pair, Error *error);

/* ICP from a rough pose, with the same verdict. */
bool align_pair_from(const AlignView *fixed, const AlignView *moving, Pose start, AlignedPair *pair,
                     Error *error);

/* The rough pose that takes three or more picked points of the moving cloud to their partners. Fails if they
 * lie on a line, or if the two sets differ in shape. */
bool align_picked_points(const Vec3d *fixed, const Vec3d *moving, int count, Pose *fixed_from_moving,
                         Error *error);

/* What is known beforehand. Start from {0}, for nothing.
 *
 *   Rough poses of all views (a turntable, placing by hand)   poses
 *   The part turned over: two sets, each in its own frame     poses, and sets of 0 and 1
 *   A new view for a finished model                           the same, with keeps_sets_rigid */
typedef struct {
    const Pose *poses; /* For each view, to the frame of its set. */
    const int *sets;   /* For each view, any number that names its set. NULL makes the posed views one set. */
    bool keeps_sets_rigid; /* Otherwise the poses within a set are refined too. */
} AlignStart;

typedef enum {
    HELD_BY_NOTHING, /* The sets were not joined. */
    HELD_BY_SURFACE,
    HELD_BY_TABLES, /* The surface that they share can slide, but each lies on the other's table. */
    HELD_BY_EDGES,  /* Likewise, but they end together. That is good to about the spacing of the points. */
} SeamHold;

/* Where two sets of views were matched as wholes, such as the top and the bottom of a part. */
typedef struct {
    int fixed, moving; /* A view of each. */
    SeamHold hold;
    bool is_ambiguous; /* Another pose fits as well. Unless it gives the same solid, they are not joined. */
} Seam;

typedef struct {
    int view_count;
    Pose *poses;     /* To the frame of the first view's set: without starting poses, that view's own. */
    bool *is_placed; /* False for a view that is not linked to the first. It keeps its starting pose. */
    int pair_count;
    AlignedPair *pairs; /* Those that overlap, as they lie after the joint refinement. */
    int seam_count;
    Seam *seams;
} Alignment;

/* Finds how the views or sets fit together, then refines all poses at once. The first view does not move.
 * `start` may be NULL. The caller calls alignment_free, whatever the outcome. */
bool align_views(AlignView *const *views, int count, const AlignStart *start, Alignment *alignment,
                 Error *error);
void alignment_free(Alignment *alignment);

/* Fails, naming the views that are not placed, if there are any. Otherwise it warns of views that can slide,
 * are ambiguous or fit poorly. `names` has one for each view. */
bool alignment_check(const Alignment *alignment, const char *const *names, Warnings *warnings, Error *error);
