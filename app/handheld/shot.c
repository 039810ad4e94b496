/* What becomes of one shot. */
#include "app/handheld/placing.h"
#include "app/handheld/run.h"

#include <stdlib.h>

/* How far odometry is taken to drift between two shots: standard deviations, on the wide side. */
static const double DRIFT_MM = 1.0;
static const double DRIFT_MM_PER_S = 1.0;
static const double DRIFT_PER_DISTANCE = 0.01;
static const double COASTING_MM_PER_S2 = 10.0;
static const double DRIFT_RAD = 0.003;
static const double DRIFT_RAD_PER_S = 0.001;
/* Without odometry, a shot that is found nowhere is tried from the pose of the one before. */
static const double BLIND_MM = 10.0;
static const double BLIND_RAD = 0.05;

/* The hand may speed up after a shot has begun, by this factor over the limit. */
static const double SPEED_ALLOWANCE = 1.5;
/* Of a shot. Rays that pass an outline hide a few percent. */
static const double MOST_HIDDEN = 0.2;
static const int64_t RETRY_NS = 100000000;
static const int64_t LONGEST_SHOT_NS = 2000000000;
static const uint32_t SHOT_SAMPLES = 30000;

typedef struct {
    Sweep sweep;
    Pose moved_from_still[MAX_FRAMES];
    Cloud cloud;
    AlignView *view;
    ShotRecord record;
} Take;

static ShotVerdict follow_motion(const Handheld *run, const SourceEvent *event, Take *take) {
    const HandheldRig *rig = &run->source->rig;
    const SensorRig sensors = run->odometry ? odometry_rig(run->odometry) : rig->sensors;
    const int64_t offset_ns =
        llround(1e9 * (rig->shares_camera ? sensors.time_offset_s : rig->shot_offset_s));
    const uint32_t count = capture_frame_count(event->shot);
    int64_t times_ns[MAX_FRAMES] = {0};
    for (uint32_t i = 0; i < count; i++) {
        times_ns[i] = event->stamps_ns[i] + offset_ns;
        if (!imu_log_covers(&run->imu, times_ns[i]) || (i > 0 && times_ns[i] < times_ns[i - 1])) {
            return SHOT_UNTRACKED;
        }
    }
    const int64_t last_ns = times_ns[count - 1];
    Motion motion;
    if (last_ns - times_ns[0] > LONGEST_SHOT_NS || !run_motion_for(run, times_ns[0], last_ns, &motion)) {
        return SHOT_UNTRACKED;
    }
    take->sweep = hand_sweep(&run->imu, rig, motion, times_ns, count, developer_depth_mm(run->developer),
                             take->moved_from_still);
    take->record.time_ns = take->sweep.middle_ns;
    take->record.motion_mm = take->sweep.reach_mm;
    const double most_mm =
        SPEED_ALLOWANCE * run->settings.max_speed_mm_s * seconds_between(take->sweep.middle_ns, last_ns);
    return take->sweep.reach_mm <= most_mm ? SHOT_FUSED : SHOT_SHAKEN;
}

static PoseGuess guess_from_odometry(const Handheld *run, const Take *take) {
    const Anchor *anchor = &run->anchor;
    const Pose pose = pose_multiply(anchor->model_from_world, take->sweep.world_from_scanner);
    const double seconds = fabs(seconds_between(anchor->time_ns, take->sweep.middle_ns));
    const double distance = vec3d_length(vec3d_sub(pose.translation, anchor->model_from_scanner.translation));
    return (PoseGuess){pose,
                       DRIFT_MM + DRIFT_MM_PER_S * sqrt(seconds) + DRIFT_PER_DISTANCE * distance +
                           COASTING_MM_PER_S2 * anchor->coasted_s * anchor->coasted_s,
                       DRIFT_RAD + DRIFT_RAD_PER_S * sqrt(seconds), developer_depth_mm(run->developer)};
}

/* ICP only sees surfaces that are near each other. It would accept a shot that is far along the table. */
static bool place_by_odometry(const Handheld *run, Take *take, Error *error) {
    const PoseGuess guess = guess_from_odometry(run, take);
    ShotRecord *record = &take->record;
    uint32_t count = 0;
    const LitPoint *probes = developer_probes(run->developer, &count);
    double hidden = 0.0;
    const bool done =
        place_near(run->model.view, take->view, &guess, record, error) &&
        (record->verdict != SHOT_FUSED ||
         guide_hidden_share(&run->guide, probes, count, record->model_from_scanner, &hidden, error));
    record->verdict = hidden > MOST_HIDDEN ? SHOT_MISFIT : record->verdict;
    return done;
}

static bool place(const Handheld *run, Take *take, Error *error) {
    const AlignView *model = run->model.view;
    const Mat3d levelled = take->sweep.world_from_scanner.rotation;
    const double depth_mm = developer_depth_mm(run->developer);
    ShotRecord *record = &take->record;
    if (!run_has_model(run)) {
        record->model_from_scanner = (Pose){levelled, mat3d_apply(levelled, vec3d(0, 0, -depth_mm))};
        return true;
    }
    ShotVerdict failure = SHOT_NOT_FOUND;
    if (run_is_anchored(run)) {
        if (!place_by_odometry(run, take, error)) {
            return false;
        }
        if (record->verdict == SHOT_FUSED) {
            return true;
        }
        failure = record->verdict;
    }
    if (!place_anywhere(model, take->view, levelled.rows[2], record, error)) {
        return false;
    }
    if (record->verdict == SHOT_FUSED) {
        return true;
    }
    record->verdict = failure;
    const PoseGuess unmoved = {run->anchor.model_from_scanner, BLIND_MM, BLIND_RAD, depth_mm};
    return run->odometry || place_near(model, take->view, &unmoved, record, error);
}

static bool develop_and_place(Handheld *run, const SourceEvent *event, Take *take, Error *error) {
    take->record.verdict = event->kind == SOURCE_SHOT ? follow_motion(run, event, take) : SHOT_SPOILT;
    if (take->record.verdict != SHOT_FUSED) {
        return true;
    }
    if (!developer_run(run->developer, event->shot, run->settings.compensates ? take->moved_from_still : NULL,
                       &take->cloud, error)) {
        return false;
    }
    device_stage(run->device, "place");
    if (take->cloud.count > 0) {
        take->view = align_view_create(&take->cloud, &(AlignViewSettings){SHOT_SAMPLES, true}, &(Error){0});
    }
    if (!take->view) {
        take->record.verdict = SHOT_EMPTY;
        return device_check(run->device, error);
    }
    return place(run, take, error);
}

static bool fuse(Handheld *run, Take *take, Warnings *warnings, Error *error) {
    const Pose pose = take->record.model_from_scanner;
    if (!fused_add(&run->model, &take->cloud, &take->record, warnings, error)) {
        return false;
    }
    run->anchor = (Anchor){pose_multiply(pose, pose_inverse(take->sweep.world_from_scanner)),
                           run->motion.restarts, take->sweep.middle_ns, pose, 0.0};
    run->unsettled = take->cloud;
    run->unsettled_view = take->view;
    take->cloud = (Cloud){0};
    take->view = NULL;
    run->has_moved = false;
    run->status.model_from_scanner = pose;
    run->status.model_revision++;
    run->status.recoveries += run->odometry && take->record.has_recovered;
    return true;
}

static bool note(Handheld *run, const ShotRecord *record, Error *error) {
    HandheldStatus *status = &run->status;
    ShotRecord *shots = realloc(run->shots, (status->shots + 1) * sizeof *shots);
    if (!shots) {
        return FAIL_MEMORY(error);
    }
    run->shots = shots;
    status->last_shot = shots[status->shots++] = *record;
    status->verdicts[record->verdict]++;
    status->is_shooting = false;
    run->next_shot_ns = imu_log_newest_ns(&run->imu) + RETRY_NS;
    return true;
}

bool run_take_shot(Handheld *run, const SourceEvent *event, Warnings *warnings, Error *error) {
    Take *take = calloc(1, sizeof *take);
    if (!take) {
        return FAIL_MEMORY(error);
    }
    take->record.time_ns = run->imu.count > 0 ? imu_log_newest_ns(&run->imu) : 0;
    const bool done = develop_and_place(run, event, take, error) &&
                      (take->record.verdict != SHOT_FUSED || fuse(run, take, warnings, error)) &&
                      note(run, &take->record, error);
    device_stage(run->device, NULL);
    align_view_free(take->view);
    cloud_free(&take->cloud);
    free(take);
    return done;
}

bool run_settle(Handheld *run, Warnings *warnings, Error *error) {
    const Viewpoint viewpoint = {run->anchor.model_from_scanner, developer_depth_mm(run->developer)};
    AlignView *view = run->unsettled_view;
    run->unsettled_view = NULL;
    device_stage(run->device, "settle");
    bool done =
        fused_settle(&run->model, &run->unsettled, view, viewpoint.model_from_scanner, warnings, error);
    device_stage(run->device, "guide");
    done = done && guide_add(&run->guide, &run->unsettled, viewpoint, &run->status.next_view, error);
    device_stage(run->device, NULL);
    run->status.unseen_revision++;
    cloud_free(&run->unsettled);
    return done;
}
