/* The simulated scanner as a source. Opening traces the scene; a scan only exposes frames, with new noise. */
#include "app/pattern_settings.h"
#include "app/studio/pinned_capture.h"
#include "app/studio/source.h"
#include "scanner/simulator/casting.h"

#include <stdlib.h>

const char *const SOURCE_SCENE_NAMES[] = {"part", "plane", "spheres", "ballbar", "rods", "casting", NULL};

/* In degrees: upright, on a side, and upside down. The side links the other two. */
static const Vec3d POSES[CASTING_POSES] = {
    {0, 0, 20},   {0, 0, 110},  {0, 0, 200},   {0, 0, 290},   {90, 0, 20},
    {90, 0, 200}, {180, 0, 20}, {180, 0, 110}, {180, 0, 200}, {180, 0, 290},
};
static const double CASTING_TILT_DEGREES = 40.0;

typedef struct {
    SimulatorSettings scene;
    Sequence sequence;
    Device *cpu; /* Holds the casting, if that is the scene. */
    Cloud casting;
    Simulator *simulator;
    uint32_t scans;
} Simulation;

static bool trace(Simulation *simulation, Device *device, Error *error) {
    if (simulation->scene.scene == SCENE_MESH) {
        simulation->scene.rotate_degrees = POSES[simulation->scans % CASTING_POSES];
    }
    simulator_close(simulation->simulator);
    simulation->simulator = simulator_open(device, &simulation->scene, &simulation->sequence, error);
    return simulation->simulator;
}

static bool set_up_casting(Simulation *simulation, Error *error) {
    simulation->scene.mesh = &simulation->casting;
    simulation->scene.keep_size = true;
    simulation->scene.tilt_degrees = CASTING_TILT_DEGREES;
    simulation->cpu = device_open(DEVICE_CPU, error);
    return simulation->cpu && casting_create(&simulation->casting, simulation->cpu, error);
}

static bool open_simulator(Source *source, const SourceSettings *settings, Error *error) {
    Simulation *simulation = source->state = calloc(1, sizeof *simulation);
    if (!simulation) {
        return FAIL_MEMORY(error);
    }
    const Size projector = {SIMULATOR_PROJECTOR_WIDTH, SIMULATOR_PROJECTOR_HEIGHT};
    simulation->scene = (SimulatorSettings)SIMULATOR_DEFAULTS;
    simulation->scene.scene = settings->scene;
    simulation->scene.rig =
        simulator_rig(settings->rig, LAYOUT_SIDE_BY_SIDE, settings->size.width, settings->size.height);
    Capture first = {0};
    const bool opened =
        patterns_to_sequence(settings->patterns, AXIS_X, projector, &simulation->sequence, error) &&
        (settings->scene != SCENE_MESH || set_up_casting(simulation, error)) &&
        trace(simulation, source->device, error) &&
        simulator_capture(simulation->simulator, 0, &first, error) &&
        capture_pin(&source->capture, &first, source->device, error);
    capture_free(&first);
    device_trim(source->device);
    return opened;
}

static bool take(Source *source, FrameSink *sink, void *context, Error *error) {
    Simulation *simulation = source->state;
    /* Opening exposed the first. */
    const uint32_t scan = simulation->scans;
    if (scan > 0 && ((simulation->scene.scene == SCENE_MESH && !trace(simulation, source->device, error)) ||
                     !simulator_recapture(simulation->simulator, scan, &source->capture, error))) {
        return false;
    }
    simulation->scans++;
    source_deliver_all(source, sink, context);
    return true;
}

static void close_simulator(Source *source) {
    Simulation *simulation = source->state;
    if (simulation) {
        simulator_close(simulation->simulator);
        cloud_free(&simulation->casting);
        device_close(simulation->cpu);
        free(simulation);
    }
}

const SourceType SIMULATOR_SOURCE = {.open = open_simulator, .take = take, .close = close_simulator};
