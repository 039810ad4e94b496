#include "pointcloud/align/fit.h"

#include "gpu/kernel.h"

BLOCK_KERNEL(align_fit, match_block, FitArgs, MatchRows)
BLOCK_KERNEL(align_fit, step_fit, FitArgs, SumParts)

float views_sign(const AlignView *fixed, const AlignView *moving) {
    return fixed->is_sided && moving->is_sided ? 1.0f : 0.0f;
}

Contact contact_of(const AlignView *fixed, const AlignView *moving, Pose fixed_from_moving, float sign,
                   uint32_t most_samples) {
    Contact contact = {
        .fixed = fixed->surface,
        .moving = moving->surface,
        .sign = sign,
        .samples = MIN(most_samples, moving->surface.used_count),
    };
    const Vec3d middle = vec3d_sub(pose_apply(fixed_from_moving, view_pivot(moving)), fixed->centre);
    contact_place(&contact, (Pose){fixed_from_moving.rotation, middle});
    return contact;
}

Pose contact_true_pose(const Contact *contact, const AlignView *fixed, const AlignView *moving) {
    const Vec3d origin = pose_apply(contact->pose, vec3d_scale(view_pivot(moving), -1.0));
    return (Pose){contact->pose.rotation, vec3d_add(origin, fixed->centre)};
}

double contact_distance(const Contact *contact, Pose other) {
    double squares = 0.0;
    for (int row = 0; row < 3; row++) {
        const Vec3d difference = vec3d_sub(contact->pose.rotation.rows[row], other.rotation.rows[row]);
        squares += vec3d_dot(difference, difference);
    }
    const Vec3d shift = vec3d_sub(contact->pose.translation, other.translation);
    return sqrt(vec3d_dot(shift, shift) + squares * square(contact->moving.radius) / 3.0);
}

Contact contact_shifted(Contact contact, Vec3d direction, double distance) {
    const Vec3d middle = vec3d_add(contact.pose.translation, vec3d_scale(direction, distance));
    contact_place(&contact, (Pose){contact.pose.rotation, middle});
    return contact;
}

Fit fit_of(Contact contact, double width) {
    return (Fit){
        .contact = contact,
        .start = contact.pose,
        .width = MAX((float)width, contact_tolerance(&contact)),
        .active = MIN(contact.samples, COARSE_SAMPLES),
    };
}

FitBatch fit_batch_open(Device *device, Fit *fits, uint32_t count) {
    FitBatch batch = {
        .memory = {.device = device}, .fits = fits, .count = count, .args = {.blocks_per_fit = 1}};
    FitArgs *args = &batch.args;
    for (uint32_t i = 0; i < count; i++) {
        args->blocks_per_fit =
            MAX(args->blocks_per_fit, divide_up(fits[i].contact.samples, THREADS_PER_BLOCK));
    }
    const size_t blocks = (size_t)args->blocks_per_fit * count;
    args->fits = scratch_alloc(&batch.memory, count * sizeof *fits);
    args->partial_sums = scratch_alloc(&batch.memory, blocks * SUM_COUNT * sizeof(float));
    args->matches = scratch_alloc(&batch.memory, blocks * THREADS_PER_BLOCK * sizeof(uint32_t));
    device_fill(device, args->matches, UINT8_MAX, blocks * THREADS_PER_BLOCK * sizeof(uint32_t));
    return batch;
}

bool fit_batch_run(FitBatch *batch, uint32_t iterations, StepMode mode, Error *error) {
    Device *device = batch->memory.device;
    FitArgs *args = &batch->args;
    const uint32_t blocks = args->blocks_per_fit * batch->count;
    args->mode = mode;
    device_upload(device, args->fits, batch->fits, batch->count * sizeof(Fit));
    for (uint32_t i = 0; i < iterations && blocks > 0; i++) {
        for (args->first_block = 0; args->first_block < blocks; args->first_block += MOST_BLOCKS_AT_ONCE) {
            LAUNCH_BLOCKS(match_block, device, MIN(blocks - args->first_block, MOST_BLOCKS_AT_ONCE), args);
        }
        LAUNCH_BLOCKS(step_fit, device, batch->count, args);
    }
    device_download(device, batch->fits, args->fits, batch->count * sizeof(Fit));
    return device_check(device, error);
}

void fit_batch_close(FitBatch *batch) {
    scratch_release(&batch->memory);
}

bool fits_run(Device *device, Fit *fits, uint32_t count, uint32_t iterations, StepMode mode, Error *error) {
    FitBatch batch = fit_batch_open(device, fits, count);
    const bool done = fit_batch_run(&batch, iterations, mode, error);
    fit_batch_close(&batch);
    return done;
}

/* Mixes the motions so that each is as much a pure shift, or a pure turn, as it can be. */
static int separate_slides(const Equations *equations, Vec6 *motions) {
    const float *free[6];
    int count = 0;
    for (int k = 0; k < 6; k++) {
        if (equations->slides >> k & 1) {
            free[count++] = equations->eigen.vectors[k];
        }
    }
    float turn_products[6][6] = {{0}};
    for (int i = 0; i < count * count; i++) {
        const float *a = free[i / count];
        const float *b = free[i % count];
        turn_products[i / count][i % count] = a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    }
    const Eigen6 mix = eigen6(turn_products);
    for (int k = 0; k < count; k++) {
        motions[k] = (Vec6){{0}};
        for (int i = 0; i < 6 * count; i++) {
            motions[k].at[i % 6] += mix.vectors[k][i / 6] * free[i / 6][i % 6];
        }
    }
    return count;
}

/* An axis more than ten radii away makes a shift. */
static Slip slide_of(Vec6 motion, double lever, Pose fixed_from_middle) {
    const Vec3d turn = vec6_turn(motion);
    const Vec3d shift = vec6_shift(motion);
    const bool is_turn = vec3d_length(turn) > 0.1;
    const Vec3d through =
        is_turn ? vec3d_scale(vec3d_cross(turn, shift), lever / vec3d_dot(turn, turn)) : vec3d(0, 0, 0);
    return (Slip){is_turn, mat3d_apply(fixed_from_middle.rotation, vec3d_normalized(is_turn ? turn : shift)),
                  pose_apply(fixed_from_middle, through)};
}

IcpResult fit_result(const Fit *fit, const AlignView *fixed, const AlignView *moving) {
    const Contact *contact = &fit->contact;
    const double lever = contact->moving.radius;
    IcpResult result = {.fixed_from_moving = contact_true_pose(contact, fixed, moving),
                        .iterations = fit->iterations};
    const Equations equations = fit_equations(fit);
    const Pose middle_from_moving = {mat3d_identity(), vec3d_scale(view_pivot(moving), -1.0)};
    const Mat6 adjoint = motion_adjoint(middle_from_moving, lever, 1.0);
    const Mat6 stiffness = information_through(&equations.stiffness, &adjoint);
    for (int i = 0; i < 36; i++) {
        result.information.at[i / 6][i % 6] = equations_certainty(&equations) * stiffness.at[i / 6][i % 6];
    }
    Vec6 motions[6];
    result.slide_count = separate_slides(&equations, motions);
    const Pose fixed_from_middle = {contact->pose.rotation,
                                    vec3d_add(contact->pose.translation, fixed->centre)};
    for (int i = 0; i < result.slide_count; i++) {
        result.slides[i] = slide_of(motions[i], lever, fixed_from_middle);
    }
    return result;
}

int count_shifts(const IcpResult *result, Vec3d *direction) {
    int count = 0;
    for (int i = 0; i < result->slide_count; i++) {
        if (!result->slides[i].is_turn) {
            *direction = result->slides[i].direction;
            count++;
        }
    }
    return count;
}
