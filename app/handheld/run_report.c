#include "app/handheld/run_report.h"

#include "app/handheld/score.h"
#include "base/platform.h"
#include "pointcloud/align/poses_file.h"

void tell_handheld_progress(const HandheldStatus *before, const HandheldStatus *now) {
    if (now->shots > before->shots) {
        const ShotVerdict verdict = now->last_shot.verdict;
        fprintf(stderr, "%5.1f s  shot %u %s%s\n", now->seconds, now->shots,
                verdict == SHOT_FUSED ? "fused" : "rejected: ",
                verdict == SHOT_FUSED ? "" : shot_verdict_reason(verdict));
    }
    if (now->state != before->state) {
        fprintf(stderr, "%5.1f s  %s. %s\n", now->seconds, handheld_state_name(now->state),
                handheld_advice(now));
    }
}

void take_handheld_stages(Device *device, Report *report) {
    Timeline taken = {0};
    Timeline *all = &report->timeline;
    device_take_stages(device, &taken);
    for (const Stage *stage = taken.stages; stage < taken.stages + taken.count; stage++) {
        int same = 0;
        while (same < all->count && strcmp(all->stages[same].name, stage->name) != 0) {
            same++;
        }
        if (same < all->count) {
            all->stages[same].duration_ms += stage->duration_ms;
        } else {
            timeline_add(all, *stage);
        }
    }
}

static cJSON *json_transform(Pose pose) {
    double numbers[16];
    pose_to_numbers(pose, numbers);
    return cJSON_CreateDoubleArray(numbers, COUNT_OF(numbers));
}

static cJSON *json_shot(const ShotRecord *shot) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "verdict", shot_verdict_name(shot->verdict));
    cJSON_AddNumberToObject(json, "motion_mm", shot->motion_mm);
    if (shot->verdict == SHOT_FUSED) {
        cJSON_AddItemToObject(json, "transform", json_transform(shot->model_from_scanner));
        cJSON_AddNumberToObject(json, "correction_mm", shot->correction_mm);
        cJSON_AddNumberToObject(json, "overlap", shot->overlap);
        cJSON_AddNumberToObject(json, "rms_mm", shot->rms_mm);
        cJSON_AddNumberToObject(json, "slides", shot->slides);
        cJSON_AddBoolToObject(json, "recovered", shot->has_recovered);
    }
    return json;
}

static bool report_truth(Job *job, Handheld *run, const HandheldSimulation *simulation, Error *error) {
    HandheldScore score;
    if (!handheld_score(simulation, run, job->cpu, &score, error)) {
        return false;
    }
    cJSON *truth = cJSON_CreateObject();
    cJSON_AddNumberToObject(truth, "rms_mm", score.rms_mm);
    cJSON_AddNumberToObject(truth, "coverage", score.coverage);
    cJSON_AddNumberToObject(truth, "stray_share", score.stray_share);
    cJSON_AddNumberToObject(truth, "worst_shot_mm", score.worst_shot_mm);
    cJSON_AddNumberToObject(truth, "worst_shot_degrees", score.worst_shot_degrees);
    report_set(job->report, "truth", truth);
    report_line(job->report,
                "Against the truth: %.3f mm RMS over %.1f%% of the reachable surface; %.3f%% of the points "
                "are beyond %g mm",
                score.rms_mm, 100.0 * score.coverage, 100.0 * score.stray_share, STRAY_MM);
    return true;
}

bool report_handheld(Job *job, const HandheldSource *source, Handheld *run,
                     const HandheldSimulation *simulation, Error *error) {
    Report *report = job->report;
    const HandheldStatus *status = handheld_status(run);
    cJSON *shots = cJSON_CreateArray();
    for (uint32_t i = 0; i < status->shots; i++) {
        cJSON_AddItemToArray(shots, json_shot(&handheld_shots(run)[i]));
    }
    report_set(report, "simulated", cJSON_CreateBool(source->is_simulated));
    report_number(report, "seconds", status->seconds);
    report_number(report, "fused", status->verdicts[SHOT_FUSED]);
    report_number(report, "losses", status->losses);
    report_number(report, "recoveries", status->recoveries);
    report_number(report, "voxel", handheld_volume(run)->voxel);
    report_number(report, "points", handheld_model(run)->count);
    report_number(report, "unseen_mm2", status->next_view.unseen_mm2);
    report_set(report, "shots", shots);
    report_line(report, "Fused %u of %u %sshots in %.1f s, with a voxel of %.3g mm",
                status->verdicts[SHOT_FUSED], status->shots, source->is_simulated ? "simulated " : "",
                status->seconds, handheld_volume(run)->voxel);
    if (status->next_view.has_view) {
        const Vec3d place = status->next_view.model_from_scanner.translation;
        report_set(report, "next_view", json_transform(status->next_view.model_from_scanner));
        report_line(report, "About %.0f mm2 more could be seen from %.0f, %.0f, %.0f",
                    status->next_view.gain_mm2, place.x, place.y, place.z);
    }
    return !simulation || report_truth(job, run, simulation, error);
}
