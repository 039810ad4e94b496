#include "vio/replay/replay.h"

#include "base/platform.h"
#include "vio/recording/stamp.h"
#include "vio/replay/frame_queue.h"
#include "vio/replay/rig_check.h"

#include <inttypes.h>
#include <stdlib.h>

/* With fewer on average, the frames are to blame if tracking never starts. */
static const double FEW_FEATURES = 20.0;
static const double SHORT_RECORDING_S = 2.0;

struct Replay {
    const Feed *feed;
    ReplaySettings settings;
    Warnings *warnings;
    Odometry *odometry;
    FrameQueue *queue;
    Image image, earlier_image;
    int64_t image_ns;
    int64_t frame_ns;  /* The stamp of the frame that was solved last. */
    int64_t sample_ns; /* Of the newest sample. */
    bool has_samples_left;
    bool has_ended;
    Error first_unreadable;

    RigCheck rig_check;
    bool is_rig_judged;
    ReplaySummary summary;
    uint64_t feature_sum;
    PathSums path_sums;
};

static void take_pose(Replay *replay, const Motion *motion) {
    ReplaySummary *summary = &replay->summary;
    if (!motion_has_pose(motion) || (summary->poses > 0 && motion->time_ns <= summary->last_pose.time_ns)) {
        return;
    }
    const Vec3d position = motion->world_from_imu.translation;
    if (summary->poses++ == 0) {
        summary->first_pose_s = fmax(seconds_between(replay->feed->first_frame_ns, replay->frame_ns), 0.0);
    } else if (motion->restarts == summary->last_pose.restarts) {
        summary->distance_m +=
            vec3d_length(vec3d_sub(position, summary->last_pose.world_from_imu.translation));
    }
    summary->last_pose = *motion;
    Pose truth;
    if (replay->feed->true_pose && replay->feed->true_pose(replay->feed->context, motion->time_ns, &truth)) {
        path_sums_add(&replay->path_sums, position, truth.translation);
    }
    if (replay->settings.on_pose) {
        replay->settings.on_pose(replay->settings.odometry.context, motion);
    }
}

static void take_frame(void *context, const FeatureFrame *frame, const Motion *motion) {
    Replay *replay = context;
    replay->summary.frames++;
    replay->summary.states[motion->state]++;
    replay->feature_sum += frame->count;
    replay->frame_ns = frame->time_ns;
    rig_check_add_frame(&replay->rig_check, frame);
    if (!replay->settings.at_imu_rate) {
        take_pose(replay, motion);
    }
    if (replay->settings.odometry.on_frame) {
        replay->settings.odometry.on_frame(replay->settings.odometry.context, frame, motion);
    }
}

Replay *replay_open(Device *device, const Feed *feed, const ReplaySettings *settings, Warnings *warnings,
                    Error *error) {
    Replay *replay = calloc(1, sizeof *replay);
    if (!replay) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    replay->feed = feed;
    replay->settings = *settings;
    replay->warnings = warnings;
    replay->sample_ns = INT64_MIN;
    replay->has_samples_left = true;
    replay->rig_check.rig = feed->rig;
    replay->is_rig_judged = settings->trusts_rig;
    replay->summary.first_pose_s = NAN;

    OdometrySettings odometry = settings->odometry;
    odometry.overlaps &= !settings->at_imu_rate;
    odometry.on_frame = take_frame;
    odometry.context = replay;
    replay->odometry = odometry_create(device, &feed->rig, &odometry, error);
    replay->queue = replay->odometry ? frame_queue_open(feed, error) : NULL;
    if (!replay->queue) {
        replay_close(replay);
        return NULL;
    }
    return replay;
}

void replay_close(Replay *replay) {
    if (replay) {
        frame_queue_close(replay->queue);
        odometry_destroy(replay->odometry);
        image_free(&replay->image);
        image_free(&replay->earlier_image);
        free(replay);
    }
}

static void take_pose_at_sample(Replay *replay) {
    if (replay->settings.at_imu_rate) {
        const Motion motion = odometry_predict(replay->odometry, replay->sample_ns);
        take_pose(replay, &motion);
    }
}

/* Up to the first past the frame's instant, wherever its estimate goes. Each gets its pose once any frame
 * before it has been solved, as it would live. */
static bool add_samples(Replay *replay, int64_t frame_ns, Error *error) {
    const int64_t offset_ns = llround(1e9 * replay->feed->rig.time_offset_s);
    const int64_t estimate_ns = llround(1e9 * odometry_rig(replay->odometry).time_offset_s);
    while (replay->has_samples_left && replay->sample_ns <= frame_ns + MAX(offset_ns, estimate_ns)) {
        take_pose_at_sample(replay);
        ImuSample sample;
        const FeedOutcome outcome = replay->feed->next_sample(replay->feed->context, &sample, error);
        if (outcome == FEED_FAILED) {
            return false;
        }
        replay->has_samples_left = outcome == FEED_GIVEN;
        if (replay->has_samples_left) {
            replay->sample_ns = sample.time_ns;
            odometry_add_imu(replay->odometry, &sample);
            rig_check_add_sample(&replay->rig_check, &sample);
        }
    }
    return true;
}

static bool judge_rig(Replay *replay, Error *error) {
    const bool was_judged = replay->is_rig_judged;
    replay->is_rig_judged = true;
    return was_judged ||
           rig_check_judge(&replay->rig_check, replay->settings.odometry.estimator.estimates_extrinsics,
                           replay->warnings, error);
}

static void warn_of_frames(Replay *replay, uint64_t count, const char *what) {
    if (count > 0) {
        warnings_add(replay->warnings, "%" PRIu64 " %s %s", count, count == 1 ? "frame was" : "frames were",
                     what);
    }
}

static void warn_of_losses(Replay *replay, const ReplaySummary *summary) {
    if (summary->unreadable_frames > 0) {
        warnings_add(replay->warnings, "%" PRIu64 " of the frames could not be read; the first: %s",
                     summary->unreadable_frames, replay->first_unreadable.message);
    }
    warn_of_frames(replay, summary->passed_over.blank_frames, "black or without texture, and not tracked");
    warn_of_frames(replay, summary->passed_over.repeated_frames,
                   "a repeat of the picture before, and not tracked");
    warn_of_frames(replay, summary->passed_over.pattern_frames,
                   "lit by the projector's pattern, and not tracked");
    warn_of_frames(replay, summary->passed_over.unmatched_frames, "too unlike the one before to be tracked");
    warn_of_frames(replay, summary->states[TRACKING_LOST], "left without a pose, as tracking was lost");
    if (summary->last_pose.restarts > 0) {
        warnings_add(replay->warnings,
                     "tracking started afresh %u %s; no measurement ties the poses before to those after",
                     summary->last_pose.restarts, summary->last_pose.restarts == 1 ? "time" : "times");
    }
}

static bool fail_to_start(const Replay *replay, const ReplaySummary *summary, Error *error) {
    const double duration_s = seconds_between(replay->feed->first_frame_ns, replay->feed->last_frame_ns);
    if (summary->mean_features < FEW_FEATURES) {
        return FAIL(error,
                    "tracking never started: the frames have only %.0f features on average; they need light, "
                    "texture and focus, and no projected pattern",
                    summary->mean_features);
    }
    return FAIL(
        error, "tracking never started in %.1f s of frames: %s", duration_s,
        duration_s < SHORT_RECORDING_S
            ? "it needs about two seconds"
            : "it needs a second of rest, or motion that changes speed; also check the sensor files, and "
              "that one clock stamps the camera and the IMU");
}

static bool finish(Replay *replay, Error *error) {
    replay->has_ended = true;
    if (!odometry_flush(replay->odometry, error) || !judge_rig(replay, error)) {
        return false;
    }
    take_pose_at_sample(replay);
    const ReplaySummary summary = replay_summary(replay);
    warn_of_losses(replay, &summary);
    return summary.poses > 0 || fail_to_start(replay, &summary, error);
}

bool replay_step(Replay *replay, Error *error) {
    const double start_ms = platform_clock_ms();
    int64_t time_ns;
    Image image;
    const FeedOutcome outcome = frame_queue_next(replay->queue, &time_ns, &image, error);
    replay->summary.waited_ms += platform_clock_ms() - start_ms;
    if (outcome == FEED_ENDED) {
        return finish(replay, error);
    }
    if (outcome == FEED_UNREADABLE && replay->summary.unreadable_frames++ == 0) {
        replay->first_unreadable = *error;
    }
    if (outcome != FEED_GIVEN) {
        return outcome == FEED_UNREADABLE;
    }
    image_free(&replay->earlier_image);
    replay->earlier_image = replay->image;
    replay->image = image;
    replay->image_ns = time_ns;
    return add_samples(replay, time_ns, error) &&
           odometry_add_frame(replay->odometry, time_ns, &image, error) &&
           (!rig_check_is_full(&replay->rig_check) || judge_rig(replay, error));
}

bool replay_has_ended(const Replay *replay) {
    return replay->has_ended;
}

const Image *replay_image(const Replay *replay) {
    return replay->frame_ns == replay->image_ns ? &replay->image : &replay->earlier_image;
}

ReplaySummary replay_summary(const Replay *replay) {
    ReplaySummary summary = replay->summary;
    summary.passed_over = odometry_counts(replay->odometry);
    summary.mean_features = (double)replay->feature_sum / (double)MAX(summary.frames, 1);
    summary.rig = odometry_rig(replay->odometry);
    summary.compared_poses = replay->path_sums.count;
    summary.error = path_error(&replay->path_sums);
    return summary;
}
