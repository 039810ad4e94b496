#include "app/handheld/hardware/lookout.h"

static const double POLL_MS = 50.0;
/* For what the time offset leaves open: the IMU's own delay. */
static const double LIGHT_MARGIN_MS = 10.0;

bool lookout_open(Lookout *lookout, Desk *desk, const ScannerSetup *setup, Error *error) {
    const CameraSetup *camera = &setup->handheld.camera;
    const CameraSettings settings = {
        .exposure_us = 1e3 * setup->handheld.exposure_ms,
        .gain_db = camera->gain_db,
        .region = camera->region,
        .pixel_format = camera->pixel_format[0] ? camera->pixel_format : NULL,
    };
    lookout->desk = desk;
    lookout->setup = setup;
    lookout->camera = camera_open(camera->name, error);
    return (lookout->camera && camera_configure(lookout->camera, &settings, error) == CAMERA_OK) ||
           FAIL_IN(error, "the tracking camera");
}

/* Thins a faster camera out to the rate that is asked for. */
static bool is_due(Lookout *lookout, int64_t time_ns) {
    const int64_t period_ns = llround(1e9 / lookout->setup->handheld.rate_hz);
    if (time_ns < lookout->due_ns - period_ns / 2) {
        return false;
    }
    lookout->due_ns = MAX(lookout->due_ns, time_ns - period_ns / 4) + period_ns;
    return true;
}

static bool hand_on(Lookout *lookout, CameraFrame *frame, Image *image, Error *error) {
    const double exposure_ms = 1e-3 * lookout->camera->mode.exposure_us;
    const int64_t time_ns = stamp_frame(&lookout->clock, frame, exposure_ms);
    const int64_t true_ns = time_ns + lookout->offset_ns;
    const int64_t reach_ns = nanoseconds_of_ms(0.5 * exposure_ms + LIGHT_MARGIN_MS);
    if (desk_was_lit(lookout->desk, (LitSpan){true_ns - reach_ns, true_ns + reach_ns}) ||
        !is_due(lookout, time_ns)) {
        camera_frame_release(frame);
        return true;
    }
    camera_frame_unpack(frame, image->pixels);
    desk_put_frame(lookout->desk, (StampedFrame){time_ns, *image});
    image->pixels = NULL;
    return image_allocate(image, error);
}

static bool pass_frames(Lookout *lookout, Image *image, Error *error) {
    Desk *desk = lookout->desk;
    const double timeout_s = lookout->setup->timeout_s;
    for (double heard_ms = platform_clock_ms(); !desk_should_stop(desk);) {
        CameraFrame frame = {0};
        const CameraResult result = camera_borrow(lookout->camera, image->pixels, POLL_MS, &frame, error);
        if (result != CAMERA_OK && result != CAMERA_TIMED_OUT) {
            return false;
        }
        if (result == CAMERA_OK && !frame.incomplete) {
            heard_ms = frame.arrival_ms;
            if (!hand_on(lookout, &frame, image, error)) {
                return false;
            }
            continue;
        }
        desk_lock(desk);
        desk->incomplete += result == CAMERA_OK;
        desk_unlock(desk);
        if (frame.arrival_ms - heard_ms > 1e3 * timeout_s) {
            return FAIL(error, "%s: no whole frame came within %g s; check its cable",
                        lookout->camera->info.name, timeout_s);
        }
    }
    return true;
}

static void *look_out(void *context) {
    Lookout *lookout = context;
    const CameraMode *mode = &lookout->camera->mode;
    Image image = {mode->region.width, mode->region.height, .channels = 1, .type = mode->type};
    Error error;
    if (!image_allocate(&image, &error) || camera_start(lookout->camera, &error) != CAMERA_OK ||
        !pass_frames(lookout, &image, &error)) {
        error_prefix(&error, "the tracking camera");
        desk_fail(lookout->desk, &error);
    }
    image_free(&image);
    return NULL;
}

bool lookout_start(Lookout *lookout, double offset_s, Error *error) {
    lookout->offset_ns = llround(1e9 * offset_s);
    lookout->is_running = pthread_create(&lookout->thread, NULL, look_out, lookout) == 0;
    return lookout->is_running || FAIL(error, "no thread can be started");
}

void lookout_close(Lookout *lookout) {
    if (lookout->is_running) {
        pthread_join(lookout->thread, NULL);
    }
    camera_close(lookout->camera);
}
