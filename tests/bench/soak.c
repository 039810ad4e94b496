/* Scans again and again on a simulated scanner, and fails unless memory and open files stay flat.
 *
 *   soak loop|continuous|operator cpu|cuda SCANS WIDTH HEIGHT [mono]
 *
 * `loop` is the scan loop alone. The others go through Studio's model: `continuous` is its live mode, and
 * `operator` takes a scan, runs a tool on it and removes it, which also fills the undo history. */
#include "app/studio/studio.h"
#include "base/file.h"
#include "base/names.h"
#include "scanner/live/scanner.h"

#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    ROUNDS = 10,
    WARM_ROUNDS = 4, /* For pools, the undo history and the timing log to fill. */
};

/* A leak sets a new record in every round. A pool does now and then, when more clouds than ever are under
 * way. */
static const double NOTICEABLE_MB = 0.1;
static const int MOST_RECORDS = (ROUNDS - WARM_ROUNDS) / 2;

typedef struct {
    Device *device; /* These three are the loop's. */
    Scanner *scanner;
    Reconstructor *reconstructor;
    Studio *studio;
    double device_mb;
} Soak;

typedef bool Round(Soak *soak, uint64_t scans, Error *error);

typedef struct {
    double heap_mb, resident_mb, device_mb;
    size_t open_files;
} Usage;

static Usage take_usage(const Soak *soak) {
    const struct mallinfo2 heap = mallinfo2();
    Usage usage = {.heap_mb = 1e-6 * (double)(heap.uordblks + heap.hblkhd), .device_mb = soak->device_mb};
    char line[128] = "0 0";
    FILE *pages = platform_open("/proc/self/statm", "r");
    if (pages) {
        if (fgets(line, sizeof line, pages)) {
            usage.resident_mb = 1e-6 * strtod(strchr(line, ' '), NULL) * (double)sysconf(_SC_PAGESIZE);
        }
        fclose(pages);
    }
    Names files = {0};
    names_in_folder("/proc/self/fd", &files, &(Error){0});
    usage.open_files = files.count;
    names_free(&files);
    return usage;
}

static bool scan_in_loop(Soak *soak, uint64_t scans, Error *error) {
    const ScanSettings settings = SCAN_DEFAULTS;
    bool done = true;
    for (uint64_t i = 0; done && i < scans; i++) {
        Cloud cloud;
        Diagnosis diagnosis;
        done = scanner_scan(soak->scanner, soak->reconstructor, &settings, &cloud, &diagnosis, NULL, error);
        cloud_free(&cloud);
    }
    soak->device_mb = 1e-6 * (double)device_memory(soak->device).held_bytes;
    return done;
}

/* Notes what the scan's device holds while the worker is idle. */
static bool remove_scan(Soak *soak, Error *error) {
    const StudioState *state = studio_wait(soak->studio);
    if (state->error_count > 0 || state->scan_count != 1 || !state->scans[0].cloud) {
        return FAIL(error, "%s",
                    state->message_count ? state->messages[state->message_count - 1].text : "no scan");
    }
    soak->device_mb = 1e-6 * (double)device_memory(state->scans[0].cloud->device).held_bytes;
    studio_remove(soak->studio, VISIBLE_SCANS);
    studio_wait(soak->studio);
    return true;
}

static bool scan_continuously(Soak *soak, uint64_t scans, Error *error) {
    studio_set_continuous(soak->studio, true);
    const StudioState *state = studio_wait(soak->studio);
    for (; state->is_continuous && state->scans_taken < scans; state = studio_update(soak->studio)) {
        usleep(1000);
    }
    studio_set_continuous(soak->studio, false);
    return remove_scan(soak, error);
}

static bool scan_as_operator(Soak *soak, uint64_t scans, Error *error) {
    bool done = true;
    for (uint64_t i = 0; done && i < scans; i++) {
        studio_scan(soak->studio);
        studio_run_tool(soak->studio, VISIBLE_SCANS, operation_find("regions"), NULL, NULL, NULL);
        done = remove_scan(soak, error);
    }
    return done;
}

static bool is_record(Usage now, Usage most) {
    return now.heap_mb > most.heap_mb + NOTICEABLE_MB || now.resident_mb > most.resident_mb + NOTICEABLE_MB ||
           now.device_mb > most.device_mb + NOTICEABLE_MB || now.open_files > most.open_files;
}

static bool run_rounds(Soak *soak, Round *round, uint64_t scans, Error *error) {
    const double start_ms = platform_clock_ms();
    Usage most = {0};
    int records = 0;
    printf("   scans  seconds  heap MB  resident MB  device MB  open files\n");
    for (uint64_t i = 1; i <= ROUNDS; i++) {
        if (!round(soak, scans / ROUNDS, error)) {
            return false;
        }
        const Usage last = take_usage(soak);
        records += i > WARM_ROUNDS && is_record(last, most);
        most = (Usage){fmax(most.heap_mb, last.heap_mb), fmax(most.resident_mb, last.resident_mb),
                       fmax(most.device_mb, last.device_mb), MAX(most.open_files, last.open_files)};
        printf("%8.0f %8.1f %8.2f %12.1f %10.1f %11zu\n", (double)(scans * i) / ROUNDS,
               1e-3 * (platform_clock_ms() - start_ms), last.heap_mb, last.resident_mb, last.device_mb,
               last.open_files);
        fflush(stdout);
    }
    return records <= MOST_RECORDS || FAIL(error, "the use of memory or files keeps growing");
}

static bool soak_loop(const ScannerSetup *setup, bool on_gpu, uint64_t scans, Error *error) {
    Soak soak = {.device = device_open(on_gpu ? DEVICE_CUDA : DEVICE_CPU, error)};
    soak.scanner = soak.device ? scanner_open(setup, soak.device, error) : NULL;
    soak.reconstructor =
        soak.scanner ? reconstructor_create(soak.device, scanner_capture(soak.scanner), error) : NULL;
    const bool done = soak.reconstructor && run_rounds(&soak, scan_in_loop, scans, error);
    reconstructor_free(soak.reconstructor);
    scanner_close(soak.scanner);
    device_close(soak.device);
    return done;
}

static bool soak_studio(const ScannerSetup *setup, bool on_gpu, Round *round, uint64_t scans, Error *error) {
    SourceSettings source = DEFAULT_SOURCE;
    source.kind = SOURCE_SCANNER;
    source.scanner = *setup;
    source.frame_rate = 1e6F;
    const Path home = path_aside("soak");
    /* Clouds kept for undo would take many rounds to reach their gigabyte. */
    const StudioOptions options = {on_gpu ? CHOOSE_CUDA : CHOOSE_CPU, &source, .home = home.text,
                                   .undo_bytes = 1};
    Soak soak = {.studio = studio_open(&options, error)};
    const bool done = soak.studio && run_rounds(&soak, round, scans, error);
    studio_close(soak.studio);
    file_remove_tree(home.text);
    return done;
}

int main(int count, char **words) {
    const bool is_mono = count == 7 && strcmp(words[6], "mono") == 0;
    if (count != 6 && !is_mono) {
        fprintf(stderr, "Usage: soak loop|continuous|operator cpu|cuda SCANS WIDTH HEIGHT [mono]\n");
        return 2;
    }
    const bool on_gpu = strcmp(words[2], "cuda") == 0;
    const uint64_t scans = strtoull(words[3], NULL, 10);
    ScannerSetup setup = setup_simulated(is_mono ? 1 : MAX_CAMERAS);
    setup.simulated.width = (uint32_t)strtoul(words[4], NULL, 10);
    setup.simulated.height = (uint32_t)strtoul(words[5], NULL, 10);
    Round *round = strcmp(words[1], "operator") == 0 ? scan_as_operator : scan_continuously;
    Error error;
    const bool is_sound = strcmp(words[1], "loop") == 0 ? soak_loop(&setup, on_gpu, scans, &error)
                                                        : soak_studio(&setup, on_gpu, round, scans, &error);
    puts(is_sound ? "Flat." : error.message);
    return !is_sound;
}
