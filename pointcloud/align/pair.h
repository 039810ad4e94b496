/* The search for the poses in which two views fit. */
#pragma once

#include "pointcloud/align/evidence.h"
#include "pointcloud/align/guess.h"

enum {
    MOST_PLACINGS = 8
};

typedef struct {
    Pose fixed_from_moving;
    Evidence evidence;
    AlignGrade grade;
    int slide_count;
    Slip slide;       /* The first. */
    Vec3d open_shift; /* A slide of two sets that is left to be seated, and is not counted; else zero. */
} Placing;

/* Clearly different ones: the best first, and those that are refused last. */
typedef struct {
    Placing at[MOST_PLACINGS];
    int count;
    bool is_ambiguous;
} Placings;

bool find_placings(const Landmarks *fixed, const Landmarks *moving, Placings *placings, Error *error);
/* The same, with landmarks made for the purpose. */
bool search_views(const AlignView *fixed, const AlignView *moving, Placings *placings, Error *error);

/* The figures and the grade of a fit that has its sums. */
AlignedPair pair_of(const IcpResult *fit, const Evidence *evidence);
