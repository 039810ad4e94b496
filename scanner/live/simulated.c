/* The simulated scene and projector. */
#include "scanner/live/simulated_state.h"

#include <stdlib.h>

static const double NOMINAL_HZ = 60.0; /* One period of it is the exposure of the simulator's own levels. */
static const float INK = 0.15f;
static const uint8_t DARKNESS[MAX_PROJECTOR_SIDE];

static bool show(Projector *projector, Slide slide, Error *error) {
    (void)error;
    SimulatedScanner *simulated = (SimulatedScanner *)projector;
    uint8_t *levels = simulated->levels[simulated->shown.levels == simulated->levels[0]];
    memcpy(levels, slide.levels, slide.axis == AXIS_X ? projector->width : projector->height);
    simulated->shown_before = simulated->shown;
    simulated->shown = (Slide){slide.axis, levels};
    simulated->shown_ms = simulated->now_ms;
    return true;
}

static bool play(Projector *projector, const Slide *slides, uint32_t count, Error *error) {
    (void)error;
    SimulatedScanner *simulated = (SimulatedScanner *)projector;
    simulated->run = slides;
    simulated->run_length = count;
    for (int camera = 0; camera < MAX_CAMERAS; camera++) {
        simulated->cameras[camera].step = 0;
    }
    return true;
}

static void pass_time(Projector *projector, double ms) {
    ((SimulatedScanner *)projector)->now_ms += ms;
}

static void switch_off(Projector *projector) {
    SimulatedScanner *simulated = (SimulatedScanner *)projector;
    simulated->shown = simulated->shown_before = (Slide){AXIS_X, DARKNESS};
    simulated->run_length = 0;
}

static const ProjectorType DISPLAY = {.show = show, .wait = pass_time, .close = switch_off};
static const ProjectorType STORED = {.play = play, .wait = pass_time, .close = switch_off};

static bool trace(SimulatedScanner *simulated, const SimulatorSettings *settings, const Projector *projector,
                  Error *error) {
    Sequence white = {.projector_width = projector->width, .projector_height = projector->height};
    Simulator *simulator = sequence_add(&white, (PatternGroup){.type = GROUP_WHITE}, error)
                               ? simulator_open(simulated->device, settings, &white, error)
                               : NULL;
    Image sensor = {settings->rig.first.width, settings->rig.first.height, .channels = 1, .type = SAMPLE_U16};
    if (!simulator || !image_allocate(&sensor, error)) {
        simulator_close(simulator);
        return false;
    }
    simulator_close(simulated->simulator);
    image_free(&simulated->sensor);
    simulated->simulator = simulator;
    simulated->sensor = sensor;
    simulated->settings = *settings;
    if (settings->print) {
        simulated->print = *settings->print;
        simulated->settings.print = &simulated->print;
    }
    return true;
}

bool simulated_move(SimulatedScanner *simulated, double distance_mm, Error *error) {
    SimulatorSettings settings = simulated->settings;
    settings.distance_mm += distance_mm;
    return trace(simulated, &settings, &simulated->projector, error);
}

bool simulated_show_turntable(SimulatedScanner *simulated, const TurntableScene *turntable, Error *error) {
    const SimulatorSettings usual = simulated->settings;
    const PrintedBoard usual_print = simulated->print;
    SimulatorSettings settings = usual;
    if (turntable) {
        settings.turntable = turntable;
        settings.print = turntable->print;
        settings.scene = turntable->part ? SCENE_MESH : SCENE_PLANE;
        settings.mesh = turntable->part;
        settings.keep_size = true;
        settings.rotate_degrees = turntable->is_turned_over ? vec3d(180, 0, 25) : vec3d(0, 0, 0);
    }
    const bool is_traced = trace(simulated, &settings, &simulated->projector, error);
    simulated->settings = usual;
    simulated->print = usual_print;
    return is_traced;
}

static bool looks_alike(const SimulatedSetup *a, const SimulatedSetup *b) {
    return a->scene == b->scene && a->width == b->width && a->height == b->height && a->glare == b->glare &&
           a->texture == b->texture && a->shot_noise == b->shot_noise && strcmp(a->board, b->board) == 0 &&
           a->pose == b->pose;
}

bool simulated_change(SimulatedScanner *simulated, const ScannerSetup *setup, Error *error) {
    const ProjectorSettings *wanted = &setup->projector;
    const Projector projector = {
        .type = wanted->kind == PROJECTOR_DISPLAY ? &DISPLAY : &STORED,
        .width = wanted->width ? wanted->width : SIMULATOR_PROJECTOR_WIDTH,
        .height = wanted->height ? wanted->height : SIMULATOR_PROJECTOR_HEIGHT,
        .refresh_hz = wanted->refresh_hz > 0 ? wanted->refresh_hz : NOMINAL_HZ,
    };
    const SimulatedSetup *scene = &setup->simulated;
    SimulatorSettings settings = SIMULATOR_DEFAULTS;
    settings.rig = simulator_rig(setup->camera_count == 1 ? RIG_MONO : RIG_STEREO, LAYOUT_SIDE_BY_SIDE,
                                 scene->width, scene->height);
    settings.scene = scene->scene;
    settings.bar_position = scene->pose % BAR_POSITIONS;
    settings.glare = (float)scene->glare;
    settings.texture = (float)scene->texture;
    settings.shot_noise = (float)scene->shot_noise;
    PrintedBoard print = {.pose = scene->pose, .ink = INK};
    settings.print = scene->board[0] ? &print : NULL;
    if (settings.print && !board_parse(scene->board, &print.board, error)) {
        return false;
    }
    const bool is_traced = simulated->simulator && looks_alike(scene, &simulated->setup) &&
                           settings.rig.kind == simulated->settings.rig.kind &&
                           projector.width == simulated->projector.width &&
                           projector.height == simulated->projector.height;
    if (!is_traced && !trace(simulated, &settings, &projector, error)) {
        return false;
    }
    simulated->setup = *scene;
    simulated->projector = projector;
    switch_off(&simulated->projector);
    return true;
}

SimulatedScanner *simulated_open(const ScannerSetup *setup, Device *device, Error *error) {
    SimulatedScanner *simulated = calloc(1, sizeof *simulated);
    if (!simulated) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    simulated->device = device;
    if (!simulated_change(simulated, setup, error)) {
        simulated_close(simulated);
        return NULL;
    }
    return simulated;
}

void simulated_close(SimulatedScanner *simulated) {
    if (simulated) {
        simulator_close(simulated->simulator);
        image_free(&simulated->sensor);
        free(simulated);
    }
}

Projector *simulated_projector(SimulatedScanner *simulated) {
    return &simulated->projector;
}

const Rig *simulated_rig(const SimulatedScanner *simulated) {
    return &simulated->settings.rig;
}

bool simulated_truth(SimulatedScanner *simulated, Truth *truth, Error *error) {
    return simulator_truth(simulated->simulator, truth, error);
}

static Slide stored_slide(const SimulatedScanner *simulated, uint32_t step) {
    return step < simulated->run_length ? simulated->run[step] : (Slide){AXIS_X, DARKNESS};
}

/* The simulator lights along one axis at a time, so a slide of the other counts as its first level. */
static Axis mix_light(const SimulatedScanner *simulated, const Pending *pending, float *light) {
    const bool is_stored = simulated->projector.type == &STORED;
    const Slide now = is_stored ? stored_slide(simulated, pending->step) : simulated->shown;
    const Slide before = is_stored ? stored_slide(simulated, pending->step - 1) : simulated->shown_before;
    const Axis axis = pending->old_share > 0.5 ? before.axis : now.axis;
    double response[UINT8_MAX + 1];
    for (int level = 0; level <= UINT8_MAX; level++) {
        response[level] = pow(level / 255.0, simulated->setup.gamma);
    }
    for (uint32_t i = 0; i < (axis == AXIS_X ? simulated->projector.width : simulated->projector.height);
         i++) {
        light[i] = (float)(pending->old_share * response[before.levels[before.axis == axis ? i : 0]] +
                           (1.0 - pending->old_share) * response[now.levels[now.axis == axis ? i : 0]]);
    }
    return axis;
}

/* The samples of a frame come in their order, so a byte that two share is begun by the first. */
static void pack_sample(PixelFormat format, uint8_t *bytes, size_t index, uint16_t level) {
    const uint32_t value = (uint32_t)level >> (16 - format.bits);
    if (format.packing == PACKING_NONE) {
        memcpy(bytes + 2 * index, &(uint16_t){(uint16_t)value}, 2);
    } else if (format.packing == PACKING_BITS) {
        uint8_t *at = bytes + index * format.bits / 8;
        const uint32_t shift = index * format.bits % 8;
        at[0] = (uint8_t)((shift ? at[0] : 0) | value << shift);
        at[1] = (uint8_t)(value << shift >> 8);
    } else {
        uint8_t *pair = bytes + index / 2 * 3;
        const uint32_t low = value & ((1U << (format.bits - 8)) - 1);
        pair[2 * (index % 2)] = (uint8_t)(level >> 8);
        pair[1] = (uint8_t)(index % 2 ? pair[1] | low << 4 : low);
    }
}

/* The scene is grey, so all colours of a mosaic see the same. */
static void read_out(const Image *sensor, CameraRegion region, PixelFormat format, uint8_t *bytes) {
    const size_t row_bytes = (size_t)region.width * sensor->type;
    for (size_t y = 0; y < region.height; y++) {
        const size_t first = (y + region.y) * sensor->width + region.x;
        if (format.bits % 8 == 0) {
            memcpy(bytes + y * row_bytes, (const uint8_t *)sensor->pixels + first * sensor->type, row_bytes);
            continue;
        }
        for (size_t x = 0; x < region.width; x++) {
            pack_sample(format, bytes, y * region.width + x, ((const uint16_t *)sensor->pixels)[first + x]);
        }
    }
}

bool simulated_render(SimulatedCamera *camera, const Pending *pending, uint8_t *bytes, Error *error) {
    SimulatedScanner *simulated = camera->simulated;
    const CameraMode *mode = &camera->camera.mode;
    float light[MAX_PROJECTOR_SIDE];
    const LiveShot shot = {
        .camera = (uint32_t)camera->index,
        .number = simulated->shots++,
        .axis = mix_light(simulated, pending, light),
        .light = light,
        .exposure = (float)(simulated->setup.light * mode->exposure_us * 1e-6 * NOMINAL_HZ),
        .gain = (float)pow(10.0, mode->gain_db / 20.0),
    };
    Image sensor = simulated->sensor;
    sensor.type = mode->type;
    if (!simulator_snap(simulated->simulator, &shot, &sensor, error)) {
        return false;
    }
    read_out(&sensor, mode->region, camera->format, bytes);
    return true;
}
