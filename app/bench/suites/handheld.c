/* A handheld shot, from its last frame in pinned memory to the model on the device, and to a picture of it.
 * Each repetition is the next shot of the simulated pass, so the model grows as it does in use. The pass is
 * slow to render on the CPU, where this runs only when --only names it. */
#include "app/handheld/handheld.h"
#include "app/bench/bench.h"
#include "app/handheld/simulation.h"
#include "app/studio/pinned_capture.h"
#include "app/viewer/offscreen.h"
#include "base/platform.h"

#include <stdlib.h>

typedef struct {
    Device *device;
    HandheldSource simulated, source;
    Handheld *run;
    Capture pinned;
    double last_frame_ms;
    Viewer *viewer; /* NULL for the model alone. */
    ViewCamera camera;
    uint64_t pictures;
} Pass;

static bool next_pinned(void *context, SourceEvent *event, Error *error) {
    Pass *pass = context;
    if (!pass->simulated.next(pass->simulated.context, event, error)) {
        return false;
    }
    if (event->kind != SOURCE_SHOT) {
        return true;
    }
    capture_unpin(&pass->pinned, pass->device);
    const bool done = capture_pin(&pass->pinned, event->shot, pass->device, error);
    event->shot = &pass->pinned;
    device_take_stages(pass->device, NULL);
    pass->last_frame_ms = platform_clock_ms();
    return done;
}

static void request_shot(void *context) {
    const Pass *pass = context;
    pass->simulated.request_shot(pass->simulated.context);
}

static void stop(Pass *pass) {
    if (pass->viewer) {
        viewer_show(pass->viewer, NULL, 0, &(Error){0});
    }
    handheld_destroy(pass->run);
    pass->run = NULL;
    handheld_source_close(&pass->simulated);
    capture_unpin(&pass->pinned, pass->device);
}

static bool start(Pass *pass, Error *error) {
    stop(pass);
    if (!handheld_simulate(pass->device, &(HandheldSimulation)HANDHELD_SIMULATION_DEFAULTS, &pass->simulated,
                           error)) {
        return false;
    }
    pass->source = (HandheldSource){pass->simulated.rig, pass->simulated.model, true, pass,
                                    next_pinned,         request_shot,          NULL};
    pass->run = handheld_create(pass->device, &pass->source, &DEFAULT_HANDHELD, error);
    return pass->run != NULL;
}

static bool draw(Pass *pass, Error *error) {
    const Pose scanner_from_model = pose_inverse(handheld_status(pass->run)->model_from_scanner);
    const ViewerItem item = {handheld_model(pass->run), ++pass->pictures,
                             .world_from_cloud = scanner_from_model};
    ViewerFrame frame;
    return viewer_show(pass->viewer, &item, 1, error) &&
           viewer_render(pass->viewer, &pass->camera, &DEFAULT_VIEWER_STYLE, &frame, error);
}

static bool take_next_shot(void *context, Error *error) {
    Pass *pass = context;
    for (int passes = 0; passes < 2; passes++) {
        if ((!pass->run || handheld_status(pass->run)->has_ended) && !start(pass, error)) {
            return false;
        }
        const HandheldStatus *status = handheld_status(pass->run);
        for (const uint32_t revision = status->model_revision; !status->has_ended;) {
            if (!handheld_step(pass->run, NULL, error)) {
                return false;
            }
            if (status->model_revision != revision) {
                return !pass->viewer || draw(pass, error);
            }
        }
    }
    return FAIL(error, "the simulated pass fused no shot");
}

static double last_frame_ms(void *context) {
    return ((const Pass *)context)->last_frame_ms;
}

static bool measure(Bench *bench, const char *name, Pass *pass, Error *error) {
    const bool done = bench_measure(
        bench, &(Benchmark){name, pass, NULL, take_next_shot, .started_ms = last_frame_ms}, error);
    stop(pass);
    return done;
}

/* Where there is no OpenGL, it is left out unless it was asked for by name. */
static bool measure_picture(Bench *bench, const char *name, Pass *pass, Error *error) {
    Offscreen *offscreen = offscreen_open(error);
    pass->viewer = offscreen ? viewer_create(bench->device, offscreen_function, error) : NULL;
    pass->camera = view_camera(1920, 1080);
    pass->camera.pivot = vec3d(0, 0, 450);
    const bool done =
        pass->viewer ? measure(bench, name, pass, error) : !bench->only || !strstr(bench->only, name);
    viewer_destroy(pass->viewer);
    offscreen_close(offscreen);
    return done;
}

static bool run(Bench *bench, Error *error) {
    if (!bench_wants(bench, "handheld") || !(bench->only || device_is_cuda(bench->device))) {
        return true;
    }
    Pass *pass = calloc(1, sizeof *pass);
    if (!pass) {
        return FAIL_MEMORY(error);
    }
    pass->device = bench->device;
    const char *picture = "handheld.picture.1.3mp";
    const bool done = measure(bench, "handheld.model.1.3mp", pass, error) &&
                      (!bench_names(bench, picture) || measure_picture(bench, picture, pass, error));
    free(pass);
    return done;
}

const Suite handheld_suite = {run};
