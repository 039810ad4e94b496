/* Meshes whose measures are known. They are soups, on the CPU: no two triangles share a vertex. */
#pragma once

#include "pointcloud/cloud.h"

/* From the origin to `size`, with each face cut into `cuts` by `cuts` squares. */
Cloud box_mesh(Vec3 size, uint32_t cuts);

/* Turns an outline about the z axis in `steps` steps. Its x is the radius and its y is z. If it runs
 * anticlockwise, the triangles face out. Each of its lines is cut into pieces no longer than `piece`. */
Cloud turned_mesh(const Vec2 *outline, int count, uint32_t steps, float piece);

/* A turned knob: a foot of diameter 60 from z = 0 to 10 with a blind bore of diameter 16 up to z = 20, a
 * shaft of diameter 30 up to z = 40, and on that a half sphere of diameter 20. */
Cloud knob_mesh(uint32_t steps, float piece);

/* Points spread evenly at random over a mesh, each moved by Gaussian noise along its triangle's normal. */
Cloud noisy_samples(const Cloud *mesh, uint32_t count, double noise);

/* Marks the vertices above this height as filled. */
void fill_above(Cloud *mesh, float z);

Cloud copy_on(Device *device, const Cloud *cloud);
