/* Judging whether two surfaces in a pose are of one object. */
#pragma once

#include "pointcloud/align/align.h"
#include "pointcloud/align/evidence_kernel.h"

/* Of both surfaces' samples against the other surface. Areas are in the clouds' unit. */
typedef struct {
    double overlap; /* The larger of the two shares. */
    double agreeing_area, conflicting_area;
    double rms;
    double tolerance;
    double looseness; /* 0 unless noise or sparseness has widened that; then up to 1. */
    float sign;       /* As the agreeing normals have it. */
} Evidence;

/* One way round only. `slack` widens the tolerance, for poses that are still rough. */
bool contacts_tally(Device *device, const Contact *contacts, uint32_t count, float slack, Tally *tallies,
                    Error *error);
double tally_overlap(const Tally *tally);
double tally_rms(const Tally *tally, const Contact *contact);

bool contacts_weigh(Device *device, const Contact *contacts, uint32_t count, float slack, Evidence *evidence,
                    Error *error);

/* The same for contacts of two views. What lies out of the other's bounds is conflict too. */
bool views_weigh(const AlignView *fixed, const AlignView *moving, const Contact *contacts, uint32_t count,
                 Evidence *evidence, Error *error);

/* Conflicting over agreeing area. */
double evidence_conflict(const Evidence *evidence);
/* Whether the surfaces overlap widely, and are clearly not of one object in one pose. */
bool is_contradiction(double overlap, double conflict);
/* Ranks the poses of one pair. */
double evidence_score(const Evidence *evidence);
AlignGrade evidence_grade(const Evidence *evidence, int slide_count);
