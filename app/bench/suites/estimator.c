/* The estimator's steps, on a full window of a simulated walk: vio.solve, its parts vio.schur and
 * vio.cholesky, and vio.marginalize. On a GPU each also runs with cuBLAS and cuSOLVER, and on the CPU. */
#include "app/bench/bench.h"
#include "app/tracking/feature_walk.h"
#include "base/platform.h"
#include "vio/estimator/internals.h"

#include <stdlib.h>

enum {
    FEATURES = 200,
    SETTLING_FRAMES = 100,
};

static const SolveSettings ONE_ITERATION = {.max_iterations = 1};

typedef struct {
    FeatureWalk walk;
    Estimator *estimator;
    WindowCopy full; /* Ten keyframes and a new frame. */
} Inputs;

static bool restore(void *context, Error *error) {
    Inputs *inputs = context;
    window_restore(&inputs->estimator->window, &inputs->full);
    return device_check(inputs->estimator->solver.device, error);
}

static bool linearize(void *context, Error *error) {
    Estimator *estimator = ((Inputs *)context)->estimator;
    const bool restored = restore(context, error);
    solver_linearize(&estimator->solver, &estimator->window, 1.0);
    return restored;
}

static bool check(const Estimator *estimator, bool succeeded, Error *error) {
    return device_check(estimator->solver.device, error) &&
           (succeeded || FAIL(error, "the window's equations are not positive definite"));
}

static bool solve(void *context, Error *error) {
    Estimator *estimator = ((Inputs *)context)->estimator;
    return check(estimator, solver_solve(&estimator->solver, &estimator->window, &ONE_ITERATION), error);
}

static bool schur(void *context, Error *error) {
    Estimator *estimator = ((Inputs *)context)->estimator;
    const ReprojectionJob job = {estimator->window.count, estimator->solver.equations->views,
                                 estimator->window.noise_px, .expectation = 1.0};
    reprojection_run(estimator->solver.reprojection, &job);
    return check(estimator, true, error);
}

static bool cholesky(void *context, Error *error) {
    Estimator *estimator = ((Inputs *)context)->estimator;
    return check(estimator, solver_factorize(&estimator->solver), error);
}

static bool marginalize(void *context, Error *error) {
    Estimator *estimator = ((Inputs *)context)->estimator;
    return check(estimator, solver_marginalize(&estimator->solver, &estimator->window), error);
}

static bool fill_window(Inputs *inputs, Error *error) {
    const Window *window = &inputs->estimator->window;
    while (feature_walk_advance(&inputs->walk, inputs->estimator)) {
        Motion motion;
        if (!estimator_add_frame(inputs->estimator, &inputs->walk.frame, &motion, error)) {
            return false;
        }
        if (inputs->walk.frames_taken > SETTLING_FRAMES && window->count > (int)DEFAULT_ESTIMATOR.window) {
            window_save(window, &inputs->full);
            return true;
        }
    }
    return FAIL(error, "the simulated walk never filled the window");
}

static bool measure_steps(Bench *bench, Inputs *inputs, const char *suffix, double set_up_ms, Error *error) {
    const Benchmark steps[] = {
        {"vio.solve", inputs, restore, .run = solve},
        {"vio.schur", inputs, linearize, .run = schur},
        {"vio.cholesky", inputs, linearize, .run = cholesky},
        {"vio.marginalize", inputs, restore, .run = marginalize},
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        char name[64];
        snprintf(name, sizeof name, "%s%s", steps[i].name, suffix);
        Benchmark step = steps[i];
        step.name = name;
        if (!bench_measure(bench, &step, error)) {
            return false;
        }
        bench_note(bench, name, "landmarks", inputs->full.window.landmark_count);
        bench_note(bench, name, "set_up_ms", set_up_ms);
    }
    return true;
}

static bool measure(Bench *bench, Device *device, bool uses_libraries, const char *suffix, Error *error) {
    Inputs *inputs = malloc(sizeof *inputs);
    if (!inputs) {
        return FAIL_MEMORY(error);
    }
    const WalkSettings walk = walk_settings(ROUTE_HANDHELD, 10.0, 752, 480);
    const SensorRig rig = walk_rig(&walk);
    EstimatorSettings settings = DEFAULT_ESTIMATOR;
    settings.uses_cuda_libraries = uses_libraries;
    feature_walk_begin(&inputs->walk, &walk, FEATURES, 0.5);
    const double started_ms = platform_clock_ms();
    inputs->estimator = estimator_create(device, &rig, &settings, error);
    const double set_up_ms = platform_clock_ms() - started_ms;
    bool measured = inputs->estimator != NULL;
    if (measured && estimator_uses_cuda_libraries(inputs->estimator) == uses_libraries) {
        measured = fill_window(inputs, error);
        device_take_stages(device, NULL);
        measured = measured && measure_steps(bench, inputs, suffix, set_up_ms, error);
    }
    estimator_destroy(inputs->estimator);
    free(inputs);
    return measured;
}

static bool run(Bench *bench, Error *error) {
    if (!bench_wants(bench, "vio.solve") && !bench_wants(bench, "vio.schur") &&
        !bench_wants(bench, "vio.cholesky") && !bench_wants(bench, "vio.marginalize")) {
        return true;
    }
    return measure(bench, bench->device, false, "", error) &&
           (!device_is_cuda(bench->device) || (measure(bench, bench->device, true, ".libraries", error) &&
                                               measure(bench, bench->cpu, false, ".cpu", error)));
}

const Suite estimator_suite = {run};
