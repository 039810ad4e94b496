/* The simulator's own model of a tracking camera's lens, kept apart from the one that odometry uses. */
#pragma once

#include "base/vector.h"

typedef struct {
    uint32_t width, height;
    double fx, fy, cx, cy;
    bool is_equidistant;
    double terms[5]; /* k1 to k4 if it is; else k1, k2, p1, p2, k3. */
} WideLens;

typedef struct {
    double x, y;
} Pair;

/* 90 degrees across the image's longer side with barrel distortion, or 130 if it is equidistant. */
WideLens wide_lens(uint32_t width, uint32_t height, bool is_equidistant);

/* The unit ray through a pixel. */
Vec3d wide_lens_ray(const WideLens *lens, Pair pixel);
/* The same for every pixel of a row. */
void wide_lens_row(const WideLens *lens, uint32_t row, float *x, float *y, float *z);
/* False unless the point, in the camera's frame, is in the image. */
bool wide_lens_project(const WideLens *lens, Vec3d point, Pair *pixel);
