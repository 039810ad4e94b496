#define WIDE_KERNELS
#include "scanner/geometry/stereo.h"

#include "gpu/kernel.h"
#include "scanner/geometry/stereo_runs.h"

#include <stdlib.h>

PORTABLE void index_line(const IndexArgs *args, IndexShared *shared, uint32_t line) {
    const float across = line_across(&args->grid, line);
    const float max_step = max_column_step(&args->view);
    clear_crossings(&args->grid, shared);
    for (int32_t first = 0; first < args->view.samples; first += RUN) {
        sample_run(args, across, max_step, first, MIN(args->view.samples - first, RUN), shared->bins);
    }
    index_samples(args, shared, line, max_step);
}

PORTABLE void match_row(const StereoArgs *args, uint32_t row) {
    const int32_t y = (int32_t)row;
    const float max_step = max_column_step(&args->second);
    for (int32_t first = 0; first < args->width; first += RUN) {
        const int32_t count = MIN(args->width - first, RUN);
        if (dismiss_empty_run(args, first, count, y)) {
            continue;
        }
        match_run(args, max_step, first, count, y);
        if (!any_undecided(&args->surface.inverse_depths[y * args->surface.pitch + first], count)) {
            continue;
        }
        for (int32_t x = first; x < first + count; x++) {
            if (needs_care(args, x, y)) {
                match_carefully(args, max_step, x, y);
            }
        }
    }
}

BLOCK_KERNEL(stereo, index_line, IndexArgs, IndexShared)
ROW_KERNEL(stereo, match_pixel, StereoArgs, match_row)
GPU_KERNEL(stereo, match_undecided, StereoArgs)

enum {
    PROBES_PER_SIDE = 17,
    SPARE_LINES = 2,
    SPARE_BINS = 3,
    MIN_BINS = 16,
};

/* The cosine of the widest angle, 80 degrees, between a pixel's ray and the rectified z axis. */
static const double MIN_FORWARD = 0.17;

typedef struct {
    double low, high;
} Range;

/* An image in the rectified frame. */
typedef struct {
    Range along, across;
    double per_pixel; /* The least that `along` changes over a pixel. */
} Footprint;

static Mat3d rectifying_rotation(Pose first_from_second) {
    const Vec3d x = vec3d_normalized(first_from_second.translation);
    const Vec3d forward = vec3d_add(vec3d(0, 0, 1), mat3d_apply(first_from_second.rotation, vec3d(0, 0, 1)));
    const Vec3d y = vec3d_normalized(vec3d_cross(forward, x));
    return mat3d_from_rows(x, y, vec3d_cross(x, y));
}

static void widen(Range *range, double value) {
    range->low = MIN(range->low, value);
    range->high = MAX(range->high, value);
}

static bool find_footprint(const EpipolarView *view, Mat3d rectified_from_camera, Footprint *footprint,
                           Error *error) {
    *footprint = (Footprint){{INFINITY, -INFINITY}, {INFINITY, -INFINITY}, INFINITY};
    for (int probe = 0; probe < PROBES_PER_SIDE * PROBES_PER_SIDE; probe++) {
        const div_t place = div(probe, PROBES_PER_SIDE);
        const Vec2 ideal = optics_unproject(
            &view->optics, vec2((float)(place.rem * view->width) / (PROBES_PER_SIDE - 1) - 0.5f,
                                (float)(place.quot * view->height) / (PROBES_PER_SIDE - 1) - 0.5f));
        if (!is_number(ideal.x)) {
            continue;
        }
        const Vec3d ray = mat3d_apply(rectified_from_camera, vec3d(ideal.x, ideal.y, 1.0));
        if (!(ray.z > MIN_FORWARD * vec3d_length(ray))) {
            return FAIL(error,
                        "by this calibration a camera looks almost along the line to the other one, where "
                        "depth cannot be measured; check R and T");
        }
        widen(&footprint->along, ray.x / ray.z);
        widen(&footprint->across, ray.y / ray.z);
        footprint->per_pixel = MIN(footprint->per_pixel, view->optics.ideal_per_pixel.x / (ray.z * ray.z));
    }
    return footprint->along.low < footprint->along.high ||
           FAIL(
               error,
               "the calibration's distortion terms cannot be undone in this image; is it of another camera?");
}

static EpipolarView view_of(const Decoder *decoder, const Lens *lens, Mat3d rectified_from_camera) {
    const FrameView *frames = &decoder->frames.view;
    const Code *code = &decoder->code;
    /* For a Gray code alone: as if the projector just filled the view. */
    const float nominal_step_px = code->extent_px / (float)MIN(frames->width, frames->height);
    return (EpipolarView){
        .map = decoder->map,
        .response = decoder->response,
        .optics = optics_from_lens(lens, frames->width, frames->height),
        .camera_from_rectified = mat3d_narrow(mat3d_transpose(rectified_from_camera)),
        .width = (int32_t)frames->width,
        .height = (int32_t)frames->height,
        .least_step_px = code->frequencies > 0 ? 0.0f : nominal_step_px,
    };
}

static void place_samples(EpipolarView *view, const Footprint *footprint) {
    const double length = footprint->along.high - footprint->along.low;
    const double wanted = ceil(length / (LINE_SPACING_PX * footprint->per_pixel)) + 1.0;
    view->samples = (int32_t)MIN(wanted, MAX_LINE_SAMPLES);
    view->first_along = (float)footprint->along.low;
    view->along_per_sample = (float)(length / (view->samples - 1));
}

static bool place_grid(Stereo *stereo, const Footprint footprints[2], const Code *code, Error *error) {
    const Range across = {MAX(footprints[0].across.low, footprints[1].across.low),
                          MIN(footprints[0].across.high, footprints[1].across.high)};
    if (!(across.low < across.high)) {
        return FAIL(error,
                    "by this calibration the two cameras' views do not overlap; is it of another rig?");
    }
    const double spacing = MAX(LINE_SPACING_PX * (double)stereo->views[1].optics.ideal_per_pixel.y,
                               (across.high - across.low) / MAX_LINE_SAMPLES);
    /* About one and a half samples to a bin, if the projector fills the view. */
    const int32_t bins = CLAMP(stereo->views[1].samples * 2 / 3, MIN_BINS, MAX_BINS);
    const double bin_px = code->extent_px / (bins - 2.0 * SPARE_BINS);
    stereo->grid = (IndexGrid){
        .first_across = (float)(across.low - SPARE_LINES * spacing),
        .lines_per_across = (float)(1.0 / spacing),
        .lines = (int32_t)ceil((across.high - across.low) / spacing) + 2 * SPARE_LINES + 1,
        .first_column = (float)(-SPARE_BINS * bin_px),
        .bins_per_column = (float)(1.0 / bin_px),
        .bins = bins,
    };
    return true;
}

bool stereo_create(Stereo *stereo, Scratch *memory, const Rig *rig, const Decoder decoders[2], Error *error) {
    const Pose first_from_second = pose_inverse(rig->second_from_first);
    const Mat3d rectified_from_first = rectifying_rotation(first_from_second);
    const Mat3d rotations[2] = {rectified_from_first,
                                mat3d_multiply(rectified_from_first, first_from_second.rotation)};
    *stereo = (Stereo){
        .device = memory->device,
        .views = {view_of(&decoders[0], &rig->first, rotations[0]),
                  view_of(&decoders[1], &rig->second, rotations[1])},
        .rectified_from_first = mat3d_narrow(rectified_from_first),
        .baseline_mm = (float)vec3d_length(first_from_second.translation),
    };
    Footprint footprints[2];
    for (int camera = 0; camera < 2; camera++) {
        if (!find_footprint(&stereo->views[camera], rotations[camera], &footprints[camera], error)) {
            return false;
        }
        place_samples(&stereo->views[camera], &footprints[camera]);
    }
    if (!place_grid(stereo, footprints, &decoders[0].code, error)) {
        return false;
    }
    for (int camera = 0; camera < 2; camera++) {
        stereo->views[camera].crossings =
            scratch_alloc(memory, sizeof(float) * stereo->grid.lines * stereo->grid.bins);
    }
    stereo->deferred = deferred_create(memory, decoders[0].frames.view.pixels);
    return true;
}

void stereo_index(const Stereo *stereo, int camera) {
    const IndexArgs args = {stereo->views[camera], stereo->grid};
    LAUNCH_BLOCKS(index_line, stereo->device, (uint32_t)stereo->grid.lines, &args);
}

void stereo_match(const Stereo *stereo, const Surface *surface, DepthLimits limits) {
    const StereoArgs args = {
        .surface = *surface,
        .first_map = stereo->views[0].map,
        .first_crossings = stereo->views[0].crossings,
        .second = stereo->views[1],
        .deferred = stereo->deferred,
        .grid = stereo->grid,
        .rectified_from_first = stereo->rectified_from_first,
        .inverse_baseline = 1.0f / stereo->baseline_mm,
        .limits = limits,
        .width = surface->width,
    };
    LAUNCH_PIXELS(match_pixel, stereo->device, (uint32_t)surface->width, (uint32_t)surface->height, &args);
    LAUNCH_DEFERRED(match_undecided, stereo->device, &args);
}
