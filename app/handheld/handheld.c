/* A run's loop: following the scanner, and choosing when to shoot. */
#include "app/handheld/run.h"

#include <stdlib.h>

const HandheldSettings DEFAULT_HANDHELD = HANDHELD_DEFAULTS;

enum {
    STEADINESS_INSTANTS = 9
};

/* How far back steadiness looks. The IMU alone needs longer, to tell gravity from tremor. */
static const int64_t STEADINESS_NS = 100000000;
static const int64_t REST_NS = 250000000;
/* Odometry's last frame is no start for a motion that begins this much later. */
static const int64_t STALE_NS = 500000000;
/* After so long without a frame, the pose is the IMU's alone. */
static const int64_t OVERDUE_NS = 250000000;
/* The tracking camera may see the fringes, and so skip the frames of a shot and the one after. */
static const int64_t DAZZLED_NS = 100000000;

static void note_motion(void *context, const FeatureFrame *frame, const Motion *motion) {
    (void)frame;
    Handheld *run = context;
    run->motion = *motion;
    run->anchor.coasted_s = MAX(run->anchor.coasted_s, seconds_between(run->tracked_ns, motion->time_ns));
    run->tracked_ns = motion->state == TRACKING_GOOD ? motion->time_ns : run->tracked_ns;
}

Handheld *handheld_create(Device *device, HandheldSource *source, const HandheldSettings *settings,
                          Error *error) {
    Handheld *run = calloc(1, sizeof *run);
    if (!run) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    run->device = device;
    run->source = source;
    run->settings = *settings;
    run->status.model_from_scanner.rotation = mat3d_identity();
    run->next_shot_ns = INT64_MIN;
    run->has_moved = true;
    run->guide.rig = source->model->rig;
    run->guide.new_view_degrees = settings->new_view_degrees;
    fused_start(&run->model, device, settings->voxel_mm, settings->refines);
    run->developer = developer_create(device, source->model, &settings->scan, error);
    if (run->developer && settings->uses_odometry) {
        OdometrySettings odometry = DEFAULT_ODOMETRY;
        odometry.overlaps = false;
        odometry.on_frame = note_motion;
        odometry.context = run;
        run->odometry = odometry_create(device, &source->rig.sensors, &odometry, error);
    }
    if (!run->developer || (settings->uses_odometry && !run->odometry)) {
        handheld_destroy(run);
        return NULL;
    }
    return run;
}

void handheld_destroy(Handheld *run) {
    if (run) {
        align_view_free(run->unsettled_view);
        cloud_free(&run->unsettled);
        guide_free(&run->guide);
        fused_free(&run->model);
        developer_destroy(run->developer);
        odometry_destroy(run->odometry);
        free(run->shots);
        free(run);
    }
}

bool run_motion_for(const Handheld *run, int64_t from_ns, int64_t until_ns, Motion *motion) {
    if (run->odometry) {
        *motion = run->motion;
        return motion_has_pose(motion) &&
               seconds_between(run->tracked_ns, motion->time_ns) <= LONGEST_COAST_S &&
               from_ns - motion->time_ns < STALE_NS && motion->time_ns - until_ns < STALE_NS;
    }
    from_ns = MIN(from_ns, until_ns - REST_NS);
    if (from_ns < run->first_sample_ns) {
        return false;
    }
    *motion = hand_at_rest(&run->imu, from_ns, until_ns);
    return true;
}

static bool is_coasting(const Handheld *run, int64_t now_ns) {
    return run->odometry && (run->motion.state != TRACKING_GOOD || now_ns - run->motion.time_ns > OVERDUE_NS);
}

static HandheldState state_of(const Handheld *run, bool has_motion, int64_t now_ns) {
    if (!has_motion) {
        return run->status.state == HANDHELD_STARTING ? HANDHELD_STARTING : HANDHELD_LOST;
    }
    if (!run->odometry) {
        return HANDHELD_TRACKING;
    }
    const bool is_dazzled = run->status.is_shooting || now_ns < run->next_shot_ns + DAZZLED_NS;
    if (is_coasting(run, now_ns) && !is_dazzled) {
        return HANDHELD_COASTING;
    }
    return run_has_model(run) && !run_is_anchored(run) ? HANDHELD_RECOVERING : HANDHELD_TRACKING;
}

static void judge_steadiness(Handheld *run, Motion motion, int64_t span_ns, int64_t now_ns) {
    HandheldStatus *status = &run->status;
    int64_t times_ns[STEADINESS_INSTANTS];
    for (int i = 0; i < STEADINESS_INSTANTS; i++) {
        times_ns[i] = now_ns - span_ns + span_ns * i / (STEADINESS_INSTANTS - 1);
    }
    const Sweep sweep = hand_sweep(&run->imu, &run->source->rig, motion, times_ns, STEADINESS_INSTANTS,
                                   developer_depth_mm(run->developer), NULL);
    status->speed_mm_s = sweep.reach_mm / seconds_between(0, STEADINESS_NS / 2);
    status->steadiness = 1.0 / (1.0 + status->speed_mm_s / run->settings.max_speed_mm_s);
    status->is_steady = status->steadiness >= STEADY_ENOUGH;
    run->has_moved |= !status->is_steady;
}

static void follow(Handheld *run) {
    HandheldStatus *status = &run->status;
    const int64_t now_ns = imu_log_newest_ns(&run->imu);
    const int64_t span_ns = run->odometry ? STEADINESS_NS : REST_NS;
    Motion motion;
    const bool has_motion = run_motion_for(run, now_ns - span_ns, now_ns, &motion);
    const HandheldState state = state_of(run, has_motion, now_ns);
    status->losses += state == HANDHELD_LOST && status->state != HANDHELD_LOST;
    status->state = state;
    status->seconds = seconds_between(run->first_sample_ns, now_ns);
    status->has_pose = has_motion && run_is_anchored(run);
    status->is_steady = false;
    status->steadiness = status->speed_mm_s = 0.0;
    if (has_motion) {
        judge_steadiness(run, motion, span_ns, now_ns);
    }
    status->is_view_new = run->odometry || run->has_moved;
    if (status->has_pose) {
        const Pose now =
            handheld_scanner_pose(&run->source->rig, hand_carry(&run->imu, motion, now_ns).world_from_imu);
        status->model_from_scanner = pose_multiply(run->anchor.model_from_world, now);
        status->is_view_new = !run->unsettled_view &&
                              guide_is_new(&run->guide, (Viewpoint){status->model_from_scanner,
                                                                    developer_depth_mm(run->developer)});
    }
}

static void consider_shot(Handheld *run) {
    HandheldStatus *status = &run->status;
    const int64_t now_ns = imu_log_newest_ns(&run->imu);
    if (run->source->request_shot && !status->is_shooting && !is_coasting(run, now_ns) && status->is_steady &&
        status->is_view_new && now_ns >= run->next_shot_ns) {
        status->is_shooting = true;
        run->source->request_shot(run->source->context);
    }
}

static void take_sample(Handheld *run, const ImuSample *sample) {
    run->first_sample_ns = run->imu.count == 0 ? sample->time_ns : run->first_sample_ns;
    imu_log_add(&run->imu, sample);
    if (run->odometry) {
        odometry_add_imu(run->odometry, sample);
    }
}

/* Also returns after a while of samples alone, so that a camera that has stopped is noticed. */
static bool take_samples(Handheld *run, SourceEvent *event, Error *error) {
    const int most_samples = 20;
    for (int i = 0; i < most_samples; i++) {
        if (!run->source->next(run->source->context, event, error)) {
            return false;
        }
        if (event->kind != SOURCE_SAMPLE) {
            break;
        }
        take_sample(run, &event->sample);
    }
    return true;
}

bool handheld_step(Handheld *run, Warnings *warnings, Error *error) {
    if (run->unsettled_view) {
        return run_settle(run, warnings, error);
    }
    SourceEvent event = {.kind = SOURCE_ENDED};
    if (!run->status.has_ended && !take_samples(run, &event, error)) {
        return false;
    }
    run->status.has_ended = event.kind == SOURCE_ENDED;
    const bool is_shot = event.kind == SOURCE_SHOT || event.kind == SOURCE_SHOT_FAILED;
    if (is_shot ? !run_take_shot(run, &event, warnings, error)
                : event.kind == SOURCE_FRAME && run->odometry &&
                      !odometry_add_frame(run->odometry, event.frame_ns, event.frame, error)) {
        return false;
    }
    if (run->imu.count > 0 && !run->status.has_ended) {
        follow(run);
        consider_shot(run);
    }
    return true;
}

static bool explain_no_model(const HandheldStatus *status, Error *error) {
    if (status->shots > 0) {
        return FAIL(error, "none of the %u shots could be used; the last because %s", status->shots,
                    shot_verdict_reason(status->last_shot.verdict));
    }
    return status->state == HANDHELD_STARTING
               ? FAIL(error, "no shot was taken, since tracking never started: give the tracking camera "
                             "something to see")
               : FAIL(error, "no shot was taken, since the scanner was never steady enough: pause, or allow "
                             "more speed");
}

bool handheld_finish(Handheld *run, Warnings *warnings, Error *error) {
    HandheldStatus *status = &run->status;
    if (!run_has_model(run)) {
        return explain_no_model(status, error);
    }
    if ((run->unsettled_view && !run_settle(run, warnings, error)) ||
        !fused_refine(&run->model, warnings, error)) {
        return false;
    }
    int kept = 0;
    uint32_t sliding = 0;
    for (uint32_t i = 0; i < status->shots; i++) {
        if (run->shots[i].verdict == SHOT_FUSED && kept < run->model.kept_count) {
            run->shots[i].model_from_scanner = run->model.kept[kept++].pose;
        }
        sliding += run->shots[i].slides > 0;
    }
    if (sliding > 0) {
        warnings_add(warnings,
                     "the surface is flat or symmetric in %u of the shots, so loops are not closed, and "
                     "along it they %s",
                     sliding, run->odometry ? "are only as exact as the tracking" : "may lie anywhere");
    }
    status->model_revision++;
    return true;
}

const HandheldStatus *handheld_status(const Handheld *run) {
    return &run->status;
}

const ShotRecord *handheld_shots(const Handheld *run) {
    return run->shots;
}

const Cloud *handheld_model(const Handheld *run) {
    return &run->model.surface;
}

const Cloud *handheld_unseen(const Handheld *run) {
    return &run->guide.unseen;
}

Tsdf *handheld_volume(Handheld *run) {
    return &run->model.volume;
}
