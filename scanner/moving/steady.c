#include "scanner/moving/steady.h"

#include "gpu/kernel.h"
#include "pointcloud/select.h"
#include "scanner/moving/steady_kernel.h"

PORTABLE void steady_row(const SteadyArgs *args, uint32_t y) {
    for (int32_t x = 0; x < args->width; x += RUN) {
        steady_run(args, x, (int32_t)y);
    }
}

ROW_KERNEL(steady, steady_run, SteadyArgs, steady_row)

/* Pixel (x, y, 1) sees the point `scaled` * pixel / (`scale` . pixel). */
typedef struct {
    Mat3d scaled;
    Vec3d scale;
} PlaneView;

static PlaneView view_moved(Pose pose, PlaneView view) {
    const Mat3d turned = mat3d_multiply(pose.rotation, view.scaled);
    const Vec3d shift = pose.translation;
    view.scaled = mat3d_from_rows(vec3d_add(turned.rows[0], vec3d_scale(view.scale, shift.x)),
                                  vec3d_add(turned.rows[1], vec3d_scale(view.scale, shift.y)),
                                  vec3d_add(turned.rows[2], vec3d_scale(view.scale, shift.z)));
    return view;
}

/* Distortion changes a small displacement by a few percent, which is less than the depth does. */
static Mat3d camera_matrix(const Lens *lens) {
    return mat3d_from_rows(vec3d(lens->fx, lens->skew, lens->cx), vec3d(0, lens->fy, lens->cy),
                           vec3d(0, 0, 1));
}

/* Of the plane that faces the first camera at this depth, in that camera's frame. */
static PlaneView view_of_plane(const Lens *lens, Pose first_from_lens, double depth) {
    const Mat3d rays = mat3d_multiply(first_from_lens.rotation, mat3d_inverse(camera_matrix(lens)));
    const PlaneView from_lens = {rays,
                                 vec3d_scale(rays.rows[2], 1.0 / (depth - first_from_lens.translation.z))};
    return view_moved((Pose){mat3d_identity(), first_from_lens.translation}, from_lens);
}

static Vec3 form_on_view(LinearForm form, PlaneView view, double factor) {
    const Vec3d linear = mat3d_apply(mat3d_transpose(view.scaled), form.factors);
    return vec3d_narrow(vec3d_scale(vec3d_add(linear, vec3d_scale(view.scale, form.constant)), factor));
}

static PhaseField phase_field(const LightFan *light, PlaneView view, double frequency) {
    return (PhaseField){form_on_view(light->numerator, view, frequency),
                        form_on_view(light->denominator, view, 1.0)};
}

static void aim_group(const Rig *rig, int camera, const ScanMotion *motion, const Pose *poses,
                      SteadyArgs *args) {
    const Lens *lens = camera == 0 ? &rig->first : &rig->second;
    const Pose lens_from_first = camera == 0 ? (Pose){.rotation = mat3d_identity()} : rig->second_from_first;
    const PlaneView still = view_of_plane(lens, pose_inverse(lens_from_first), motion->depth_mm);
    args->still = phase_field(motion->light, still, args->fringes.frequency);
    for (uint32_t k = 0; k < args->fringes.steps; k++) {
        const PlaneView moved = view_moved(poses[args->fringes.first_frame + k], still);
        args->moved[k] = phase_field(motion->light, moved, args->fringes.frequency);
        args->moved_from_still[k] =
            mat3d_narrow(mat3d_multiply(camera_matrix(lens), view_moved(lens_from_first, moved).scaled));
    }
}

/* Points the decoder at steadied copies of its frames. One buffer holds their table, and then them. */
static void steady_frames(Reconstructor *reconstructor, int camera, uint32_t exposure,
                          const ScanMotion *motion, Scratch *scratch) {
    Device *device = reconstructor->device;
    Decoder *decoder = (Decoder *)reconstructor_decoder(reconstructor, camera, exposure);
    FrameStore *store = &decoder->frames;
    const size_t table_bytes = MAX_FRAMES * sizeof(void *);
    const size_t plane_bytes = padded_pixels(store->view.pixels) * store->format.type;
    uint8_t *buffer = scratch_alloc(scratch, table_bytes + plane_bytes * store->used_count);
    if (!buffer) {
        return;
    }
    const void **table = (const void **)buffer;
    device_copy(device, buffer, (const void *)store->table, table_bytes);
    SteadyArgs args = {store->view, buffer + table_bytes, plane_bytes, .width = (int32_t)store->view.width};
    for (uint32_t group = 0; group < decoder->code.frequencies; group++) {
        args.fringes = decoder->code.fringes[group];
        aim_group(&reconstructor->rig, camera, motion,
                  motion->moved_from_still + (size_t)exposure * reconstructor->frames_per_exposure, &args);
        LAUNCH_PIXELS(steady_run, device, store->view.width, store->view.height, &args);
        const void *planes[MAX_PHASE_STEPS];
        for (uint32_t k = 0; k < args.fringes.steps; k++, args.planes += plane_bytes) {
            planes[k] = args.planes;
        }
        device_upload(device, (void *)(table + args.fringes.first_frame), (const void *)planes,
                      args.fringes.steps * sizeof *planes);
    }
    store->view.frames = table;
}

static FrameStore *store_of(Reconstructor *reconstructor, uint32_t index) {
    const uint32_t exposures = reconstructor->exposure_count;
    return (FrameStore *)&reconstructor_decoder(reconstructor, (int)(index / exposures), index % exposures)
        ->frames;
}

bool reconstructor_run_steadied(Reconstructor *reconstructor, const ScanMotion *motion,
                                const ScanSettings *settings, Cloud *cloud, Error *error) {
    Device *device = reconstructor->device;
    const uint32_t exposures = reconstructor->exposure_count;
    const uint32_t stores = (uint32_t)reconstructor->camera_count * exposures;
    Scratch scratch = {.device = device};
    device_await_stream(device, STREAM_TRANSFER);
    device_stage(device, "compensate");
    for (uint32_t i = 0; i < stores && frame_store_is_full(store_of(reconstructor, i)); i++) {
        steady_frames(reconstructor, (int)(i / exposures), i % exposures, motion, &scratch);
    }
    device_stage(device, NULL);
    reconstructor->side_is_clear = false; /* So that it waits for the above. */
    const bool done = reconstructor_run(reconstructor, settings, cloud, error);
    for (uint32_t i = 0; i < stores; i++) {
        store_of(reconstructor, i)->view.frames = store_of(reconstructor, i)->table;
    }
    scratch_release(&scratch);
    return done;
}

uint32_t reconstructor_probe(const Reconstructor *reconstructor, const Cloud *cloud,
                             LitPoint points[SCAN_PROBES]) {
    uint32_t pixels[SCAN_PROBES];
    for (uint32_t i = 0; i < SCAN_PROBES; i++) {
        const uint32_t x = (2 * (i % PROBE_SIDE) + 1) * cloud->width / (2 * PROBE_SIDE);
        const uint32_t y = (2 * (i / PROBE_SIDE) + 1) * cloud->height / (2 * PROBE_SIDE);
        pixels[i] = y * cloud->width + x;
    }
    struct {
        Vec3 positions[SCAN_PROBES];
        float columns[SCAN_PROBES];
    } probed, *gathered;
    Device *device = reconstructor->device;
    Scratch scratch = {.device = device};
    const uint32_t *indices = scratch_upload(&scratch, pixels, sizeof pixels);
    gathered = scratch_alloc(&scratch, sizeof probed);
    uint32_t count = 0;
    if (gathered) {
        gather_rows(device, gathered->positions, cloud_positions(cloud), sizeof(Vec3), indices, SCAN_PROBES);
        gather_rows(device, gathered->columns, reconstructor->decoders[0].map.columns, sizeof(float), indices,
                    SCAN_PROBES);
        device_download(device, &probed, gathered, sizeof probed);
        for (uint32_t i = 0; i < SCAN_PROBES; i++) {
            points[count] = (LitPoint){probed.positions[i], probed.columns[i]};
            count += vec3_is_finite(probed.positions[i]) && is_number(probed.columns[i]);
        }
    }
    scratch_release(&scratch);
    return count;
}
