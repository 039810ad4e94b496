#include "app/studio/table_bench.h"

#include "scanner/live/simulated.h"

static void show_stop(void *context, int stop, int count) {
    TableBench *bench = context;
    char activity[LABEL_CAPACITY];
    snprintf(activity, sizeof activity, "%s: stop %d of %d", bench->activity, stop + 1, count);
    worker_show_progress(bench->worker, activity, stop, count);
}

static bool should_stop(void *context) {
    return worker_should_stop(((TableBench *)context)->worker);
}

static bool ask(void *context, const char *request, Error *error) {
    TableBench *bench = context;
    Worker *worker = bench->worker;
    char *shown = worker->state.turntable.request;
    const unsigned answers = atomic_load(&worker->mailbox->answers);
    snprintf(shown, sizeof worker->state.turntable.request, "%s", request);
    worker_publish(worker);
    worker->stops_at_close = true;
    while (atomic_load(&worker->mailbox->answers) == answers && !worker_should_stop(worker)) {
        mailbox_sleep(worker->mailbox, INFINITY);
    }
    const bool goes_on = worker_may_go_on(worker, error);
    worker->stops_at_close = !goes_on;
    /* The sleep may have taken a nudge that was meant for the worker's own loop. */
    mailbox_nudge(worker->mailbox);
    shown[0] = '\0';
    worker_publish(worker);
    return goes_on;
}

void studio_go_on(Studio *studio) {
    atomic_fetch_add(&studio->mailbox.answers, 1);
    mailbox_nudge(&studio->mailbox);
}

static bool open_stand_in(TableBench *bench, Error *error) {
    const SourceSettings *simulator = &bench->worker->state.source;
    SourceSettings settings = {.kind = SOURCE_SCANNER,
                               .scanner = setup_simulated(simulator->rig == RIG_MONO ? 1 : 2)};
    settings.scanner.simulated.scene = SCENE_PLANE; /* The quickest to trace, and never seen. */
    settings.scanner.simulated.width = simulator->size.width;
    settings.scanner.simulated.height = simulator->size.height;
    memcpy(settings.scanner.patterns, simulator->patterns, sizeof settings.scanner.patterns);
    bench->source = &bench->stand_in;
    return source_open(&bench->stand_in, &settings, bench->worker->bench.device, error);
}

bool table_bench_open(TableBench *bench, Worker *worker, const char *activity, Error *error) {
    *bench = (TableBench){worker, activity, .source = &worker->setup.source,
                          .attendant = {ask, show_stop, should_stop, bench}};
    if (worker->wizard) {
        return FAIL_USAGE(error, "finish the scanner's calibration first, or leave it");
    }
    worker->state.turntable.is_running = true;
    worker_stop_run(worker, true);
    worker_publish(worker);
    if (worker->state.source.kind == SOURCE_SIMULATOR ? !open_stand_in(bench, error)
                                                      : !worker_await_scanner(worker, activity, error)) {
        return false;
    }
    bench->scanner = source_scanner(bench->source);
    scanner_watch(bench->scanner, worker_should_stop, worker);
    return true;
}

bool table_bench_close(TableBench *bench, bool done, Error *error) {
    Worker *worker = bench->worker;
    darkroom_forget(&worker->bench.darkroom);
    if (bench->scanner && bench->source != &bench->stand_in) {
        bench->source->capture = *scanner_capture(bench->scanner);
        if (scanner_simulated(bench->scanner)) {
            simulated_show_turntable(scanner_simulated(bench->scanner), NULL, &(Error){0});
        }
    }
    if (bench->stand_in.type) {
        source_close(&bench->stand_in);
    }
    worker->state.turntable.is_running = false;
    if (!done && error->kind == ERROR_GPU) {
        error->kind = ERROR_FAILED;
    }
    return done;
}
