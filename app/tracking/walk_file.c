#include "app/tracking/walk.h"
#include "vio/recording/trajectory.h"

#include <stdlib.h>

/* Closer control points would turn the rounding of a file's positions into acceleration. */
static const int64_t MIN_STEP_NS = 10000000;
/* Beyond it, float32 blurs the room's pattern. */
static const double MAX_DISTANCE_M = 1000.0;

static bool resample(PoseStream *stream, WalkSettings *settings, SampledPoses *samples, Error *error) {
    while (rows_next(stream->rows)) {
    }
    const RowTally tally = *rows_tally(stream->rows);
    rows_rewind(stream->rows);
    const int64_t step_ns = MAX(tally.period_ns, MIN_STEP_NS);
    const uint64_t count = 1 + (uint64_t)((tally.last_ns - tally.first_ns) / step_ns);
    if (count < 2 || count > 2 * tally.count) {
        return FAIL(error, "its poses must cover 10 ms or more, at a steady rate");
    }
    Pose *poses = malloc(count * sizeof *poses);
    if (!poses) {
        return FAIL_MEMORY(error);
    }
    *samples = (SampledPoses){poses, count, seconds_between(0, step_ns)};
    for (size_t i = 0; i < count; i++) {
        if (!pose_stream_at(stream, tally.first_ns + (int64_t)i * step_ns, &poses[i])) {
            return FAIL(error, "it has no poses at %.2f s; give a part without gaps",
                        (double)i * samples->step_s);
        }
        if (vec3d_length(poses[i].translation) > MAX_DISTANCE_M) {
            return FAIL(error, "its positions must be in metres, and within %g of the origin",
                        MAX_DISTANCE_M);
        }
    }
    settings->start_ns = tally.first_ns;
    settings->route = route_through(samples);
    settings->room = room_around(poses, count);
    return true;
}

bool walk_follow_file(WalkSettings *settings, const char *path, SampledPoses *samples, Error *error) {
    *samples = (SampledPoses){0};
    PoseStream stream;
    const bool read = pose_stream_open(&stream, path, error) &&
                      (resample(&stream, settings, samples, error) || FAIL_IN(error, "%s", path));
    pose_stream_close(&stream);
    return read;
}

void walk_free_poses(SampledPoses *samples) {
    free((Pose *)samples->poses);
    *samples = (SampledPoses){0};
}
