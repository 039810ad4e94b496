/* Opening, changing and reconnecting a scanner. */
#include "scanner/calibration_file.h"
#include "scanner/decode/decode.h"
#include "scanner/live/state.h"

#include <stdlib.h>

static bool connect_all(Scanner *scanner, Error *error) {
    if (!scanner->projector) {
        scanner->projector = scanner->simulated ? simulated_projector(scanner->simulated)
                                                : projector_open(&scanner->setup.projector, error);
    }
    bool connected = scanner->projector != NULL;
    for (int i = 0; connected && i < scanner->setup.camera_count; i++) {
        Channel *channel = &scanner->channels[i];
        if (!channel->camera) {
            channel->camera = scanner->simulated ? simulated_camera(scanner->simulated, i, error)
                                                 : camera_open(scanner->setup.cameras[i].name, error);
        }
        connected = channel->camera != NULL;
    }
    return connected;
}

static void disconnect_camera(Channel *channel) {
    camera_close(channel->camera);
    channel->camera = NULL;
}

static void disconnect_projector(Scanner *scanner) {
    projector_close(scanner->projector);
    scanner->projector = NULL;
}

static bool configure(Scanner *scanner, int camera, CameraTrigger trigger, Error *error) {
    const CameraSetup *setup = &scanner->setup.cameras[camera];
    Channel *channel = &scanner->channels[camera];
    channel->exposure_ms = scanner->setup.exposures_ms[0];
    const CameraSettings settings = {
        .exposure_us = 1e3 * channel->exposure_ms,
        .gain_db = setup->gain_db,
        .region = setup->region,
        .pixel_format = setup->pixel_format[0] ? setup->pixel_format : NULL,
        .trigger = trigger,
        .trigger_line = setup->trigger_line[0] ? setup->trigger_line : NULL,
    };
    return camera_configure(channel->camera, &settings, error) == CAMERA_OK;
}

static bool start_camera(Scanner *scanner, int index, CameraTrigger trigger, Error *error) {
    Channel *channel = &scanner->channels[index];
    Camera *camera = channel->camera;
    const CameraMode *mode = &camera->mode;
    if ((!camera->is_configured || mode->trigger != trigger) && !configure(scanner, index, trigger, error)) {
        return false;
    }
    const Image *spare = &channel->spare;
    if (mode->region.width != spare->width || mode->region.height != spare->height ||
        mode->type != spare->type) {
        return FAIL(error, "%s has come back with another size or depth of frames; set the scanner up again",
                    camera->info.name);
    }
    channel->has_newest &= camera->is_started;
    camera_use_buffers(camera, &channel->buffers);
    return camera_start(camera, error) == CAMERA_OK;
}

bool scanner_make_ready(Scanner *scanner, CameraTrigger trigger, Error *error) {
    if (scanner->capture.camera_count == 0) {
        return FAIL(error, "the scanner's set-up was lost in a change that failed; set it up again");
    }
    bool was_connected = scanner->projector != NULL;
    for (int camera = 0; camera < scanner->setup.camera_count; camera++) {
        was_connected &= scanner->channels[camera].camera != NULL;
    }
    if (!connect_all(scanner, error)) {
        return false;
    }
    const Sequence *sequence = &scanner->capture.sequence;
    if (scanner->projector->width != sequence->projector_width ||
        scanner->projector->height != sequence->projector_height) {
        disconnect_projector(scanner);
        return FAIL(error, "the projector has come back at another size than %ux%u; set the scanner up again",
                    sequence->projector_width, sequence->projector_height);
    }
    for (int camera = 0; camera < scanner->setup.camera_count; camera++) {
        if (!start_camera(scanner, camera, trigger, error)) {
            disconnect_camera(&scanner->channels[camera]);
            return false;
        }
    }
    scanner->counts.reconnections += !was_connected;
    return true;
}

void scanner_flush(Scanner *scanner) {
    for (int camera = 0; camera < MAX_CAMERAS; camera++) {
        if (scanner->channels[camera].camera) {
            camera_stop(scanner->channels[camera].camera);
        }
    }
}

static void free_buffers(Scanner *scanner) {
    scanner_flush(scanner);
    /* Frames may still be on their way to the device. */
    device_await_stream(scanner->device, STREAM_TRANSFER);
    device_finish(scanner->device, &(Error){0});
    for (int camera = 0; camera < MAX_CAMERAS; camera++) {
        Channel *channel = &scanner->channels[camera];
        for (int frame = 0; frame < MAX_FRAMES; frame++) {
            if (channel->has_pinned_pixels) {
                device_free(scanner->device, channel->pixels[frame]);
            } else {
                free(channel->pixels[frame]);
            }
            channel->pixels[frame] = scanner->capture.frames[camera][frame].image.pixels = NULL;
        }
        frame_buffers_free(&channel->buffers);
        image_free(&channel->spare);
        free(channel->glances);
        channel->glances = NULL;
    }
    capture_free(&scanner->capture);
    playlist_free(&scanner->playlist);
}

static bool create_buffers(Scanner *scanner, int camera, Error *error) {
    Channel *channel = &scanner->channels[camera];
    const CameraMode *mode = &channel->camera->mode;
    const Image format = {mode->region.width, mode->region.height, .channels = 1, .type = mode->type};
    if (MIN(format.width, format.height) < MIN_FRAME_SIDE) {
        return FAIL(error, "%s gives frames of %ux%u; they need at least %d pixels a side",
                    channel->camera->info.name, format.width, format.height, MIN_FRAME_SIDE);
    }
    channel->buffers = (FrameBuffers){scanner->device, .most_lent = capture_frame_count(&scanner->capture)};
    /* Where the camera lends its buffers, nothing is uploaded from these, and they may never be touched. */
    channel->has_pinned_pixels = !channel->camera->backend->lends_buffers;
    for (uint32_t i = 0; i < capture_frame_count(&scanner->capture); i++) {
        Frame *frame = &scanner->capture.frames[camera][i];
        char name[CAMERA_TEXT_CAPACITY + 32];
        snprintf(name, sizeof name, "frame %u of %s", i, channel->camera->info.name);
        *frame = (Frame){format, .name = strdup(name)};
        frame->image.pixels = channel->pixels[i] =
            channel->has_pinned_pixels ? device_alloc_pinned(scanner->device, image_bytes(&format))
                                       : calloc(1, image_bytes(&format));
        if (!frame->name || !frame->image.pixels) {
            return device_check(scanner->device, error) && FAIL_MEMORY(error);
        }
    }
    channel->spare = format;
    channel->glances = malloc(scanner->playlist.length * sizeof *channel->glances);
    return (channel->glances || FAIL_MEMORY(error)) && image_allocate(&channel->spare, error) &&
           device_check(scanner->device, error);
}

static bool check_lens(const Scanner *scanner, const Lens *lens, const char *owner, uint32_t width,
                       uint32_t height, Error *error) {
    return lens->width == 0 || (lens->width == width && lens->height == height) ||
           FAIL(error, "%s is a calibration for %ux%u pixels, but %s has %ux%u; calibrate as you scan",
                scanner->setup.calibration.text, lens->width, lens->height, owner, width, height);
}

static void crop_lens(Lens *lens, CameraRegion region) {
    lens->cx -= region.x;
    lens->cy -= region.y;
    lens->width = region.width;
    lens->height = region.height;
}

static bool find_rig(Scanner *scanner, Error *error) {
    const ScannerSetup *setup = &scanner->setup;
    const char *path = setup->calibration.text;
    const RigKind kind = setup->camera_count == 1 ? RIG_MONO : RIG_STEREO;
    Rig *rig = &scanner->capture.rig;
    *rig = scanner->simulated ? *simulated_rig(scanner->simulated) : (Rig){.kind = kind};
    scanner->is_calibrated = path[0] || scanner->simulated;
    if (path[0] && !calibration_read(&path, 1, kind, rig, error)) {
        return false;
    }
    for (int i = 0; scanner->is_calibrated && i < setup->camera_count; i++) {
        Lens *lens = i == 0 ? &rig->first : &rig->second;
        const CameraRegion region = scanner->channels[i].camera->mode.region;
        if (!path[0]) {
            crop_lens(lens, region);
        } else if (!check_lens(scanner, lens, setup->cameras[i].name, region.width, region.height, error)) {
            return false;
        }
    }
    const Projector *projector = scanner->projector;
    return kind == RIG_STEREO ||
           check_lens(scanner, &rig->second, "the projector", projector->width, projector->height, error);
}

static bool is_same_projector(const ProjectorSettings *a, const ProjectorSettings *b) {
    return a->kind == PROJECTOR_DISPLAY && b->kind == PROJECTOR_DISPLAY && a->width == b->width &&
           a->height == b->height && a->refresh_hz == b->refresh_hz && strcmp(a->display, b->display) == 0;
}

/* Lets go of the hardware that `setup` does not name, and sets the simulator up if it does name that. */
static bool adopt(Scanner *scanner, const ScannerSetup *setup, Error *error) {
    for (int i = 0; i < MAX_CAMERAS; i++) {
        if (i >= setup->camera_count || strcmp(setup->cameras[i].name, scanner->setup.cameras[i].name) != 0) {
            disconnect_camera(&scanner->channels[i]);
        }
    }
    if (scanner->simulated || setup_is_simulated(setup) ||
        !is_same_projector(&setup->projector, &scanner->setup.projector)) {
        disconnect_projector(scanner);
    }
    scanner->setup = *setup;
    if (!setup_is_simulated(setup)) {
        simulated_close(scanner->simulated);
        scanner->simulated = NULL;
        return true;
    }
    if (scanner->simulated) {
        return simulated_change(scanner->simulated, setup, error);
    }
    scanner->simulated = simulated_open(setup, scanner->device, error);
    return scanner->simulated != NULL;
}

static bool apply(Scanner *scanner, const ScannerSetup *setup, Error *error) {
    Capture *capture = &scanner->capture;
    free_buffers(scanner);
    capture->camera_count = setup->camera_count;
    capture->exposure_count = setup->exposure_count;
    scanner->may_be_playing = true;
    scanner->has_view_light = false;
    const double gamma = setup->projector.kind == PROJECTOR_DISPLAY ? setup->gamma : 1.0;
    bool done = adopt(scanner, setup, error) && connect_all(scanner, error) &&
                setup_sequence(setup, scanner->projector->width, scanner->projector->height,
                               &capture->sequence, error) &&
                playlist_create(&scanner->playlist, &capture->sequence, gamma, setup->checks_motion, error);
    for (int camera = 0; done && camera < setup->camera_count; camera++) {
        done = configure(scanner, camera, setup->trigger, error) && create_buffers(scanner, camera, error);
    }
    if (!done || !find_rig(scanner, error)) {
        free_buffers(scanner);
        return false;
    }
    return true;
}

bool scanner_change(Scanner *scanner, const ScannerSetup *setup, Error *error) {
    const ScannerSetup before = scanner->setup;
    const ScannerSetup wanted = *setup;
    if (!setup_check(&wanted, error)) {
        return false;
    }
    if (apply(scanner, &wanted, error)) {
        return true;
    }
    for (int camera = 0; camera < MAX_CAMERAS; camera++) {
        disconnect_camera(&scanner->channels[camera]);
    }
    if (before.camera_count > 0) {
        apply(scanner, &before, &(Error){0});
    }
    return false;
}

Scanner *scanner_open(const ScannerSetup *setup, Device *device, Error *error) {
    Scanner *scanner = calloc(1, sizeof *scanner);
    if (!scanner) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    scanner->device = device;
    if (!scanner_change(scanner, setup, error)) {
        scanner_close(scanner);
        return NULL;
    }
    return scanner;
}

void scanner_close(Scanner *scanner) {
    if (!scanner) {
        return;
    }
    for (int camera = 0; camera < MAX_CAMERAS; camera++) {
        disconnect_camera(&scanner->channels[camera]);
    }
    disconnect_projector(scanner);
    simulated_close(scanner->simulated);
    free_buffers(scanner);
    free(scanner);
}

const ScannerSetup *scanner_setup(const Scanner *scanner) {
    return &scanner->setup;
}

const Capture *scanner_capture(const Scanner *scanner) {
    return &scanner->capture;
}

bool scanner_is_calibrated(const Scanner *scanner) {
    return scanner->is_calibrated;
}

void scanner_watch(Scanner *scanner, bool (*should_stop)(void *context), void *context) {
    scanner->should_stop = should_stop;
    scanner->stop_context = context;
}

bool scanner_carry(Scanner *scanner, Error *error) {
    scanner->is_carried = true;
    return scanner_make_ready(scanner, scanner->setup.trigger, error);
}

CameraFrame scanner_newest_frame(const Scanner *scanner, int camera, double *exposure_ms) {
    *exposure_ms = scanner->channels[camera].exposure_ms;
    return scanner->channels[camera].newest;
}

ScannerCounts scanner_counts(const Scanner *scanner) {
    return scanner->counts;
}

SimulatedScanner *scanner_simulated(Scanner *scanner) {
    return scanner->simulated;
}
