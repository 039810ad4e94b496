#include "app/handheld/placing.h"

#include "pointcloud/align/evidence.h"
#include "pointcloud/align/fit.h"

enum {
    VERDICT_SAMPLES = 8192
};

static const double REACH_SIGMAS = 3.0;
static const double LEAST_OVERLAP = 0.15;
/* Of the area that agrees. Sound shots stay below a fifth of it. */
static const double MOST_CONFLICT = 0.05;
static const double LEAST_UP_COSINE = 0.98;

static void accept(const IcpResult *fit, ShotRecord *record) {
    record->verdict = SHOT_FUSED;
    record->model_from_scanner = fit->fixed_from_moving;
    record->overlap = fit->overlap;
    record->rms_mm = fit->rms;
    record->slides = fit->slide_count;
}

bool place_near(const AlignView *model, const AlignView *shot, const PoseGuess *guess, ShotRecord *record,
                Error *error) {
    PoseInformation prior = {{{0}}};
    for (int i = 0; i < 3; i++) {
        prior.at[i][i] = 1.0 / (guess->turn_rad * guess->turn_rad);
        prior.at[3 + i][3 + i] = 1.0 / (guess->shift_mm * guess->shift_mm);
    }
    const IcpSettings settings = {
        .reach = REACH_SIGMAS * (guess->shift_mm + guess->turn_rad * guess->depth_mm), .prior = &prior};
    IcpResult fit;
    if (!align_icp(model, shot, guess->model_from_scanner, &settings, &fit, error)) {
        return false;
    }
    const Contact contact = contact_of(model, shot, fit.fixed_from_moving, 1.0f, VERDICT_SAMPLES);
    Evidence evidence;
    if (!contacts_weigh(model->memory.device, &contact, 1, 1.0f, &evidence, error)) {
        return false;
    }
    const Vec3d middle = view_pivot(shot);
    const double correction = vec3d_length(
        vec3d_sub(pose_apply(fit.fixed_from_moving, middle), pose_apply(guess->model_from_scanner, middle)));
    if (evidence.overlap < LEAST_OVERLAP) {
        record->verdict = SHOT_APART;
    } else if (evidence_conflict(&evidence) > MOST_CONFLICT || correction > 2.0 * settings.reach) {
        record->verdict = SHOT_MISFIT;
    } else {
        accept(&fit, record);
        record->correction_mm = correction;
    }
    return true;
}

bool place_anywhere(const AlignView *model, const AlignView *shot, Vec3d up, ShotRecord *record,
                    Error *error) {
    AlignedPair pair;
    if (!align_pair(model, shot, &pair, error)) {
        return false;
    }
    record->verdict = SHOT_NOT_FOUND;
    if (pair.grade >= GRADE_FAIR && !pair.is_ambiguous && pair.fit.slide_count == 0 &&
        mat3d_apply(pair.fit.fixed_from_moving.rotation, up).z > LEAST_UP_COSINE) {
        accept(&pair.fit, record);
        record->has_recovered = true;
    }
    return true;
}
