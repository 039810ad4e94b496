#include "vio/estimator/reprojection.h"

#include "gpu/kernel.h"
#include "vio/estimator/products_kernel.h"

#include <stdlib.h>

BLOCK_KERNEL(reprojection, reproject_group, ReprojectionArgs, ReprojectionShared)
KERNEL(reprojection, sum_parts, SumPartsArgs)

struct Reprojection {
    Device *device;
    CudaAlgebra *library;
    ReprojectionArgs args;
    double *results;      /* The products and then the fits, so that one copy fetches both. */
    double *host_results; /* The same memory on the CPU. */
};

static int columns_for(int frames) {
    return (int)(divide_up(6 * frames, PRODUCT_TILE) + 1) * PRODUCT_TILE;
}

static int product_size_for(int frames) {
    return columns_for(frames) * columns_for(frames) + frames * BLOCK_STRIDE * BLOCK_STRIDE;
}

Reprojection *reprojection_create(Device *device, CudaAlgebra *library, int max_frames, Error *error) {
    Reprojection *reprojection = calloc(1, sizeof *reprojection);
    if (!reprojection) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    const size_t product_bytes = product_size_for(max_frames) * sizeof(double);
    const size_t result_bytes = product_bytes + MAX_WINDOW_LANDMARKS * sizeof(LandmarkFit);
    reprojection->device = device;
    reprojection->library = library;
    reprojection->args.landmarks = device_alloc(device, MAX_WINDOW_LANDMARKS * sizeof(WindowLandmark));
    reprojection->args.eliminations = device_alloc(device, MAX_WINDOW_LANDMARKS * sizeof(Elimination));
    reprojection->args.rows =
        device_alloc(device, 3 * sizeof(JacobianRow) * MAX_WINDOW_LANDMARKS * max_frames);
    reprojection->args.z =
        device_alloc(device, 3 * sizeof(double) * MAX_WINDOW_LANDMARKS * columns_for(max_frames));
    reprojection->args.parts = device_alloc(device, MAX_WINDOW_LANDMARKS / GROUP * product_bytes);
    reprojection->results = device_alloc(device, result_bytes);
    reprojection->host_results =
        device_is_cuda(device) ? device_alloc_pinned(device, result_bytes) : reprojection->results;
    if (!device_check(device, error)) {
        reprojection_destroy(reprojection);
        return NULL;
    }
    device_fill(device, reprojection->results, 0, result_bytes);
    return reprojection;
}

void reprojection_destroy(Reprojection *reprojection) {
    if (!reprojection) {
        return;
    }
    void *buffers[] = {reprojection->args.landmarks,
                       reprojection->args.eliminations,
                       reprojection->args.rows,
                       reprojection->args.z,
                       reprojection->args.parts,
                       reprojection->host_results != reprojection->results ? reprojection->host_results
                                                                           : NULL,
                       reprojection->results};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        device_free(reprojection->device, buffers[i]);
    }
    free(reprojection);
}

void reprojection_load(Reprojection *reprojection, const WindowLandmark *landmarks, int count) {
    reprojection->args.count = count;
    device_upload(reprojection->device, reprojection->args.landmarks, landmarks,
                  (size_t)count * sizeof *landmarks);
}

static void multiply_by_library(Reprojection *reprojection) {
    const ReprojectionArgs *args = &reprojection->args;
    const int rows = 3 * args->count;
    const GramProduct schur = {args->z,       rows, args->columns, args->columns, reprojection->results,
                               args->columns, 1};
    const GramProduct poses = {args->rows[0].at,
                               rows,
                               ROW_RESIDUAL + 1,
                               ROW_SIZE,
                               reprojection->results + args->columns * args->columns,
                               BLOCK_STRIDE,
                               args->frames};
    cuda_algebra_gram(reprojection->library, &schur);
    cuda_algebra_gram(reprojection->library, &poses);
}

const LandmarkFit *reprojection_run(Reprojection *reprojection, const ReprojectionJob *job) {
    Device *device = reprojection->device;
    ReprojectionArgs *args = &reprojection->args;
    args->frames = job->frames;
    args->columns = columns_for(job->frames);
    args->product_size = product_size_for(job->frames);
    args->fits = (LandmarkFit *)(reprojection->results + args->product_size);
    args->pass = job->fits_only                             ? PASS_FIT
                 : reprojection->library && args->count > 0 ? PASS_ROWS
                                                            : PASS_PRODUCTS;
    args->move = job->step ? MOVE_WITH_STEP : job->settles ? MOVE_ALONE : MOVE_NONE;
    args->noise_px = job->noise_px;
    args->expectation = job->expectation;
    memcpy(args->views, job->views, (size_t)job->frames * sizeof(Viewpoint));
    memset(args->step, 0, sizeof args->step);
    if (job->step) {
        memcpy(args->step, job->step, 6 * sizeof(double) * job->frames);
    }

    const int blocks = (int)divide_up(args->count, GROUP);
    if (job->settles) {
        ReprojectionArgs first = *args;
        first.pass = PASS_FIT;
        first.move = MOVE_NONE;
        first.expectation = 1.0;
        LAUNCH_BLOCKS(reproject_group, device, blocks, &first);
    }
    if (args->pass == PASS_ROWS) {
        device_fill(device, args->rows, 0, 3 * sizeof(JacobianRow) * args->count * args->frames);
    }
    LAUNCH_BLOCKS(reproject_group, device, blocks, args);
    if (args->pass == PASS_ROWS) {
        multiply_by_library(reprojection);
    } else if (args->pass == PASS_PRODUCTS) {
        const SumPartsArgs sum = {args->parts,   reprojection->results, blocks,
                                  args->columns, args->product_size,    0};
        LAUNCH(sum_parts, device, args->product_size / 4, &sum);
    }
    const size_t skipped = job->fits_only ? args->product_size : 0;
    if (reprojection->host_results != reprojection->results) {
        device_download(device, reprojection->host_results + skipped, reprojection->results + skipped,
                        (args->product_size - skipped) * sizeof(double) + args->count * sizeof(LandmarkFit));
    }
    return (const LandmarkFit *)(reprojection->host_results + args->product_size);
}

void reprojection_equations(const Reprojection *reprojection, Dense equations) {
    const int columns = reprojection->args.columns;
    const int size = 6 * reprojection->args.frames;
    const double *blocks = reprojection->host_results + columns * columns;
    for (int i = 0; i < size; i++) {
        const double *schur = reprojection->host_results + i * columns;
        const double *own = blocks + (i / 6 * BLOCK_STRIDE + i % 6) * BLOCK_STRIDE;
        double *row = dense_row(equations, i);
        for (int j = i; j < size; j++) {
            row[j] = -schur[j];
        }
        for (int j = i % 6; j < 6; j++) {
            row[i / 6 * 6 + j] += own[j];
        }
        for (int j = 0; j < i; j++) {
            row[j] = dense_row(equations, j)[i];
        }
        row[size] = own[ROW_RESIDUAL] - schur[columns - PRODUCT_TILE];
    }
}
