/* Trajectories in files. TUM's form has a line `seconds x y z qx qy qz qw` for each pose; EuRoC's ground
 * truth has `nanoseconds, x, y, z, qw, qx, qy, qz` and more. */
#pragma once

#include "vio/motion.h"
#include "vio/recording/rows.h"

#include <stdio.h>

typedef struct {
    int64_t time_ns;
    Pose pose;
} StampedPose;

/* Reads either form. */
typedef struct {
    Rows *rows; /* NULL unless it is open. */
    bool has_scalar_last;
    StampedPose before, after;
} PoseStream;

/* Reads the file through once, to check it. */
bool pose_stream_open(PoseStream *stream, const char *path, Error *error);
/* Accepts a zeroed one. */
void pose_stream_close(PoseStream *stream);

/* Use one of these two. False at the end. */
bool pose_stream_next(PoseStream *stream, StampedPose *pose);
/* Interpolates, at times that do not go back. False outside the file's time, and in its gaps. */
bool pose_stream_at(PoseStream *stream, int64_t time_ns, Pose *pose);

/* A line of a TUM file. */
void trajectory_put_pose(FILE *stream, int64_t time_ns, Pose pose);

/* Every number is written after a separator, with the digits that read back as the same. */
void row_put_number(FILE *stream, char separator, double value);
void row_put_vector(FILE *stream, char separator, Vec3d vector);
/* The columns of EuRoC's ground truth after the stamp: position, quaternion, velocity and the two biases. */
void row_put_motion(FILE *stream, const Motion *motion);
