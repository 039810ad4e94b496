#include "scanner/simulator/trace.h"

#include "gpu/paced.h"
#include "scanner/simulator/trace_kernel.h"

/* Row by row, so that the loop has no division and vectorises. */
PORTABLE void aim_rays(const TraceArgs *args, uint32_t begin, uint32_t end) {
    const uint32_t width = args->view.grid_width;
    for (uint32_t y = begin / width; y * width < end; y++) {
        const uint32_t row = y * width;
        Point2 *restrict slopes = args->slopes + row;
        const int32_t stop = (int32_t)MIN(width, end - row);
        for (int32_t x = (int32_t)(MAX(begin, row) - row); x < stop; x++) {
            slopes[x] = grid_slope(args, x, (int32_t)y);
        }
    }
}

SPAN_KERNEL(simulator_trace, aim_ray, TraceArgs, aim_rays)
KERNEL(simulator_trace, trace_center, TraceArgs)
KERNEL(simulator_trace, gather_pixel, TraceArgs)
KERNEL(simulator_trace, tell_truth, TruthArgs)

static uint32_t grid_size(const View *view) {
    return view->grid_width * view->grid_height;
}

static View allocate_view(const Optics *camera, const SimulatorSettings *settings, uint32_t blur_passes,
                          Scratch *memory) {
    const float noticeable_deviations = 2.5f; /* Under 1% of the light comes from beyond, on either side. */
    View view = {
        .grid_width = camera->width + 2 * (blur_passes + 1),
        .grid_height = camera->height + 2 * (blur_passes + 1),
        .margin = blur_passes + 1,
        .blur_reach = MIN(blur_passes, (uint32_t)ceilf(noticeable_deviations * settings->camera_blur_px)),
    };
    const size_t size = grid_size(&view);
    view.columns = scratch_zeroed(memory, size * sizeof *view.columns);
    view.rows = scratch_zeroed(memory, size * sizeof *view.rows);
    view.weights = scratch_zeroed(memory, size * sizeof *view.weights);
    view.ambient = scratch_zeroed(memory, size * sizeof *view.ambient);
    view.tints = settings->color ? scratch_zeroed(memory, size * sizeof *view.tints) : NULL;
    view.edges = scratch_zeroed(memory, size);
    return view;
}

static TraceArgs aim_camera(const Tracing *tracing, int camera, Scratch *scratch) {
    TraceArgs args = {tracing->world, tracing->stage.cameras[camera], tracing->views[camera], NULL, NULL};
    args.slopes = scratch_alloc(scratch, grid_size(&args.view) * sizeof *args.slopes);
    LAUNCH(aim_ray, scratch->device, grid_size(&args.view), &args);
    return args;
}

void trace_again(const Tracing *tracing, Device *device) {
    for (int camera = 0; camera < tracing->stage.camera_count; camera++) {
        const uint32_t size = grid_size(&tracing->views[camera]);
        Scratch scratch = {.device = device};
        TraceArgs args = aim_camera(tracing, camera, &scratch);
        args.sights = scratch_alloc(&scratch, size * sizeof *args.sights);
        LAUNCH_PACED(trace_center, device, size, &args);
        LAUNCH_PACED(gather_pixel, device, size, &args);
        scratch_release(&scratch);
    }
}

void trace_views(Tracing *tracing, const SimulatorSettings *settings, uint32_t blur_passes, Scratch *memory) {
    for (int camera = 0; camera < tracing->stage.camera_count; camera++) {
        tracing->views[camera] =
            allocate_view(&tracing->stage.cameras[camera], settings, blur_passes, memory);
    }
    trace_again(tracing, memory->device);
}

void trace_truth(const Tracing *tracing, float amplitude, Device *device, TruthPixel *pixels) {
    const uint32_t count = tracing->stage.cameras[0].width * tracing->stage.cameras[0].height;
    Scratch scratch = {.device = device};
    TruthArgs args = {
        .first = aim_camera(tracing, 0, &scratch),
        .second_camera = tracing->stage.cameras[1],
        .second_view = tracing->views[1],
        .amplitude = amplitude,
    };
    args.pixels = scratch_alloc(&scratch, count * sizeof *pixels);
    LAUNCH_PACED(tell_truth, device, count, &args);
    device_download(device, pixels, args.pixels, count * sizeof *pixels);
    scratch_release(&scratch);
}
