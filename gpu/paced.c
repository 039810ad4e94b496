#include "gpu/paced.h"

#include "base/number.h"
#include "gpu/backend.h"

#include <stdlib.h>

/* Long enough to hide the wait between slices, and short enough for a window to be drawn meanwhile. */
static const double SLICE_MS = 50.0;
/* A quarter of what Windows allows. */
static const double PATIENCE_MS = 500.0;

enum {
    /* For each multiprocessor of a card with no watchdog, where slices serve only to notice a stop. Fewer are
     * not worth a wait. */
    ITEMS_AT_ONCE = 1 << 13
};

static uint64_t duration_ns(const char *variable, double default_ms) {
    const char *given = getenv(variable);
    double duration_ms = 0.0;
    if (!given || !number_parse(given, &duration_ms)) {
        duration_ms = default_ms;
    }
    return (uint64_t)(1e6 * fmin(fmax(duration_ms, 0.0), 1e9));
}

static void launch_slices(Device *device, const Kernel *kernel, uint32_t count, const void *args) {
    Pace *pace = device->pacing.pace;
    Pace reached = {0};
    do {
        device_fill(device, pace, 0, reached.is_unfinished ? offsetof(Pace, next_block) : sizeof *pace);
        const LaunchShape rest = {.blocks_x = divide_up(count, THREADS_PER_BLOCK) - reached.next_block,
                                  .threads_x = THREADS_PER_BLOCK,
                                  .shared_bytes = device->pacing.patience_ns ? WATCH_BYTES : 0};
        device_launch_shaped(device, kernel, rest, count, args);
        device_download(device, &reached, pace, sizeof reached);
    } while (reached.is_unfinished && !reached.gave_up);
    if (reached.gave_up) {
        device->can_recover = true;
        error_set(&device->error, ERROR_GPU,
                  "a search among very many neighbours takes the GPU longer than its watchdog allows");
    }
}

void device_launch_paced(Device *device, const Kernel *kernel, uint32_t count, const void *args) {
    const uint64_t patience_ns =
        duration_ns("NONIUS_GPU_PATIENCE_MS", device->has_watchdog ? PATIENCE_MS : 0.0);
    const uint32_t at_once = ITEMS_AT_ONCE * (uint32_t)device->info.processors;
    const bool needs_slices = patience_ns || (device->should_stop && count > at_once);
    if (!device_is_cuda(device) || !needs_slices) {
        device_launch(device, kernel, count, args);
        return;
    }
    Pace *pace = device_alloc(device, sizeof *pace);
    device->pacing = (Pacing){pace, duration_ns("NONIUS_GPU_SLICE_MS", SLICE_MS), patience_ns};
    launch_slices(device, kernel, count, args);
    device->pacing = (Pacing){0};
    device_free(device, pace);
}
