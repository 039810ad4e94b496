/* Two surfaces in a pose, and the matching of a moving sample to a fixed one. */
#pragma once

#include "pointcloud/align/surface.h"

typedef struct {
    Surface fixed, moving;
    Pose pose;        /* From the moving surface's middle to the fixed surface's coordinates. */
    Mat3 rotation;    /* The same, */
    Vec3 shift;       /* for each point's work. */
    float sign;       /* -1 if the normals of the two are on opposite sides; 0 if that is not known. */
    uint32_t samples; /* How many of the moving surface's to match. */
} Contact;
ASSERT_SIZE(Contact, 408);

typedef struct {
    Vec3 arm;      /* From the moving surface's middle, in its frame. */
    Vec3 place;    /* In the fixed frame, */
    Surfel surfel; /* as is this one's normal. */
} MovedSample;

PORTABLE void contact_place(Contact *contact, Pose pose) {
    contact->pose = pose;
    contact->rotation = mat3d_narrow(pose.rotation);
    contact->shift = vec3d_narrow(pose.translation);
}

PORTABLE MovedSample contact_sample(const Contact *contact, uint32_t i, uint32_t count) {
    const Surface *moving = &contact->moving;
    const uint32_t place = spread_index(i, count, moving->used_count);
    const uint32_t slot = moving->used ? moving->used[place] : place;
    MovedSample sample;
    sample.arm = vec3_sub(moving->tree.points[slot].position, moving->middle);
    sample.place = vec3_add(mat3_apply(contact->rotation, sample.arm), contact->shift);
    sample.surfel = moving->surfels[slot];
    sample.surfel.normal = mat3_apply(contact->rotation, sample.surfel.normal);
    return sample;
}

/* What turns the moving normal to the fixed one's side, given the cosine between them. */
PORTABLE float contact_sign(const Contact *contact, float cosine) {
    return contact->sign != 0.0f ? contact->sign : cosine < 0.0f ? -1.0f : 1.0f;
}

PORTABLE float contact_noise(const Contact *contact) {
    return sqrtf(square(contact->fixed.noise) + square(contact->moving.noise));
}

/* The scale at which shapes are compared: a grid of it puts about 1,500 points on the smaller one. */
PORTABLE float grain_of_area(float area) {
    return sqrtf(area / 1100.0f);
}

PORTABLE float contact_grain(const Contact *contact) {
    return grain_of_area(MIN(contact->fixed.area, contact->moving.area));
}

/* How far apart two scans of one surface may lie, through noise and errors of calibration. */
PORTABLE float contact_tolerance(const Contact *contact) {
    return MAX(3.0f * contact_noise(contact), 0.1f * contact_grain(contact));
}
