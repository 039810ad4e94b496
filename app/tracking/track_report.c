#include "app/tracking/track_report.h"

#include "vio/recording/trajectory.h"

#include <inttypes.h>

static cJSON *json_matrix(Pose pose) {
    const Vec3d *r = pose.rotation.rows;
    const Vec3d t = pose.translation;
    const double matrix[4][4] = {{r[0].x, r[0].y, r[0].z, t.x},
                                 {r[1].x, r[1].y, r[1].z, t.y},
                                 {r[2].x, r[2].y, r[2].z, t.z},
                                 {0, 0, 0, 1}};
    return cJSON_CreateDoubleArray(&matrix[0][0], 16);
}

static cJSON *json_states(const ReplaySummary *summary) {
    cJSON *states = cJSON_CreateObject();
    for (TrackingState state = 0; state <= TRACKING_LOST; state++) {
        cJSON_AddNumberToObject(states, tracking_state_name(state), (double)summary->states[state]);
    }
    return states;
}

static cJSON *json_passed_over(const ReplaySummary *summary, const RecordingSurvey *survey) {
    const OdometryCounts *counts = &summary->passed_over;
    const struct {
        const char *name;
        uint64_t count;
    } kinds[] = {
        {"blank_frames", counts->blank_frames},
        {"repeated_frames", counts->repeated_frames + survey->frames.repeated},
        {"pattern_frames", counts->pattern_frames},
        {"unmatched_frames", counts->unmatched_frames},
        {"late_frames", survey->frames.late},
        {"unreadable_frames", summary->unreadable_frames + survey->frames.unusable},
        {"repeated_samples", survey->samples.repeated},
        {"late_samples", survey->samples.late},
        {"unreadable_samples", survey->samples.unusable},
    };
    cJSON *object = cJSON_CreateObject();
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        cJSON_AddNumberToObject(object, kinds[i].name, (double)kinds[i].count);
    }
    return object;
}

static void report_error(Report *report, const ReplaySummary *summary) {
    const PathError *error = &summary->error;
    if (isnan(error->ate_m)) {
        return;
    }
    report_number(report, "ate_m", error->ate_m);
    report_number(report, "scale", error->scale);
    report_number(report, "compared_poses", (double)summary->compared_poses);
    char scale[32] = "";
    if (!isnan(error->scale)) {
        snprintf(scale, sizeof scale, ", scale %.4f", error->scale);
    }
    report_line(report, "Against the ground truth, over %" PRIu64 " poses: ATE %.4f m%s",
                summary->compared_poses, error->ate_m, scale);
}

void track_report(Report *report, const char *output, const ReplaySummary *summary,
                  const RecordingSurvey *survey) {
    const uint64_t *states = summary->states;
    report_number(report, "frames", (double)summary->frames);
    report_number(report, "poses", (double)summary->poses);
    report_set(report, "states", json_states(summary));
    report_number(report, "restarts", summary->last_pose.restarts);
    report_number(report, "first_pose_s", summary->first_pose_s);
    report_number(report, "distance_m", summary->distance_m);
    report_number(report, "mean_features", summary->mean_features);
    report_number(report, "time_offset_ms", 1e3 * summary->rig.time_offset_s);
    report_set(report, "gyro_bias", json_vector(summary->last_pose.gyro_bias_rad_s));
    report_set(report, "accel_bias", json_vector(summary->last_pose.accel_bias_m_s2));
    report_set(report, "imu_from_camera", json_matrix(summary->rig.imu_from_camera));
    report_set(report, "passed_over", json_passed_over(summary, survey));
    report_number(report, "frame_gaps", (double)survey->frames.gaps);
    report_number(report, "imu_gaps", (double)survey->samples.gaps);

    report_line(report, "%s: %" PRIu64 " poses along %.2f m, from %.2f s on", output, summary->poses,
                summary->distance_m, summary->first_pose_s);
    report_line(report,
                "%" PRIu64 " frames: %" PRIu64 " starting, %" PRIu64 " tracking, %" PRIu64
                " coasting, %" PRIu64 " lost; %.0f features each; time offset %.1f ms",
                summary->frames, states[TRACKING_STARTING], states[TRACKING_GOOD], states[TRACKING_COASTING],
                states[TRACKING_LOST], summary->mean_features, 1e3 * summary->rig.time_offset_s);
    report_error(report, summary);
}

void states_put_header(FILE *stream) {
    fputs(
        "timestamp_ns,state,restarts,features,x,y,z,qw,qx,qy,qz,vx,vy,vz,gyro_bias_x,gyro_bias_y,gyro_bias_z,"
        "accel_bias_x,accel_bias_y,accel_bias_z",
        stream);
    const char *const axes[] = {"x", "y", "z", "rx", "ry", "rz"};
    for (int row = 0; row < 6; row++) {
        for (int column = row; column < 6; column++) {
            fprintf(stream, ",cov_%s_%s", axes[row], axes[column]);
        }
    }
    fputc('\n', stream);
}

void states_put_row(FILE *stream, const FeatureFrame *frame, const Motion *motion) {
    fprintf(stream, "%" PRId64 ",%s,%u,%u", motion->time_ns, tracking_state_name(motion->state),
            motion->restarts, frame->count);
    if (motion_has_pose(motion)) {
        row_put_motion(stream, motion);
        for (int row = 0; row < 6; row++) {
            for (int column = row; column < 6; column++) {
                row_put_number(stream, ',', motion->covariance[row][column]);
            }
        }
    } else {
        const int motion_and_covariance = 16 + 21;
        for (int i = 0; i < motion_and_covariance; i++) {
            fputc(',', stream);
        }
    }
    fputc('\n', stream);
}
