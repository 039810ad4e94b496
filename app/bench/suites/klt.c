/* vio.klt: a frame of 752x480 from the host's memory to 200 features followed both ways, back on the host. */
#include "app/bench/bench.h"
#include "app/bench/loop.h"
#include "base/file.h"
#include "vio/tracker/tracker.h"
#include "vio/tracker/tracks.h"

#include <stdlib.h>

enum {
    FEATURES = 200,
    SAVED_FRAMES = 41,
};

typedef struct {
    Loop loop;
    FeatureFrame first, frame;
    Tracks tracks;
    Flow flow;
} Inputs;

static bool follow(void *context, Error *error) {
    Inputs *inputs = context;
    flow_load(&inputs->flow, &inputs->loop.frames[1]);
    flow_track(&inputs->flow, inputs->tracks.count);
    return flow_collect(&inputs->flow, error);
}

static bool track(Tracker *tracker, const Loop *loop, uint32_t index, FeatureFrame *frame, Error *error) {
    FrameVerdict verdict;
    tracker_begin(tracker, loop_time_ns(loop, index), &loop->frames[index],
                  loop_turn(loop, MAX(index, 1) - 1, index));
    return tracker_finish(tracker, frame, &verdict, error);
}

/* The frames, and in each what became of the first one's features, beside the truth. */
static bool save(Inputs *inputs, Tracker *tracker, const char *folder, Error *error) {
    const Loop *loop = &inputs->loop;
    Output table;
    if (!output_open(&table, path_join(folder, "vio.klt.csv").text, error)) {
        return false;
    }
    fputs("frame,id,x,y,true_x,true_y\n", table.stream);
    bool saved = true;
    for (uint32_t index = 0; saved && index < SAVED_FRAMES; index++) {
        const FeatureFrame *frame = index == 0 ? &inputs->first : &inputs->frame;
        char name[32];
        snprintf(name, sizeof name, "vio.klt.%u.pgm", index);
        saved = image_write(path_join(folder, name).text, &loop->frames[index], error) &&
                (index == 0 || track(tracker, loop, index, &inputs->frame, error));
        for (uint32_t id = 0, next = 0; saved && id < inputs->first.count; id++) {
            const bool lives = next < frame->count && frame->features[next].id == id;
            const Vec2 found = lives ? frame->features[next++].pixel : vec2(NAN, NAN);
            const Vec2 truth = loop_pixel(loop, index, loop_point(loop, 0, inputs->first.features[id].pixel));
            fprintf(table.stream, "%u,%u,%.4f,%.4f,%.4f,%.4f\n", index, id, found.x, found.y, truth.x,
                    truth.y);
        }
    }
    return output_close(&table, saved, error);
}

static bool find_features(Bench *bench, Inputs *inputs, Error *error) {
    Tracker *tracker = tracker_create(bench->device, &inputs->loop.feed.rig.lens, FEATURES, error);
    const bool found = tracker && track(tracker, &inputs->loop, 0, &inputs->first, error) &&
                       (!bench->save || save(inputs, tracker, bench->save, error));
    tracker_destroy(tracker);
    return found;
}

/* The hardest frame of a track is its first: only the gyro predicts it, and its anchor must be made. */
static bool measure(Bench *bench, Inputs *inputs, Error *error) {
    const TrackingLens *lens = &inputs->loop.feed.rig.lens;
    Flow *flow = &inputs->flow;
    if (!flow_create(flow, bench->device, lens->width, lens->height, error)) {
        return false;
    }
    flow_load(flow, &inputs->loop.frames[0]);
    flow_advance(flow);
    inputs->tracks.count = inputs->first.count;
    for (uint32_t i = 0; i < inputs->first.count; i++) {
        inputs->tracks.tracks[i] = (Track){inputs->first.features[i], .anchor_shape = {1, 0, 0, 1},
                                           .anchor = i, .renews_anchor = true};
    }
    tracks_predict(&inputs->tracks, lens, &(CameraStep){loop_turn(&inputs->loop, 0, 1), 0.05}, flow->jobs);
    if (!bench_measure(bench, &(Benchmark){.name = "vio.klt", .context = inputs, .run = follow}, error)) {
        return false;
    }
    uint32_t found = 0;
    for (uint32_t i = 0; i < inputs->tracks.count; i++) {
        found += flow->results[i].is_found;
    }
    bench_note(bench, "vio.klt", "features", inputs->tracks.count);
    bench_note(bench, "vio.klt", "found", found);
    return true;
}

static bool run(Bench *bench, Error *error) {
    if (!bench_names(bench, "vio.klt")) {
        return true;
    }
    Inputs *inputs = calloc(1, sizeof *inputs);
    if (!inputs) {
        return FAIL_MEMORY(error);
    }
    const WalkSettings settings = loop_settings(752, 480);
    const bool measured = loop_create(&inputs->loop, &settings, bench->save ? SAVED_FRAMES : 2, error) &&
                          find_features(bench, inputs, error) && measure(bench, inputs, error);
    flow_free(&inputs->flow);
    loop_free(&inputs->loop);
    free(inputs);
    return measured;
}

const Suite klt_suite = {run};
