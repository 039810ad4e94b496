#include "scanner/live/setup.h"

#include "base/words.h"
#include "scanner/decode/code.h"

#include <strings.h>

enum {
    LARGE_DISPLAY_WIDTH = 3840,
    LARGE_DISPLAY_HEIGHT = 2160,
};

const char *const TRIGGER_NAMES[] = {"free", "software", "hardware", NULL};
const char *const PROJECTOR_KIND_NAMES[] = {"display", "stored", NULL};
const char *const CODED_AXES_NAMES[] = {"x", "y", "both", NULL};

ScannerSetup setup_defaults(void) {
    return (ScannerSetup){
        .trigger = TRIGGER_SOFTWARE,
        .projector = {.kind = PROJECTOR_DISPLAY, .display = "2", .baud = 115200},
        .latency_ms = 150.0,
        .gamma = 1.0,
        .patterns = "70/64/59:4",
        .exposures_ms = {1000.0 / 60.0},
        .exposure_count = 1,
        .checks_motion = true,
        .retries = 2,
        .timeout_s = 5.0,
        .simulated =
            {.scene = SCENE_PART, .width = 1280, .height = 1024, .light = 1.0, .texture = 0.3, .gamma = 1.0},
        .handheld = {.imu_baud = 460800, .exposure_ms = 5.0, .rate_hz = 30.0},
    };
}

ScannerSetup setup_simulated(int camera_count) {
    ScannerSetup setup = setup_defaults();
    setup.camera_count = camera_count;
    for (int camera = 0; camera < camera_count; camera++) {
        snprintf(setup.cameras[camera].name, CAMERA_TEXT_CAPACITY, SIMULATED_CAMERA_PREFIX "%d", camera + 1);
    }
    return setup;
}

static bool is_simulated(const CameraSetup *camera) {
    return strncasecmp(camera->name, SIMULATED_CAMERA_PREFIX, strlen(SIMULATED_CAMERA_PREFIX)) == 0;
}

bool setup_is_simulated(const ScannerSetup *setup) {
    return is_simulated(&setup->cameras[0]);
}

static bool check_range(const char *name, double value, double low, double high, Error *error) {
    return (value >= low && value <= high) ||
           FAIL(error, "%s must be from %g to %g, not %g", name, low, high, value);
}

static bool check_cameras(const ScannerSetup *setup, Error *error) {
    if (setup->camera_count < 1 || setup->camera_count > MAX_CAMERAS) {
        return FAIL(error, "a scanner has one camera or two, not %d", setup->camera_count);
    }
    const ScannerSetup simulated = setup_simulated(setup->camera_count);
    for (int i = 0; i < setup->camera_count; i++) {
        const CameraSetup *camera = &setup->cameras[i];
        if (is_simulated(camera) != setup_is_simulated(setup)) {
            return FAIL(error, "a simulated camera cannot work beside a real one");
        }
        if (is_simulated(camera) && !word_is(camera->name, simulated.cameras[i].name)) {
            return FAIL(error, "simulated camera %d is called %s, not %s", i + 1, simulated.cameras[i].name,
                        camera->name);
        }
        if (i > 0 && strcmp(camera->name, setup->cameras[0].name) == 0) {
            return FAIL(error, "both cameras are %s", camera->name);
        }
        if (!check_range("gain_db", camera->gain_db, -60, 60, error)) {
            return false;
        }
    }
    return true;
}

static bool check_projector(const ScannerSetup *setup, Error *error) {
    const ProjectorSettings *projector = &setup->projector;
    if (!check_range("refresh_hz", projector->refresh_hz, projector->refresh_hz == 0 ? 0 : 0.1, 1e5, error) ||
        !check_range("latency_ms", setup->latency_ms, 0, MAX_WAIT_MS, error) ||
        !check_range("gamma", setup->gamma, 0.2, 5, error)) {
        return false;
    }
    if ((projector->width == 0) != (projector->height == 0)) {
        return FAIL(error, "the projector needs both its width and its height");
    }
    if (projector->kind == PROJECTOR_DISPLAY) {
        return setup->trigger != TRIGGER_HARDWARE ||
               FAIL(error, "a display cannot trigger cameras; the trigger must be software or free");
    }
    if (projector->width == 0) {
        return FAIL(error, "a projector of stored patterns needs its width and height");
    }
    if (setup->trigger == TRIGGER_HARDWARE && projector->refresh_hz == 0) {
        return FAIL(error, "a projector that triggers the cameras needs refresh_hz, its patterns a second");
    }
    return !projector->port[0] == !projector->start[0] ||
           FAIL(error, "the projector's port and start go together: the one is sent the other");
}

static bool check_exposures(const ScannerSetup *setup, Error *error) {
    if (!check_range("the number of exposures", setup->exposure_count, 1, MAX_EXPOSURES, error)) {
        return false;
    }
    for (uint32_t i = 0; i < setup->exposure_count; i++) {
        const double exposure_ms = setup->exposures_ms[i];
        if (!check_range("an exposure, in ms,", exposure_ms, 0.001, MAX_WAIT_MS, error)) {
            return false;
        }
        if (setup->trigger == TRIGGER_HARDWARE && exposure_ms * setup->projector.refresh_hz > 1000.5) {
            return FAIL(error, "an exposure of %g ms outlasts a pattern, at %g patterns a second",
                        exposure_ms, setup->projector.refresh_hz);
        }
    }
    return true;
}

static bool check_simulated(const SimulatedSetup *simulated, Error *error) {
    Board board;
    return (!simulated->board[0] || board_parse(simulated->board, &board, error)) &&
           check_range("the simulator's light", simulated->light, 0, 1000, error) &&
           check_range("the simulator's glare", simulated->glare, 0, 1000, error) &&
           check_range("the simulator's texture", simulated->texture, 0, 1, error) &&
           check_range("the simulator's shot_noise", simulated->shot_noise, 0, 255, error) &&
           check_range("the simulator's gamma", simulated->gamma, 0.2, 5, error) &&
           check_range("the simulator's latency_ms", simulated->latency_ms, 0, MAX_WAIT_MS, error);
}

static bool check_handheld(const HandheldSetup *handheld, Error *error) {
    return !handheld->imu_port[0] ||
           (check_range("the tracking camera's gain_db", handheld->camera.gain_db, -60, 60, error) &&
            check_range("the tracking exposure_ms", handheld->exposure_ms, 0.001, 100, error) &&
            check_range("the tracking rate_hz", handheld->rate_hz, 5, 500, error));
}

bool setup_check(const ScannerSetup *setup, Error *error) {
    /* A display's size may be known only once it is open, and the patterns are checked again then. Periods in
     * pixels ("px") cannot be judged before. */
    const uint32_t width = setup->projector.width ? setup->projector.width : LARGE_DISPLAY_WIDTH;
    const uint32_t height = setup->projector.height ? setup->projector.height : LARGE_DISPLAY_HEIGHT;
    const bool awaits_size = !setup->projector.width && strpbrk(setup->patterns, "xX");
    Sequence sequence;
    return check_cameras(setup, error) && check_projector(setup, error) && check_exposures(setup, error) &&
           check_range("mains_hz", setup->mains_hz, 0, 1000, error) &&
           check_range("retries", setup->retries, 0, MAX_RETRIES, error) &&
           check_range("timeout_s", setup->timeout_s, 0.01, 3600, error) &&
           check_simulated(&setup->simulated, error) && check_handheld(&setup->handheld, error) &&
           (awaits_size || setup_sequence(setup, width, height, &sequence, error));
}

static bool add_axis(const char *patterns, Axis axis, Sequence *sequence, Error *error) {
    Sequence part;
    bool added = sequence_from_text(patterns, axis, sequence->projector_width, sequence->projector_height,
                                    &part, error);
    for (int i = 0; added && i < part.group_count; i++) {
        added = sequence_add(sequence, part.groups[i], error);
    }
    return added;
}

bool setup_sequence(const ScannerSetup *setup, uint32_t width, uint32_t height, Sequence *sequence,
                    Error *error) {
    *sequence = (Sequence){.projector_width = width, .projector_height = height};
    const bool built =
        (setup->axes != CODE_BOTH || sequence_add(sequence, (PatternGroup){.type = GROUP_WHITE}, error)) &&
        (setup->axes == CODE_ROWS || add_axis(setup->patterns, AXIS_X, sequence, error)) &&
        (setup->axes == CODE_COLUMNS || add_axis(setup->patterns, AXIS_Y, sequence, error));
    if (!built) {
        return false;
    }
    if (sequence->frame_count * setup->exposure_count > MAX_FRAMES) {
        return FAIL(error, "%u exposures of %u patterns are more than the %d frames that a scan may have",
                    setup->exposure_count, sequence->frame_count, MAX_FRAMES);
    }
    return sequence_check_decodable(sequence, error) || FAIL_IN(error, "patterns %s", setup->patterns);
}
