/* The scan loop. */
#include "scanner/live/content.h"
#include "scanner/live/state.h"

/* In periods of a projector that triggers the cameras. */
static const double MAX_TRIGGER_JITTER = 0.5;
static const double PAUSE_BETWEEN_RUNS = 2.5;

/* One showing of the playlist. */
typedef struct {
    Scanner *scanner;
    const ScanListener *listener;
    uint32_t exposure;
} Run;

static bool is_stored(const Scanner *scanner) {
    return scanner->setup.projector.kind == PROJECTOR_STORED;
}

/* Another program works the projector and the cameras. Its frames are all meant for scans, however early they
 * come, and cannot be asked for again. */
static bool is_fed(const Scanner *scanner) {
    return is_stored(scanner) && scanner->setup.trigger == TRIGGER_FREE_RUNNING;
}

static bool begin_run(Scanner *scanner, double exposure_ms, Error *error) {
    const ScannerSetup *setup = &scanner->setup;
    Projector *projector = scanner->projector;
    if (!is_fed(scanner) && !scanner_expose_for(scanner, exposure_ms, error)) {
        return false;
    }
    if (!is_stored(scanner)) {
        return true;
    }
    /* A projector that starts by itself may be anywhere in its run, and is found by its pause. */
    const bool awaits_pause =
        setup->trigger == TRIGGER_HARDWARE && (scanner->may_be_playing || !setup->projector.port[0]);
    if (!is_fed(scanner) &&
        !scanner_drain(scanner, awaits_pause ? PAUSE_BETWEEN_RUNS * 1e3 / projector->refresh_hz : 0.0,
                       error)) {
        return false;
    }
    scanner->may_be_playing = true;
    return projector->type->play(projector, scanner->playlist.slides, scanner->playlist.length, error);
}

static bool begin_step(Scanner *scanner, uint32_t step, Error *error) {
    if (is_stored(scanner)) {
        return scanner->setup.trigger != TRIGGER_SOFTWARE || scanner_trigger(scanner, error);
    }
    if (!scanner_show(scanner, scanner->playlist.slides[step], error)) {
        return false;
    }
    projector_wait(scanner->projector, scanner->setup.latency_ms);
    return scanner_drain(scanner, 0.0, error) && scanner_trigger(scanner, error);
}

/* A trigger that a camera missed leaves no gap in its ids, but one in its time. */
static Outcome check_pace(const Scanner *scanner, const Channel *channel, uint64_t before_ns, Error *error) {
    const double interval_ms = (double)(int64_t)(channel->newest.timestamp_ns - before_ns) * 1e-6;
    const double period_ms = 1e3 / scanner->projector->refresh_hz;
    if (before_ns == 0 || fabs(interval_ms - period_ms) <= MAX_TRIGGER_JITTER * period_ms) {
        return SHOT_GOOD;
    }
    return SPOILT(error, "%s took two frames %.3g ms apart, but a pattern lasts %.3g ms; %s",
                  channel->camera->info.name, interval_ms, period_ms,
                  interval_ms > period_ms ? "it missed a trigger, or refresh_hz is too high"
                                          : "its trigger line is noisy, or refresh_hz is too low");
}

/* The capture's frame that a step fills; MAX_FRAMES for an added witness. */
static uint32_t frame_of_step(const Run *run, uint32_t step) {
    const uint32_t count = run->scanner->capture.sequence.frame_count;
    const uint32_t frame = step - run->scanner->playlist.lead;
    return frame < count ? run->exposure * count + frame : MAX_FRAMES;
}

/* A frame that is grey as it came is the capture's image, right where the camera wrote it. */
static void keep_frame(Frame *frame, const RawFrame *raw, void *own_pixels) {
    const bool is_grey = raw_frame_is_grey(raw);
    frame->image.pixels = is_grey ? (void *)raw->data : own_pixels;
    frame->raw = is_grey ? (RawFrame){0} : *raw;
}

static Outcome receive(const Run *run, int camera, uint32_t step, Error *error) {
    Scanner *scanner = run->scanner;
    const Channel *channel = &scanner->channels[camera];
    const uint64_t before_ns = channel->newest.timestamp_ns;
    const bool is_in_series = is_stored(scanner) && step > 0;
    const uint32_t frame = frame_of_step(run, step);
    void *pixels = frame < MAX_FRAMES ? channel->pixels[frame] : channel->spare.pixels;
    Outcome outcome = scanner_receive(scanner, camera, pixels, is_in_series, error);
    if (outcome == SHOT_GOOD && is_in_series && scanner->setup.trigger == TRIGGER_HARDWARE) {
        outcome = check_pace(scanner, channel, before_ns, error);
    }
    if (outcome == SHOT_GOOD && frame < MAX_FRAMES) {
        keep_frame(&scanner->capture.frames[camera][frame], &channel->newest.raw, pixels);
        if (run->listener->on_frame) {
            run->listener->on_frame(run->listener->context, camera, frame);
        }
    }
    return outcome;
}

static Outcome judge(const Run *run, int camera, uint32_t step, Error *error) {
    Scanner *scanner = run->scanner;
    const Playlist *playlist = &scanner->playlist;
    Channel *channel = &scanner->channels[camera];
    glance_take_raw(&channel->newest.raw, &channel->glances[step]);
    if (frame_of_step(run, step) == MAX_FRAMES) {
        camera_frame_release(&channel->newest);
    }
    const bool checks_motion = scanner->setup.checks_motion && !scanner->is_carried;
    bool is_sound = true;
    if (frame_of_step(run, step) < MAX_FRAMES) {
        is_sound = content_check_frame(&scanner->capture.sequence, step - playlist->lead,
                                       channel->glances + playlist->lead, checks_motion, error);
    } else if (checks_motion && step + 1 == playlist->length) {
        const Glance *earlier = run->exposure > 0 ? &channel->witness : NULL;
        is_sound = content_check_motion(playlist, channel->glances, earlier, error);
        channel->witness = channel->glances[step];
    }
    if (is_sound) {
        return SHOT_GOOD;
    }
    return SPOILT(error, "%s: %s%s", channel->camera->info.name, error->message,
                  is_stored(scanner) ? ""
                                     : "; if the part was still, measure the latency with `nonius tune`");
}

static Outcome take_step(const Run *run, uint32_t step, Error *error) {
    Scanner *scanner = run->scanner;
    Outcome outcome = begin_step(scanner, step, error) ? SHOT_GOOD : SHOT_FAILED;
    for (int camera = 0; outcome == SHOT_GOOD && camera < scanner->setup.camera_count; camera++) {
        outcome = receive(run, camera, step, error);
    }
    const bool is_last =
        step + 1 == scanner->playlist.length && run->exposure + 1 == scanner->setup.exposure_count;
    if (outcome == SHOT_GOOD && is_last && run->listener->on_all_frames) {
        run->listener->on_all_frames(run->listener->context);
    }
    for (int camera = 0; outcome == SHOT_GOOD && camera < scanner->setup.camera_count; camera++) {
        outcome = judge(run, camera, step, error);
    }
    return outcome;
}

/* Where only frames move the patterns on, the rest of a spoilt run would be taken for the next one's start.
 */
static bool finish_spoilt_run(const Run *run, uint32_t steps_left, Error *error) {
    Scanner *scanner = run->scanner;
    const bool is_stepped = is_stored(scanner) && scanner->setup.trigger == TRIGGER_SOFTWARE;
    Error late;
    for (uint32_t i = 0; is_stepped && i < steps_left; i++) {
        if (scanner_snap(scanner, 0.0, &late) == SHOT_FAILED) {
            *error = late;
            return false;
        }
    }
    return true;
}

static Outcome take_run(const Run *run, Error *error) {
    Scanner *scanner = run->scanner;
    if (!begin_run(scanner, scanner->setup.exposures_ms[run->exposure], error)) {
        return SHOT_FAILED;
    }
    for (uint32_t step = 0; step < scanner->playlist.length; step++) {
        const Outcome outcome = take_step(run, step, error);
        if (outcome != SHOT_GOOD) {
            const uint32_t steps_left = scanner->playlist.length - step - 1;
            return outcome == SHOT_SPOILT && finish_spoilt_run(run, steps_left, error) ? outcome
                                                                                       : SHOT_FAILED;
        }
    }
    scanner->may_be_playing = false;
    return SHOT_GOOD;
}

/* The cameras get the buffers of the scan before back. */
static void release_frames(Scanner *scanner) {
    for (int camera = 0; camera < scanner->capture.camera_count; camera++) {
        Channel *channel = &scanner->channels[camera];
        frame_buffers_recall(&channel->buffers, BUFFER_LENT);
        for (uint32_t i = 0; i < capture_frame_count(&scanner->capture); i++) {
            Frame *frame = &scanner->capture.frames[camera][i];
            frame->image.pixels = channel->pixels[i];
            frame->raw = (RawFrame){0};
        }
    }
}

static Outcome attempt(Scanner *scanner, const ScanListener *listener, Error *error) {
    release_frames(scanner);
    Outcome outcome = scanner_make_ready(scanner, scanner->setup.trigger, error) ? SHOT_GOOD : SHOT_FAILED;
    for (uint32_t i = 0; outcome == SHOT_GOOD && i < scanner->setup.exposure_count; i++) {
        outcome = take_run(&(Run){scanner, listener, i}, error);
    }
    if (outcome != SHOT_GOOD) {
        scanner_flush(scanner);
        release_frames(scanner);
    }
    return outcome;
}

void scanner_unpack(Scanner *scanner) {
    capture_unpack(&scanner->capture);
}

bool scanner_take(Scanner *scanner, const ScanListener *listener, Warnings *warnings, Error *error) {
    static const ScanListener NOBODY = {0};
    const uint32_t retries = is_fed(scanner) ? 0 : scanner->setup.retries;
    for (uint32_t retry = 0;; retry++) {
        const Outcome outcome = attempt(scanner, listener ? listener : &NOBODY, error);
        if (outcome != SHOT_SPOILT) {
            scanner->counts.scans += outcome == SHOT_GOOD;
            if (!listener) {
                scanner_unpack(scanner);
            }
            return outcome == SHOT_GOOD;
        }
        if (retry == retries) {
            return retries > 0 && FAIL_IN(error, "%u scans in a row were spoilt", retries + 1);
        }
        scanner->counts.retries++;
        warnings_add(warnings, "the scan was taken again: %s", error->message);
    }
}
