#include "app/handheld/hardware/shooter.h"

#include "base/deadline.h"
#include "scanner/live/tuning.h"

/* One failure may be a lost frame, and the next try connects again. So many mean that something is wrong. */
static const uint32_t MAX_FAILURES = 4;
static const double IDLE_MS = 100.0;

static bool does_track(const Shooter *shooter) {
    return !shooter->setup.handheld.camera.name[0];
}

static int64_t stamp_newest(Shooter *shooter) {
    double exposure_ms;
    const CameraFrame frame = scanner_newest_frame(shooter->scanner, 0, &exposure_ms);
    /* The simulator's clock stands still between frames. */
    return shooter->own_device ? stamp_frame(NULL, &frame, 0.0)
                               : stamp_frame(&shooter->clock, &frame, exposure_ms);
}

static bool view(Shooter *shooter, Image images[MAX_CAMERAS], Error *error) {
    const HandheldSetup *handheld = &shooter->setup.handheld;
    return scanner_view(shooter->scanner, handheld->has_light ? LIGHT_WHITE : LIGHT_BLACK,
                        does_track(shooter) ? handheld->exposure_ms : 0.0, images, error);
}

/* A display keeps its last pattern until it is given another picture. */
static bool clear_display(Shooter *shooter, Error *error) {
    Image images[MAX_CAMERAS];
    return shooter->setup.projector.kind != PROJECTOR_DISPLAY || view(shooter, images, error);
}

static bool bear_failure(uint32_t *failures, bool has_succeeded, const char *what, Error *error) {
    *failures = has_succeeded ? 0 : *failures + 1;
    return *failures < MAX_FAILURES || FAIL_IN(error, "%u %s in a row failed", MAX_FAILURES, what);
}

static bool take_tracking_frame(Shooter *shooter, Error *error) {
    shooter->due_ns = host_clock_ns() + llround(1e9 / shooter->setup.handheld.rate_hz);
    Image images[MAX_CAMERAS];
    const bool has_come = view(shooter, images, error);
    if (has_come) {
        StampedFrame frame = {stamp_newest(shooter), images[0]};
        if (!image_allocate(&frame.image, error)) {
            return false;
        }
        memcpy(frame.image.pixels, images[0].pixels, image_bytes(&frame.image));
        desk_put_frame(shooter->desk, frame);
    }
    return bear_failure(&shooter->failed_views, has_come, "tracking frames", error);
}

static void stamp_shot_frame(void *context, int camera, uint32_t frame) {
    Shooter *shooter = context;
    if (camera == 0) {
        shooter->stamps_ns[frame] = stamp_newest(shooter);
    }
}

static bool take_shot(Shooter *shooter, Error *error) {
    Desk *desk = shooter->desk;
    desk_begin_light(desk);
    const bool is_taken = scanner_take(
        shooter->scanner, &(ScanListener){.on_frame = stamp_shot_frame, .context = shooter}, NULL, error);
    desk_lock(desk);
    desk->order = is_taken ? ORDER_READY : ORDER_SPOILT;
    if (!is_taken) {
        desk->spoilt = *error;
    }
    desk_unlock(desk);
    if (!bear_failure(&shooter->failed_shots, is_taken, "shots", error)) {
        return false;
    }
    bool is_clear = does_track(shooter); /* Its next view sees to that. */
    while (!is_clear) {
        is_clear = clear_display(shooter, error);
        if (!bear_failure(&shooter->failed_views, is_clear, "tries to clear the display", error)) {
            return false;
        }
    }
    desk_end_light(desk);
    return true;
}

/* Waits until the next tracking frame is due, at the longest. */
static bool await_order(Shooter *shooter) {
    Desk *desk = shooter->desk;
    const struct timespec deadline =
        time_after(does_track(shooter) ? 1e-6 * (double)(shooter->due_ns - host_clock_ns()) : IDLE_MS);
    desk_lock(desk);
    bool is_ordered;
    while (!(is_ordered = desk->order == ORDER_PLACED && !desk->is_shot_lent) && !desk->is_closing &&
           pthread_cond_timedwait(&desk->changed, &desk->lock, &deadline) == 0) {
    }
    desk_unlock(desk);
    return is_ordered;
}

static bool connect_scanner(Shooter *shooter, Error *error) {
    if (setup_is_simulated(&shooter->setup)) {
        shooter->device = shooter->own_device = device_open(DEVICE_CPU, error);
    }
    shooter->scanner = shooter->device ? scanner_open(&shooter->setup, shooter->device, error) : NULL;
    if (!shooter->scanner || !scanner_carry(shooter->scanner, error) || !clear_display(shooter, error)) {
        return false;
    }
    scanner_watch(shooter->scanner, desk_should_stop, shooter->desk);
    shooter->model = *scanner_capture(shooter->scanner);
    desk_lock(shooter->desk);
    shooter->desk->is_scanner_open = true;
    desk_unlock(shooter->desk);
    return true;
}

static void *shoot(void *context) {
    Shooter *shooter = context;
    Desk *desk = shooter->desk;
    Error error;
    bool is_well = connect_scanner(shooter, &error);
    while (is_well && !desk_should_stop(desk)) {
        is_well = await_order(shooter) ? take_shot(shooter, &error)
                                       : !does_track(shooter) || take_tracking_frame(shooter, &error);
    }
    if (!is_well) {
        desk_fail(desk, &error);
    }
    /* Until then, the device and the frames may be in use. */
    desk_lock(desk);
    while (!desk->is_closing) {
        pthread_cond_wait(&desk->changed, &desk->lock);
    }
    desk_unlock(desk);
    scanner_close(shooter->scanner);
    device_close(shooter->own_device);
    return NULL;
}

bool shooter_open(Shooter *shooter, Desk *desk, const ScannerSetup *setup, Device *device, Error *error) {
    shooter->desk = desk;
    shooter->device = device;
    shooter->setup = *setup;
    /* The run decides when to shoot again. A projector of stored patterns keeps the witness that it holds. */
    shooter->setup.retries = 0;
    shooter->setup.checks_motion &= setup->projector.kind == PROJECTOR_STORED;
    shooter->is_running = pthread_create(&shooter->thread, NULL, shoot, shooter) == 0;
    if (!shooter->is_running) {
        return FAIL(error, "no thread can be started");
    }
    desk_lock(desk);
    while (!desk->is_scanner_open && !desk->failure.kind) {
        pthread_cond_wait(&desk->changed, &desk->lock);
    }
    const bool is_open = desk->is_scanner_open;
    if (!is_open) {
        *error = desk->failure;
    }
    desk_unlock(desk);
    return is_open;
}

void shooter_close(Shooter *shooter) {
    if (shooter->is_running) {
        pthread_join(shooter->thread, NULL);
    }
}
