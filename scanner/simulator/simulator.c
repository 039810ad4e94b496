#include "scanner/simulator/simulator.h"

#include "scanner/simulator/expose.h"
#include "scanner/simulator/printed_board.h"

#include <stdio.h>
#include <stdlib.h>

struct Simulator {
    Scratch memory;
    Figures figures;
    Tracing tracing;
    Exposure exposure;
};

/* Only what sizes a buffer or a shift: any other value gives frames, if odd ones. */
static bool check_settings(const SimulatorSettings *settings, const Sequence *sequence, Error *error) {
    if (sequence->frame_count == 0) {
        return FAIL_USAGE(error, "the sequence has no patterns to simulate");
    }
    if (settings->bits < 8 || settings->bits > 16 || settings->pattern_bits < 1 ||
        settings->pattern_bits > 16) {
        return FAIL_USAGE(error, "a simulated camera has 8 to 16 bits and a pattern 1 to 16, not %u and %u",
                          settings->bits, settings->pattern_bits);
    }
    if (!(settings->camera_blur_px >= 0.0f && settings->camera_blur_px <= SIMULATOR_MAX_CAMERA_BLUR_PX &&
          settings->projector_blur_px >= 0.0f &&
          settings->projector_blur_px <= SIMULATOR_MAX_PROJECTOR_BLUR_PX)) {
        return FAIL_USAGE(error, "blur is 0 to %d pixels in the camera, and 0 to %d in the projector",
                          SIMULATOR_MAX_CAMERA_BLUR_PX, SIMULATOR_MAX_PROJECTOR_BLUR_PX);
    }
    if (settings->scene == SCENE_MESH && (!settings->mesh || device_is_cuda(settings->mesh->device))) {
        return FAIL_USAGE(error, "the scene needs a mesh on the CPU device");
    }
    return true;
}

static bool set_up(Simulator *simulator, const SimulatorSettings *settings, const Sequence *sequence,
                   Error *error) {
    Tracing *tracing = &simulator->tracing;
    Staging *stage = &tracing->stage;
    Scene scene;
    if (!check_settings(settings, sequence, error) || !stage_arrange(settings, sequence, stage, error) ||
        !scene_build(settings, stage->first_from_stage, &simulator->memory, &scene, error) ||
        !exposure_prepare(&simulator->exposure, settings, sequence, &simulator->memory, error)) {
        return false;
    }
    const Vec3 scene_center = vec3d_narrow(stage->first_from_stage.translation);
    simulator->figures = scene.figures;
    tracing->world = (World){
        .shapes = scene.shapes,
        .projector = stage->projector,
        .throw_mm = vec3_length(vec3_sub(scene_center, stage->projector.center)),
        .texture = settings->print ? 0.0f : settings->texture,
        .glare = settings->glare,
        .even_shading = settings->even_shading,
    };
    trace_views(tracing, settings, exposure_blur_passes(settings), &simulator->memory);
    Device *device = simulator->memory.device;
    return settings->print
               ? printed_board_apply(settings->print, scene.figures.first_from_board, tracing, device, error)
               : device_finish(device, error);
}

Simulator *simulator_open(Device *device, const SimulatorSettings *settings, const Sequence *sequence,
                          Error *error) {
    Simulator *simulator = calloc(1, sizeof *simulator);
    if (!simulator) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    simulator->memory.device = device;
    if (!set_up(simulator, settings, sequence, error)) {
        simulator_close(simulator);
        return NULL;
    }
    return simulator;
}

void simulator_close(Simulator *simulator) {
    if (simulator) {
        scratch_release(&simulator->memory);
        free(simulator);
    }
}

static bool take_frame(Simulator *simulator, Shot shot, Frame *frame, Error *error) {
    const size_t name_capacity = 48;
    frame->name = malloc(name_capacity);
    if (!frame->name) {
        return FAIL_MEMORY(error);
    }
    snprintf(frame->name, name_capacity, "frame %u of the %s camera", shot.frame,
             shot.camera == 0 ? "first" : "second");
    const Exposure *exposure = &simulator->exposure;
    if (sequence_group_of(&exposure->sequence, shot.frame)->type == GROUP_SKIP) {
        return true;
    }
    const Optics *camera = &simulator->tracing.stage.cameras[shot.camera];
    frame->image = (Image){
        .width = camera->width,
        .height = camera->height,
        .channels = exposure->settings.color ? 3 : 1,
        .type = exposure->settings.bits > 8 ? SAMPLE_U16 : SAMPLE_U8,
    };
    if (!image_allocate(&frame->image, error)) {
        return false;
    }
    Device *device = simulator->memory.device;
    expose_frame(exposure, &simulator->tracing.views[shot.camera], shot, device, &frame->image);
    return device_check(device, error);
}

bool simulator_capture(Simulator *simulator, uint32_t scan, Capture *capture, Error *error) {
    *capture = (Capture){
        .sequence = simulator->exposure.sequence,
        .rig = simulator->exposure.settings.rig,
        .camera_count = simulator->tracing.stage.camera_count,
    };
    for (uint32_t camera = 0; camera < (uint32_t)capture->camera_count; camera++) {
        for (uint32_t frame = 0; frame < capture->sequence.frame_count; frame++) {
            if (!take_frame(simulator, (Shot){scan, camera, frame}, &capture->frames[camera][frame], error)) {
                capture_free(capture);
                return false;
            }
        }
    }
    return true;
}

bool simulator_recapture_frame(Simulator *simulator, uint32_t scan, uint32_t frame, Capture *capture,
                               Error *error) {
    Device *device = simulator->memory.device;
    for (uint32_t camera = 0; camera < (uint32_t)capture->camera_count; camera++) {
        Image *image = &capture->frames[camera][frame].image;
        if (image->pixels) {
            expose_frame(&simulator->exposure, &simulator->tracing.views[camera], (Shot){scan, camera, frame},
                         device, image);
        }
    }
    return device_check(device, error);
}

bool simulator_recapture(Simulator *simulator, uint32_t scan, Capture *capture, Error *error) {
    bool done = true;
    for (uint32_t frame = 0; done && frame < capture->sequence.frame_count; frame++) {
        done = simulator_recapture_frame(simulator, scan, frame, capture, error);
    }
    return done;
}

bool simulator_move(Simulator *simulator, Pose first_from_board, Error *error) {
    Figures *figures = &simulator->figures;
    const Pose board_from_mesh =
        pose_multiply(pose_inverse(figures->first_from_board), figures->first_from_mesh);
    figures->first_from_board = first_from_board;
    figures->first_from_mesh = pose_multiply(first_from_board, board_from_mesh);
    Shapes *shapes = &simulator->tracing.world.shapes;
    shapes->board_from_first = mat3d_narrow(mat3d_transpose(first_from_board.rotation));
    shapes->board_origin = vec3d_narrow(first_from_board.translation);
    trace_again(&simulator->tracing, simulator->memory.device);
    return device_check(simulator->memory.device, error);
}

bool simulator_snap(Simulator *simulator, const LiveShot *shot, Image *image, Error *error) {
    Device *device = simulator->memory.device;
    return expose_live(&simulator->exposure, &simulator->tracing.views[shot->camera], shot, device, image,
                       error) &&
           device_check(device, error);
}

bool simulator_truth(Simulator *simulator, Truth *truth, Error *error) {
    const Optics *camera = &simulator->tracing.stage.cameras[0];
    *truth = (Truth){.width = camera->width, .height = camera->height, .figures = simulator->figures};
    truth->pixels = malloc(sizeof *truth->pixels * truth->width * truth->height);
    if (!truth->pixels) {
        return FAIL_MEMORY(error);
    }
    Device *device = simulator->memory.device;
    trace_truth(&simulator->tracing, simulator->exposure.settings.amplitude, device, truth->pixels);
    if (!device_check(device, error)) {
        truth_free(truth);
        return false;
    }
    return true;
}

void truth_free(Truth *truth) {
    free(truth->pixels);
    *truth = (Truth){0};
}

bool simulate(Device *device, const SimulatorSettings *settings, const Sequence *sequence, Capture *capture,
              Truth *truth, Error *error) {
    Simulator *simulator = simulator_open(device, settings, sequence, error);
    bool done = simulator && simulator_capture(simulator, 0, capture, error);
    if (done && truth && !simulator_truth(simulator, truth, error)) {
        capture_free(capture);
        done = false;
    }
    simulator_close(simulator);
    return done;
}
