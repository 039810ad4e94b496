/* A scanner that stays connected from scan to scan. */
#include "app/scanner_job.h"
#include "app/sdk/scan_options.h"
#include "base/output_folder.h"

struct NoniusScanner {
    NoniusContext *context;
    Scanner *scanner;
    Reconstructor *reconstructor; /* NULL until a scan needs it. */
    bool has_frames;              /* Of a whole scan. */
};

static void empty_scanner(void *untyped) {
    NoniusScanner *handle = untyped;
    reconstructor_free(handle->reconstructor);
    scanner_close(handle->scanner);
}

void nonius_scanner_destroy(NoniusScanner *scanner) {
    if (scanner) {
        context_destroy_handle(scanner->context, empty_scanner, scanner);
    }
}

typedef struct {
    const char *setup;
    NoniusScanner **handle;
} Creation;

static bool create(const Call *call) {
    Creation *creation = call->arguments;
    Job job = call_job(call, &(Request){.inputs = &creation->setup, .input_count = 1});
    ScannerSetup setup;
    Scanner *scanner =
        job_read_setup(&job, &setup, call->error) ? job_open_scanner(&job, &setup, call->error) : NULL;
    NoniusScanner *handle = scanner ? context_create_handle(call, sizeof *handle) : NULL;
    if (!handle) {
        scanner_close(scanner);
        return false;
    }
    scanner_watch(scanner, context_should_stop, call->context);
    *handle = (NoniusScanner){.context = call->context, .scanner = scanner};
    *creation->handle = handle;
    return true;
}

NoniusStatus nonius_scanner_create(NoniusContext *context, const char *setup, NoniusScanner **scanner) {
    REQUIRE(scanner);
    *scanner = NULL;
    REQUIRE(context);
    REQUIRE(setup);
    return context_call(context, CALL_QUIET, create, &(Creation){setup, scanner});
}

typedef struct {
    NoniusScanner *handle;
    const double *exposures_ms;
    uint32_t count;
} Exposing;

static bool set_exposures(const Call *call) {
    const Exposing *exposing = call->arguments;
    NoniusScanner *handle = exposing->handle;
    if (exposing->count > MAX_EXPOSURES) {
        return FAIL_USAGE(call->error, "a scan has up to %d exposures, not %u", MAX_EXPOSURES,
                          exposing->count);
    }
    reconstructor_free(handle->reconstructor);
    handle->reconstructor = NULL;
    handle->has_frames = false;

    Job job = call_job(call, &(Request){0});
    ScannerSetup setup = *scanner_setup(handle->scanner);
    setup.exposure_count = exposing->count;
    for (uint32_t i = 0; i < exposing->count; i++) {
        setup.exposures_ms[i] = exposing->exposures_ms[i];
    }
    const bool changed = exposing->count > 0
                             ? scanner_change(handle->scanner, &setup, call->error)
                             : job_choose_exposures(&job, handle->scanner, USUAL_MOST_EXPOSURES, call->error);
    report_exposures(call->report, scanner_setup(handle->scanner));
    return changed;
}

NoniusStatus nonius_scanner_set_exposures(NoniusScanner *scanner, const double *exposures_ms,
                                          uint32_t count) {
    REQUIRE(scanner);
    if (count > 0) {
        REQUIRE(exposures_ms);
    }
    return context_call(scanner->context, CALL_REPORTS, set_exposures,
                        &(Exposing){scanner, exposures_ms, count});
}

typedef struct {
    NoniusScanner *handle;
    const char *const *options;
    NoniusCloud **cloud;
} Scanning;

static bool make_cloud(const Call *call, const Scanning *scanning, const ScanOptions *options) {
    NoniusScanner *handle = scanning->handle;
    if (!scanner_is_calibrated(handle->scanner)) {
        return FAIL(call->error, "the set-up names no calibration, so there can be no cloud; scan a board "
                                 "without one, save the captures, and give them to calibrate");
    }
    if (!handle->reconstructor) {
        handle->reconstructor =
            reconstructor_create(call->context->device, scanner_capture(handle->scanner), call->error);
    }
    Cloud cloud;
    Diagnosis diagnosis;
    return handle->reconstructor &&
           scanner_scan(handle->scanner, handle->reconstructor, &options->scan, &cloud, &diagnosis,
                        &call->report->warnings, call->error) &&
           scan_hand_over(call, options, &diagnosis, &cloud, scanning->cloud);
}

static bool scan(const Call *call) {
    const Scanning *scanning = call->arguments;
    NoniusScanner *handle = scanning->handle;
    ScanOptions options;
    if (!scan_options_parse(scanning->options, &options, call->error)) {
        return false;
    }
    const ScannerCounts before = scanner_counts(handle->scanner);
    const bool done = scanning->cloud
                          ? make_cloud(call, scanning, &options)
                          : scanner_take(handle->scanner, NULL, &call->report->warnings, call->error);
    const ScannerCounts after = scanner_counts(handle->scanner);
    /* Frames that gave no cloud are still worth a look. */
    handle->has_frames = after.scans > before.scans;
    if (!done) { /* It may hold part of a scan. */
        reconstructor_free(handle->reconstructor);
        handle->reconstructor = NULL;
    }
    const ScannerSetup *setup = scanner_setup(handle->scanner);
    report_set(call->report, "simulated", cJSON_CreateBool(setup_is_simulated(setup)));
    report_number(call->report, "frames", capture_frame_count(scanner_capture(handle->scanner)));
    report_number(call->report, "retries", (double)(after.retries - before.retries));
    report_number(call->report, "lost_frames", (double)(after.lost_frames - before.lost_frames));
    report_number(call->report, "unused_frames", (double)(after.unused_frames - before.unused_frames));
    report_exposures(call->report, setup);
    return done;
}

NoniusStatus nonius_scan(NoniusScanner *scanner, const char *const *options, NoniusCloud **cloud) {
    if (cloud) {
        *cloud = NULL;
    }
    REQUIRE(scanner);
    return context_call(scanner->context, CALL_REPORTS_AND_CANCELS, scan,
                        &(Scanning){scanner, options, cloud});
}

typedef struct {
    const NoniusScanner *handle;
    const char *folder;
} Saving;

static bool save_capture(const Call *call) {
    const Saving *saving = call->arguments;
    if (!saving->handle->has_frames) {
        return FAIL_USAGE(call->error, "the scanner holds no whole scan; call nonius_scan first");
    }
    scanner_unpack(saving->handle->scanner);
    const Capture *capture = scanner_capture(saving->handle->scanner);
    OutputFolder folder;
    return output_folder_open(&folder, saving->folder, "scan", call->error) &&
           output_folder_close(&folder, capture_write(folder.aside.text, capture, call->error), call->error);
}

NoniusStatus nonius_scanner_save_capture(NoniusScanner *scanner, const char *folder) {
    REQUIRE(scanner);
    REQUIRE(folder);
    return context_call(scanner->context, CALL_QUIET, save_capture, &(Saving){scanner, folder});
}
