/* Single steps with the projector and the cameras. */
#include "scanner/live/state.h"

#include <inttypes.h>

enum {
    /* When a free-running camera's queue is empty, one frame may be on the wire and one exposing. */
    FRAMES_IN_FLIGHT = 2,
    MAX_DRAINED_FRAMES = 4 * MAX_FRAMES,
};

static const double STOP_INTERVAL_MS = 100.0;

static bool went_well(Channel *channel, CameraResult result) {
    if (result != CAMERA_OK && result != CAMERA_TIMED_OUT) {
        camera_close(channel->camera);
        channel->camera = NULL;
    }
    return result == CAMERA_OK;
}

static bool may_go_on(const Scanner *scanner, Error *error) {
    return !scanner->should_stop || !scanner->should_stop(scanner->stop_context) ||
           FAIL(error, "it was cancelled");
}

bool scanner_expose_for(Scanner *scanner, double exposure_ms, Error *error) {
    for (int camera = 0; camera < scanner->setup.camera_count; camera++) {
        Channel *channel = &scanner->channels[camera];
        if (channel->exposure_ms != exposure_ms &&
            !went_well(channel, camera_set_exposure(channel->camera, 1e3 * exposure_ms, error))) {
            return false;
        }
        channel->exposure_ms = exposure_ms;
    }
    return true;
}

bool scanner_show(Scanner *scanner, Slide slide, Error *error) {
    scanner->has_view_light = false;
    if (!scanner->projector->type->show(scanner->projector, slide, error)) {
        projector_close(scanner->projector);
        scanner->projector = NULL;
        return false;
    }
    return true;
}

bool scanner_show_level(Scanner *scanner, uint8_t level, Error *error) {
    uint8_t levels[MAX_PROJECTOR_SIDE];
    memset(levels, level, sizeof levels);
    return scanner_show(scanner, (Slide){AXIS_X, levels}, error);
}

/* Notes a frame's arrival, and returns how far its id is past the one before. */
static int64_t note_frame(Scanner *scanner, Channel *channel, const CameraFrame *frame) {
    const int64_t advance = channel->has_newest ? (int64_t)(frame->id - channel->newest.id) : 1;
    channel->newest = *frame;
    channel->has_newest = true;
    scanner->counts.last_frame_ms = frame->arrival_ms;
    return advance;
}

/* False on a failure; a timeout is none. */
static bool discard(Scanner *scanner, Channel *channel, double timeout_ms, bool *has_come, Error *error) {
    CameraFrame frame = {0};
    const CameraResult result =
        camera_borrow(channel->camera, channel->spare.pixels, timeout_ms, &frame, error);
    camera_frame_release(&frame);
    *has_come = went_well(channel, result);
    if (*has_come) {
        const int64_t advance = note_frame(scanner, channel, &frame);
        scanner->counts.unused_frames += (uint64_t)MAX(advance, 1);
    }
    return channel->camera && may_go_on(scanner, error);
}

bool scanner_drain(Scanner *scanner, double quiet_ms, Error *error) {
    for (int camera = 0; camera < scanner->setup.camera_count; camera++) {
        Channel *channel = &scanner->channels[camera];
        bool has_come = true;
        for (int drained = 0; has_come; drained++) {
            if (drained == MAX_DRAINED_FRAMES) {
                return FAIL(error,
                            "%s sends frames without a pause, so there is no telling where a scan starts",
                            channel->camera->info.name);
            }
            if (!discard(scanner, channel, camera == 0 ? quiet_ms : 0.0, &has_come, error)) {
                return false;
            }
        }
    }
    return true;
}

static double timeout_ms(const Scanner *scanner, const Channel *channel) {
    return channel->exposure_ms + 1e3 * scanner->setup.timeout_s;
}

static bool pass_over_old_frames(Scanner *scanner, Error *error) {
    bool done = scanner_drain(scanner, 0.0, error);
    for (int i = 0; done && i < FRAMES_IN_FLIGHT * scanner->setup.camera_count; i++) {
        Channel *channel = &scanner->channels[i % scanner->setup.camera_count];
        bool has_come = false;
        done = discard(scanner, channel, timeout_ms(scanner, channel), &has_come, error) && has_come;
    }
    return done;
}

bool scanner_trigger(Scanner *scanner, Error *error) {
    if (scanner->channels[0].camera->mode.trigger == TRIGGER_FREE_RUNNING) {
        return pass_over_old_frames(scanner, error);
    }
    for (int camera = 0; camera < scanner->setup.camera_count; camera++) {
        Channel *channel = &scanner->channels[camera];
        if (!went_well(channel, camera_trigger(channel->camera, error))) {
            return false;
        }
    }
    return true;
}

static Outcome await_frame(Scanner *scanner, Channel *channel, void *pixels, CameraFrame *frame,
                           Error *error) {
    const int slices = (int)ceil(timeout_ms(scanner, channel) / STOP_INTERVAL_MS);
    for (int slice = 0; slice < slices; slice++) {
        if (!may_go_on(scanner, error)) {
            return SHOT_FAILED;
        }
        const CameraResult result = camera_borrow(channel->camera, pixels, STOP_INTERVAL_MS, frame, error);
        if (result != CAMERA_TIMED_OUT) {
            return went_well(channel, result) ? SHOT_GOOD : SHOT_FAILED;
        }
    }
    scanner->counts.lost_frames++;
    return SPOILT(error, "no frame came from %s within %g s%s", channel->camera->info.name,
                  scanner->setup.timeout_s,
                  channel->camera->mode.trigger != TRIGGER_HARDWARE
                      ? ""
                      : "; check the trigger's cable, and that the projector plays all its patterns");
}

Outcome scanner_receive(Scanner *scanner, int camera, void *pixels, bool is_in_series, Error *error) {
    Channel *channel = &scanner->channels[camera];
    CameraFrame frame = {0};
    const Outcome outcome = await_frame(scanner, channel, pixels, &frame, error);
    if (outcome != SHOT_GOOD) {
        return outcome;
    }
    const char *name = channel->camera->info.name;
    const int64_t advance = note_frame(scanner, channel, &frame);
    if (advance < 1 || (is_in_series && advance > 1)) {
        camera_frame_release(&channel->newest);
    }
    if (advance < 1) {
        return SPOILT(error, "%s sent an old frame again", name);
    }
    *(is_in_series ? &scanner->counts.lost_frames : &scanner->counts.unused_frames) += (uint64_t)advance - 1;
    if (is_in_series && advance > 1) {
        return SPOILT(error, "%s dropped %" PRId64 " of its frames", name, advance - 1);
    }
    scanner->counts.lost_frames += frame.incomplete;
    return frame.incomplete ? SPOILT(error, "%s lost part of a frame on the way", name) : SHOT_GOOD;
}

Outcome scanner_snap(Scanner *scanner, double wait_ms, Error *error) {
    projector_wait(scanner->projector, wait_ms);
    Outcome outcome =
        scanner_drain(scanner, 0.0, error) && scanner_trigger(scanner, error) ? SHOT_GOOD : SHOT_FAILED;
    for (int camera = 0; outcome == SHOT_GOOD && camera < scanner->setup.camera_count; camera++) {
        Channel *channel = &scanner->channels[camera];
        outcome = scanner_receive(scanner, camera, channel->spare.pixels, false, error);
        if (outcome == SHOT_GOOD) {
            camera_frame_unpack(&channel->newest, channel->spare.pixels);
        }
    }
    return outcome;
}

bool scanner_snap_level(Scanner *scanner, uint8_t level, double wait_ms, Error *error) {
    Outcome outcome = scanner_show_level(scanner, level, error) ? SHOT_SPOILT : SHOT_FAILED;
    for (uint32_t attempt = 0; outcome == SHOT_SPOILT && attempt <= scanner->setup.retries; attempt++) {
        outcome = scanner_snap(scanner, wait_ms, error);
    }
    return outcome == SHOT_GOOD;
}

bool scanner_begin_measuring(Scanner *scanner, const char *what, Error *error) {
    if (scanner->setup.projector.kind != PROJECTOR_DISPLAY) {
        return FAIL(error, "%s needs a projector that is a display; stored patterns cannot be changed", what);
    }
    return scanner_make_ready(scanner, scanner->setup.trigger, error);
}
