/* From the arrival of a scan's last frame to its checked cloud on the device, through the scan loop. */
#include "app/bench/bench.h"
#include "scanner/live/scanner.h"

typedef struct {
    Scanner *scanner;
    Reconstructor *reconstructor;
} Live;

static bool scan(void *context, Error *error) {
    const Live *live = context;
    const ScanSettings settings = SCAN_DEFAULTS;
    Cloud cloud;
    const bool done = scanner_scan(live->scanner, live->reconstructor, &settings, &cloud, NULL, NULL, error);
    cloud_free(&cloud);
    return done;
}

static double last_frame_ms(void *context) {
    return scanner_counts(((const Live *)context)->scanner).last_frame_ms;
}

static bool measure(Bench *bench, Live *live, const char *name, Error *error) {
    return bench_measure(bench, &(Benchmark){name, live, .run = scan, .started_ms = last_frame_ms}, error);
}

typedef struct {
    const char *name;  /* The last frame is the witness of motion; */
    const char *plain; /* under this name there is none, and it is a pattern's. */
    uint32_t width, height;
    const char *pixel_format;
} Case;

static const Case CASES[] = {
    {"live.1mp", "live.1mp.no_witness", 1280, 1024, "Mono8"},
    {"live.5mp", "live.5mp.no_witness", 2448, 2048, "Mono8"},
    {"live.5mp.mono12p", "live.5mp.mono12p.no_witness", 2448, 2048, "Mono12p"},
    {"live.5mp.bayer8", "live.5mp.bayer8.no_witness", 2448, 2048, "BayerRG8"},
    {"live.5mp.bayer12p", "live.5mp.bayer12p.no_witness", 2448, 2048, "BayerRG12p"},
};

static bool measure_case(Bench *bench, const Case *which, Error *error) {
    if (!bench_wants(bench, which->name)) {
        return true;
    }
    ScannerSetup setup = setup_simulated(MAX_CAMERAS);
    setup.simulated.width = which->width;
    setup.simulated.height = which->height;
    for (int camera = 0; camera < MAX_CAMERAS; camera++) {
        snprintf(setup.cameras[camera].pixel_format, SETUP_WORD_CAPACITY, "%s", which->pixel_format);
    }
    Live live = {.scanner = scanner_open(&setup, bench->device, error)};
    live.reconstructor =
        live.scanner ? reconstructor_create(bench->device, scanner_capture(live.scanner), error) : NULL;
    setup.checks_motion = false;
    const bool done = live.reconstructor && measure(bench, &live, which->name, error) &&
                      scanner_change(live.scanner, &setup, error) &&
                      measure(bench, &live, which->plain, error);
    reconstructor_free(live.reconstructor);
    scanner_close(live.scanner);
    device_trim(bench->device);
    return done;
}

static bool run(Bench *bench, Error *error) {
    bool done = true;
    for (size_t i = 0; done && i < COUNT_OF(CASES); i++) {
        done = measure_case(bench, &CASES[i], error);
    }
    return done;
}

const Suite live_suite = {run};
