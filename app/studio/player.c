#include "app/studio/player.h"

#include "app/studio/player_view.h"
#include "app/studio/timing_log.h"
#include "app/tracking/walk.h"
#include "base/deadline.h"
#include "base/file.h"
#include "vio/recording/recording.h"
#include "vio/recording/trajectory.h"

#include <stdlib.h>

static const double SIMULATED_SECONDS = 30.0;
/* A longer break in the frames is not sat through. */
static const double MAX_WAIT_MS = 1000.0;

struct Player {
    Path path; /* Empty for the simulated walk. */
    DeviceChoice device_choice;
    void (*wake)(void *context);
    pthread_t thread;
    PlayerView shown; /* The window's. */

    /* The playing thread's. */
    Feed feed;
    Warnings warnings;
    TimingLog timing_log;
    bool lacks_memory;
    FeatureFrame features; /* These two join the view together with their picture. */
    Motion motion;

    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t changed;
    bool is_paused, hurries, is_closing;
    PlayerView view;
    StampedPose *poses;
    size_t pose_count, pose_capacity;
};

static void take_frame(void *context, const FeatureFrame *frame, const Motion *motion) {
    Player *player = context;
    player->features = *frame;
    player->motion = *motion;
}

static void take_pose(void *context, const Motion *motion) {
    Player *player = context;
    Pose truth = {.translation = {NAN, NAN, NAN}};
    if (player->feed.true_pose) {
        player->feed.true_pose(player->feed.context, motion->time_ns, &truth);
    }
    pthread_mutex_lock(&player->lock);
    if (player->pose_count == player->pose_capacity) {
        const size_t capacity = 2 * player->pose_capacity + 1024;
        StampedPose *poses = realloc(player->poses, capacity * sizeof *poses);
        player->poses = poses ? poses : player->poses;
        player->pose_capacity = poses ? capacity : player->pose_capacity;
        player->lacks_memory = !poses;
    }
    if (!player->lacks_memory) {
        const TrailPoint point = {vec3d_narrow(motion->world_from_imu.translation),
                                  vec3d_narrow(truth.translation), motion->restarts};
        player_view_extend_trail(&player->view, player->pose_count, point);
        player->poses[player->pose_count++] = (StampedPose){motion->time_ns, motion->world_from_imu};
    }
    pthread_mutex_unlock(&player->lock);
}

/* Ends a change of the view, which began by taking the lock. */
static void publish(Player *player, PlayerPhase phase) {
    player->view.phase = phase;
    player->view.warnings = player->warnings;
    player->view.version++;
    pthread_mutex_unlock(&player->lock);
    player->wake(NULL);
}

static bool show_frame(Player *player, const Replay *replay, Device *device, Error *error) {
    Timeline timeline = {0};
    device_take_stages(device, &timeline);
    PlayerView *view = &player->view;
    const ReplaySummary summary = replay_summary(replay);
    if (summary.frames == view->summary.frames) {
        return true;
    }
    pthread_mutex_lock(&player->lock);
    view->summary = summary;
    view->motion = player->motion;
    view->device = *device_info(device);
    view->time_s = seconds_between(player->feed.first_frame_ns, player->features.time_ns);
    view->duration_s = seconds_between(player->feed.first_frame_ns, player->feed.last_frame_ns);
    player_view_set_features(view, &player->features);
    const bool is_shown = player_view_set_picture(view, replay_image(replay)) && !player->lacks_memory;
    if (!replay_has_ended(replay)) { /* The last step only solves what was held back. */
        timing_add_scan(&player->timing_log, &view->timing, &timeline, 1, 0);
    }
    view->timing.held_bytes = device_memory(device).held_bytes;
    view->timing.peak_held_bytes = device_memory(device).peak_held_bytes;
    publish(player, PLAYER_RUNNING);
    return is_shown || FAIL_MEMORY(error);
}

/* False if the player is closing. */
static bool await_turn(Player *player, double due_ms) {
    const struct timespec deadline = time_after(due_ms - platform_clock_ms());
    pthread_mutex_lock(&player->lock);
    for (bool is_due = false; !player->is_closing && (player->is_paused || !(is_due || player->hurries));) {
        if (player->is_paused) {
            pthread_cond_wait(&player->changed, &player->lock);
        } else {
            is_due = pthread_cond_timedwait(&player->changed, &player->lock, &deadline) != 0;
        }
    }
    const bool goes_on = !player->is_closing;
    pthread_mutex_unlock(&player->lock);
    return goes_on;
}

static bool open_feed(Player *player, Error *error) {
    if (player->path.text[0]) {
        return recording_open(player->path.text, &(RecordingOptions){0}, &player->feed, NULL,
                              &player->warnings, error);
    }
    WalkSettings walk = walk_settings(ROUTE_HANDHELD, SIMULATED_SECONDS, 752, 480);
    walk.exposure_swing = 0.2f;
    return walk_feed(&walk, &player->feed, error);
}

static bool play_on(Player *player, Device *device, Error *error) {
    ReplaySettings settings = {.odometry = DEFAULT_ODOMETRY, .on_pose = take_pose};
    settings.odometry.on_frame = take_frame;
    settings.odometry.context = player;
    Replay *replay = open_feed(player, error)
                         ? replay_open(device, &player->feed, &settings, &player->warnings, error)
                         : NULL;
    bool is_sound = replay != NULL;
    for (double due_ms = 0.0; is_sound && !replay_has_ended(replay) && await_turn(player, due_ms);) {
        const double start_ms = platform_clock_ms();
        const double before_s = player->view.time_s;
        is_sound = replay_step(replay, error) && show_frame(player, replay, device, error);
        due_ms = start_ms + MIN(1e3 * (player->view.time_s - before_s), MAX_WAIT_MS);
    }
    replay_close(replay);
    feed_close(&player->feed);
    return is_sound;
}

static bool play_from_start(Player *player, DeviceKind kind, Error *error) {
    pthread_mutex_lock(&player->lock);
    player->pose_count = player->view.trail_count = 0;
    player->view.timing = timing_report_empty();
    pthread_mutex_unlock(&player->lock);
    Device *device = device_open(kind, error);
    const bool played = device && play_on(player, device, error);
    if (!device) {
        error->kind = ERROR_GPU;
    }
    device_close(device);
    return played;
}

static void *play(void *context) {
    Player *player = context;
    Error error = {0};
    bool played =
        play_from_start(player, player->device_choice == CHOOSE_CPU ? DEVICE_CPU : DEVICE_CUDA, &error);
    if (!played && error.kind == ERROR_GPU && player->device_choice == CHOOSE_AUTO) {
        if (player->view.summary.frames > 0) {
            warnings_add(&player->warnings, "%s; the recording is played again on the CPU", error.message);
        }
        played = play_from_start(player, DEVICE_CPU, &error);
    }
    platform_join_helper_threads();
    pthread_mutex_lock(&player->lock);
    player->view.failure = error;
    publish(player, played ? PLAYER_ENDED : PLAYER_FAILED);
    return NULL;
}

static void release(Player *player) {
    pthread_cond_destroy(&player->changed);
    pthread_mutex_destroy(&player->lock);
    free(player->view.picture);
    free(player->shown.picture);
    free(player->poses);
    free(player);
}

Player *player_open(const char *path, DeviceChoice device, void (*wake)(void *context), Error *error) {
    Player *player = calloc(1, sizeof *player);
    if (!player) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    player->path = path_join("", path);
    player->device_choice = device;
    player->wake = wake;
    pthread_mutex_init(&player->lock, NULL);
    pthread_cond_init(&player->changed, NULL);
    if (pthread_create(&player->thread, NULL, play, player) != 0) {
        release(player);
        error_set(error, ERROR_FAILED, "cannot start a thread to play the recording");
        return NULL;
    }
    return player;
}

void player_close(Player *player) {
    if (player) {
        pthread_mutex_lock(&player->lock);
        player->is_closing = true;
        pthread_cond_signal(&player->changed);
        pthread_mutex_unlock(&player->lock);
        pthread_join(player->thread, NULL);
        release(player);
    }
}

const PlayerView *player_update(Player *player) {
    pthread_mutex_lock(&player->lock);
    if (player->shown.version != player->view.version) {
        /* The two pictures change places, unless the window has the newest already. */
        Color *held = player->shown.picture;
        const bool is_new = player->shown.summary.frames != player->view.summary.frames;
        player->shown = player->view;
        *(is_new ? &player->view.picture : &player->shown.picture) = held;
    }
    pthread_mutex_unlock(&player->lock);
    return &player->shown;
}

void player_set_pace(Player *player, bool is_paused, bool hurries) {
    pthread_mutex_lock(&player->lock);
    player->is_paused = is_paused;
    player->hurries = hurries;
    pthread_cond_signal(&player->changed);
    pthread_mutex_unlock(&player->lock);
}

bool player_export(Player *player, const char *path, Error *error) {
    Output output;
    if (!output_open(&output, path, error)) {
        return false;
    }
    pthread_mutex_lock(&player->lock);
    for (size_t i = 0; i < player->pose_count; i++) {
        trajectory_put_pose(output.stream, player->poses[i].time_ns, player->poses[i].pose);
    }
    pthread_mutex_unlock(&player->lock);
    return output_close(&output, true, error);
}
