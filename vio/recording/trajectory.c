#include "vio/recording/trajectory.h"

#include "base/number.h"
#include "base/quaternion.h"

// clang-format off
static const char *const NAMES[] = {
    "p_RS_R_x", "p_RS_R_y", "p_RS_R_z", "q_RS_w", "q_RS_x", "q_RS_y", "q_RS_z",
    "tx", "ty", "tz", "qw", "qx", "qy", "qz",
    "p_x", "p_y", "p_z", "q_w", "q_x", "q_y", "q_z",
    "x", "y", "z", "qw", "qx", "qy", "qz",
    NULL,
};
// clang-format on

static const RowFormat FORMAT = {"poses", NAMES, 7, 0.0, 1e12};

/* Nothing is made up across a longer break, as when a motion capture loses sight of its markers. */
static const int64_t MAX_BRIDGED_PERIODS = 5;
static const double MAX_QUATERNION_ROUNDING = 0.02;

static Quaternion quaternion_of(const PoseStream *stream, const Row *row) {
    const double *q = row->values + 3;
    return stream->has_scalar_last ? (Quaternion){q[3], {q[0], q[1], q[2]}}
                                   : (Quaternion){q[0], {q[1], q[2], q[3]}};
}

static bool check_rows(PoseStream *stream, const char *path, Error *error) {
    for (const Row *row; (row = rows_next(stream->rows));) {
        const Quaternion q = quaternion_of(stream, row);
        if (fabs(hypot(q.w, vec3d_length(q.axis)) - 1.0) > MAX_QUATERNION_ROUNDING) {
            return FAIL(error, "%s: the pose stamped %s s has no unit quaternion after its position", path,
                        stamp_in_seconds(row->time_ns).text);
        }
    }
    return rows_judge(stream->rows, NULL, error);
}

bool pose_stream_open(PoseStream *stream, const char *path, Error *error) {
    *stream = (PoseStream){.rows = rows_open(path, &FORMAT, error)};
    if (!stream->rows) {
        return false;
    }
    stream->has_scalar_last =
        !rows_have_names(stream->rows) && rows_stamp_unit(stream->rows) == STAMP_SECONDS;
    if (!check_rows(stream, path, error)) {
        pose_stream_close(stream);
        return false;
    }
    rows_rewind(stream->rows);
    return true;
}

void pose_stream_close(PoseStream *stream) {
    rows_close(stream->rows);
    stream->rows = NULL;
}

bool pose_stream_next(PoseStream *stream, StampedPose *pose) {
    const Row *row = rows_next(stream->rows);
    if (row) {
        const Vec3d position = vec3d(row->values[0], row->values[1], row->values[2]);
        *pose = (StampedPose){row->time_ns, {mat3d_from_quaternion(quaternion_of(stream, row)), position}};
    }
    return row != NULL;
}

bool pose_stream_at(PoseStream *stream, int64_t time_ns, Pose *pose) {
    const RowTally *tally = rows_tally(stream->rows);
    while (tally->count < 2 || stream->after.time_ns < time_ns) {
        stream->before = stream->after;
        if (!pose_stream_next(stream, &stream->after)) {
            return false;
        }
    }
    const int64_t span_ns = stream->after.time_ns - stream->before.time_ns;
    if (time_ns < stream->before.time_ns || span_ns == 0 ||
        span_ns > MAX_BRIDGED_PERIODS * tally->period_ns) {
        return false;
    }
    *pose = pose_between(stream->before.pose, stream->after.pose,
                         (double)(time_ns - stream->before.time_ns) / (double)span_ns);
    return true;
}

void row_put_number(FILE *stream, char separator, double value) {
    char text[1 + NUMBER_CAPACITY] = {separator};
    fwrite(text, 1, (size_t)(number_format_double(text + 1, value) - text), stream);
}

void row_put_vector(FILE *stream, char separator, Vec3d vector) {
    row_put_number(stream, separator, vector.x);
    row_put_number(stream, separator, vector.y);
    row_put_number(stream, separator, vector.z);
}

void trajectory_put_pose(FILE *stream, int64_t time_ns, Pose pose) {
    const Quaternion q = quaternion_from_mat3d(pose.rotation);
    const Vec3d p = pose.translation;
    const double values[] = {p.x, p.y, p.z, q.axis.x, q.axis.y, q.axis.z, q.w};
    fputs(stamp_in_seconds(time_ns).text, stream);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        row_put_number(stream, ' ', number_round(values[i], 9) + 0.0); /* Never -0. */
    }
    fputc('\n', stream);
}

void row_put_motion(FILE *stream, const Motion *motion) {
    const Quaternion q = quaternion_from_mat3d(motion->world_from_imu.rotation);
    row_put_vector(stream, ',', motion->world_from_imu.translation);
    row_put_number(stream, ',', q.w);
    row_put_vector(stream, ',', q.axis);
    row_put_vector(stream, ',', motion->velocity_m_s);
    row_put_vector(stream, ',', motion->gyro_bias_rad_s);
    row_put_vector(stream, ',', motion->accel_bias_m_s2);
}
