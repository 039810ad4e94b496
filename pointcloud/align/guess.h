/* Rough poses from nothing but shape. */
#pragma once

#include "pointcloud/align/contact.h"
#include "pointcloud/align/guess_kernel.h"
#include "pointcloud/align/view_state.h"

/* A view on a coarse grid, with FPFH features. Those that are compared have one voxel. */
typedef struct {
    const AlignView *view;
    Scratch memory;
    Surface surface;
    Features features;
    float voxel;
} Landmarks;

/* That suits all of these views. */
double landmarks_voxel(const AlignView *const *views, int count);

/* The caller calls landmarks_free, whatever the outcome. */
bool landmarks_create(Landmarks *landmarks, const AlignView *view, double voxel, Error *error);
void landmarks_free(Landmarks *landmarks);

/* The mean feature, whichever way the normals point. Views of one side of a part have similar ones. */
void landmarks_signature(const Landmarks *landmarks, float signature[FPFH_BINS]);

/* Of the two coarse surfaces, with no pose yet. */
Contact landmarks_contact(const Landmarks *fixed, const Landmarks *moving, float sign);

/* Up to `*count` clearly different contacts of the two coarse surfaces, the likeliest first. */
bool guess_contacts(const Landmarks *fixed, const Landmarks *moving, float sign, Contact *contacts,
                    uint32_t *count, Error *error);

/* For two sets that may be rounds of scans, with the part turned over between them. Returns `count`, or 0 if
 * either does not know which way is up. */
uint32_t guess_turned_over(const Landmarks *fixed, const Landmarks *moving, float sign, Contact *contacts,
                           uint32_t count);
