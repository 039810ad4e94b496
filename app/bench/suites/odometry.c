/* Odometry at 752x480, with 200 features and a window of 10. Frames differ in cost, so these are means over a
 * sequence, from its first frame, and not medians.
 *
 *   vio.frame          a frame and its IMU samples, with the front end beside the solve
 *   vio.frame.serial   one after the other: the wait for a frame's own pose
 *   vio.hour           the first over an hour of frames, for its memory; only if it is named in full */
#include "app/bench/bench.h"
#include "app/bench/loop.h"
#include "base/platform.h"

#include <stdlib.h>

enum {
    SEQUENCE_FRAMES = 4 * LOOP_FRAMES,
    HOUR_FRAMES = 20 * 3600,
};

typedef struct {
    Device *device;
    Loop *loop;
    bool overlaps;
    uint32_t frames;
    cJSON *stages; /* If not NULL, it gets their means, at the cost of a wait after each frame. */

    double mean_ms;
    uint32_t posed;
    uint64_t features;
    uint64_t allocations; /* After the first frame. */
} Replay;

static void count_frame(void *context, const FeatureFrame *frame, const Motion *motion) {
    Replay *replay = context;
    replay->posed += motion_has_pose(motion);
    replay->features += frame->count;
}

static void add_stages(const Replay *replay) {
    Timeline timeline;
    timeline.count = 0;
    device_take_stages(replay->device, &timeline);
    for (int i = 0; i < timeline.count; i++) {
        const Stage *stage = &timeline.stages[i];
        cJSON *mean = cJSON_GetObjectItem(replay->stages, stage->name);
        mean = mean ? mean : cJSON_AddNumberToObject(replay->stages, stage->name, 0.0);
        if (mean) {
            cJSON_SetNumberHelper(mean, mean->valuedouble + stage->duration_ms / replay->frames);
        }
    }
}

static bool play(Replay *replay, Error *error) {
    OdometrySettings settings = DEFAULT_ODOMETRY;
    settings.overlaps = replay->overlaps;
    settings.on_frame = count_frame;
    settings.context = replay;
    Odometry *odometry = loop_rewind(replay->loop, error)
                             ? odometry_create(replay->device, &replay->loop->feed.rig, &settings, error)
                             : NULL;
    device_take_stages(replay->device, NULL);
    device_mute_stages(replay->device, !replay->stages);
    const double start_ms = platform_clock_ms();
    uint64_t warm_allocations = 0;
    bool played = odometry != NULL;
    for (uint32_t frame = 0; played && frame < replay->frames; frame++) {
        played = loop_play(replay->loop, odometry, frame, error);
        warm_allocations = frame == 0 ? device_memory(replay->device).allocations : warm_allocations;
        if (replay->stages) {
            add_stages(replay);
        }
    }
    played = played && odometry_flush(odometry, error) && device_finish(replay->device, error);
    replay->mean_ms = (platform_clock_ms() - start_ms) / replay->frames;
    replay->allocations = device_memory(replay->device).allocations - warm_allocations;
    device_mute_stages(replay->device, false);
    odometry_destroy(odometry);
    return played;
}

static bool measure(Bench *bench, const char *name, Loop *loop, bool overlaps, uint32_t frames,
                    Error *error) {
    if (!bench_names(bench, name)) {
        return true;
    }
    /* The pass that takes the stages also warms up. */
    Replay staged = {bench->device, loop, overlaps, SEQUENCE_FRAMES, .stages = cJSON_CreateObject()};
    Replay timed = {bench->device, loop, overlaps, frames, .stages = NULL};
    bool measured = play(&staged, error);
    device_trim(bench->device);
    if (!measured || !play(&timed, error)) {
        cJSON_Delete(staged.stages);
        return FAIL_IN(error, "%s", name);
    }
    cJSON_AddNumberToObject(bench->results, name, round(1e4 * timed.mean_ms) / 1e4);
    cJSON_AddItemToObject(cJSON_AddObjectToObject(bench->details, name), "stages_ms", staged.stages);
    bench_note(bench, name, "frames", frames);
    bench_note(bench, name, "frames_with_pose", timed.posed);
    bench_note(bench, name, "features", (double)timed.features / frames);
    bench_note(bench, name, "memory_mb", round((double)device_memory(bench->device).peak_held_bytes / 1e6));
    bench_note(bench, name, "allocations", (double)timed.allocations);
    return true;
}

static bool run(Bench *bench, Error *error) {
    const bool wants_hour = bench->only && strstr(bench->only, "vio.hour");
    if (!wants_hour && !bench_wants(bench, "vio.frame")) {
        return true;
    }
    Loop loop;
    const WalkSettings settings = loop_settings(752, 480);
    const bool measured = loop_create(&loop, &settings, LOOP_FRAMES, error) &&
                          measure(bench, "vio.frame", &loop, true, SEQUENCE_FRAMES, error) &&
                          measure(bench, "vio.frame.serial", &loop, false, SEQUENCE_FRAMES, error) &&
                          (!wants_hour || measure(bench, "vio.hour", &loop, true, HOUR_FRAMES, error));
    loop_free(&loop);
    return measured;
}

const Suite odometry_suite = {run};
