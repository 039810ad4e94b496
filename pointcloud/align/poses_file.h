/* The poses of a set of views, in YAML. A transform is a rigid 4x4 matrix, row by row, that takes its view to
 * the common frame; `file` is optional.
 *
 *     format: 1
 *     views:
 *       - file: "front.ply"
 *         transform: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]
 */
#pragma once

#include "base/error.h"
#include "base/vector.h"

/* Row by row. */
void pose_to_numbers(Pose pose, double numbers[16]);
/* Makes a rotation that was rounded in print exact again. Fails if the matrix is not a rigid motion. */
bool pose_from_numbers(const double numbers[16], Pose *pose, Error *error);

/* `files` are the views' paths, or NULL. Only their last components are stored. */
bool poses_write(const char *path, const char *const *files, const Pose *poses, int count, Error *error);

/* Fills a pose for each of `count` views. Where each of `files`, which may be NULL, has a name that exactly
 * one entry has, they are matched by name, and the file may hold more. Otherwise they are taken in order. */
bool poses_read(const char *path, const char *const *files, Pose *poses, int count, Error *error);
