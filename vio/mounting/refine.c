#include "base/statistics.h"
#include "vio/mounting/batch.h"
#include "vio/mounting/stages.h"

#include <stdlib.h>

/* Each round sums the samples anew, with the time offset and the biases of the one before. */
static const int ROUNDS = 3;
static const int STEPS = 3;
/* A view that misses by more than so many times the median counts for less and less. */
static const double OUTLIER_MEDIANS = 3.0;

typedef struct {
    const Waving *waving;
    Batch batch;
    ImuLog *log;
    size_t logged;  /* Samples. */
    double *misses; /* Room for a number for each view. */
} Refiner;

/* Returns how far the log can now be read, which it holds from where it could before. */
static int64_t log_towards(Refiner *refiner, int64_t time_ns) {
    const Waving *waving = refiner->waving;
    for (int i = 0; i < IMU_LOG_SAMPLES / 2; i++) {
        if (refiner->logged == waving->sample_count || imu_log_newest_ns(refiner->log) > time_ns) {
            return time_ns;
        }
        imu_log_add(refiner->log, &waving->samples[refiner->logged++]);
    }
    return MIN(time_ns, imu_log_newest_ns(refiner->log));
}

/* Also gives the specific force at each station, turned into the frame of its state, summed. */
static Vec3d sum_samples(Refiner *refiner) {
    Batch *batch = &refiner->batch;
    Vec3d force = {0};
    refiner->logged = refiner->log->count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        Station *station = &batch->stations[i];
        station->time_ns = station->view->time_ns + llround(1e9 * batch->shared.time_offset_s);
        for (int64_t reached_ns = INT64_MIN; reached_ns < station->time_ns;) {
            reached_ns = log_towards(refiner, station->time_ns);
            if (i > 0) {
                preintegration_extend(&station[-1].sum, refiner->log, &refiner->waving->noise, reached_ns);
            }
        }
        const ImuStep now =
            imu_log_step(refiner->log, station->time_ns, station->time_ns + 1, station->state.gyro_bias);
        station->gyro = now.gyro;
        force = vec3d_add(force, mat3d_apply(station->state.pose.rotation, now.accel));
        preintegration_begin(&station->sum, station->time_ns, &station->state);
    }
    return vec3d_scale(force, 1.0 / (double)batch->count);
}

static void place_stations(Batch *batch, Mat3d world_from_board) {
    batch->shared.world_from_board = world_from_board;
    for (size_t i = 0; i < batch->count; i++) {
        const Pose imu_from_board =
            pose_multiply(batch->shared.imu_from_camera, batch->stations[i].view->camera_from_board);
        batch->stations[i].state.pose =
            pose_multiply((Pose){.rotation = world_from_board}, pose_inverse(imu_from_board));
    }
}

/* The scanner stays near the board, so the specific force averages to gravity. */
static bool start(Refiner *refiner, const Mounting *guess, Error *error) {
    Batch *batch = &refiner->batch;
    batch->shared = (Shared){guess->imu_from_camera, guess->time_offset_s, .board_scale = 1.0};
    for (size_t i = 0; i < batch->count; i++) {
        batch->stations[i] =
            (Station){&refiner->waving->views[i], .state.gyro_bias = guess->gyro_bias, .weight = 1.0};
    }
    place_stations(batch, mat3d_identity());
    const Vec3d force = sum_samples(refiner);
    if (!(fabs(vec3d_length(force) - GRAVITY_M_S2) < 0.2 * GRAVITY_M_S2)) {
        return FAIL(error,
                    "the accelerometer shows a gravity of %.3g; it must give m/s^2, along the gyro's axes",
                    vec3d_length(force));
    }
    const Vec3d up = vec3d_normalized(force);
    const Vec3d level = vec3d_normalized(vec3d_cross(up, fabs(up.x) < 0.5 ? vec3d(1, 0, 0) : vec3d(0, 1, 0)));
    place_stations(batch, mat3d_from_rows(level, vec3d_cross(up, level), up));
    return true;
}

static double view_miss(const Batch *batch, const Station *station) {
    double residual[POSE_SIZE];
    batch_view_residual(station, &station->state, &batch->shared, residual);
    return hypot(vec3d_length(vec3d_load(residual)), vec3d_length(vec3d_load(residual + 3)));
}

static void weigh_views(Refiner *refiner) {
    Batch *batch = &refiner->batch;
    for (size_t i = 0; i < batch->count; i++) {
        refiner->misses[i] = view_miss(batch, &batch->stations[i]);
    }
    const double limit = OUTLIER_MEDIANS * MAX(quantile(refiner->misses, batch->count, 0.5), sqrt(POSE_SIZE));
    for (size_t i = 0; i < batch->count; i++) {
        const double share = limit / MAX(view_miss(batch, &batch->stations[i]), limit);
        batch->stations[i].weight = pow(share, 4.0);
    }
}

static Vec3d sigmas(const double *variances, double factor) {
    return vec3d_scale(vec3d(sqrt(variances[0]), sqrt(variances[1]), sqrt(variances[2])), factor);
}

static Mounting conclude(const Batch *batch) {
    /* The IMU's terms are as many as the states' unknowns, which leaves the views' as the redundancy. */
    const double misfit =
        sqrt(batch->squares / (double)(POSE_SIZE * batch->count - STATE_SIZE - SHARED_SIZE));
    const double widening = MAX(misfit, 1.0);
    const State *middle = &batch->stations[batch->count / 2].state;
    Mounting mounting = {
        .imu_from_camera = batch->shared.imu_from_camera,
        .time_offset_s = batch->shared.time_offset_s,
        .board_scale = batch->shared.board_scale,
        .gyro_bias = middle->gyro_bias,
        .accel_bias = middle->accel_bias,
        .rotation_sigma_rad = sigmas(batch->variance + MOUNT_TURN, widening),
        .translation_sigma_m = sigmas(batch->variance + MOUNT_SHIFT, widening),
        .time_sigma_s = widening * sqrt(batch->variance[TIME_OFFSET]),
        .scale_sigma = widening * sqrt(batch->variance[BOARD_SCALE]),
        .misfit = misfit,
    };
    for (size_t i = 0; i < batch->count; i++) {
        mounting.views_used += batch->stations[i].weight > 0.5;
    }
    return mounting;
}

static bool refine(Refiner *refiner, Mounting *mounting, Error *error) {
    Batch *batch = &refiner->batch;
    if (!start(refiner, mounting, error)) {
        return false;
    }
    for (int step = 0; step < ROUNDS * STEPS; step++) {
        if (step > 0 && step % STEPS == 0) {
            sum_samples(refiner);
        }
        if (!batch_step(batch) || fabs(batch->shared.time_offset_s) > 2.0 * MAX_SOUGHT_OFFSET_S) {
            return FAIL(error,
                        "no mounting explains both the views and the IMU; check the board's size, and that "
                        "the accelerometer's axes are the gyro's");
        }
        weigh_views(refiner);
    }
    *mounting = conclude(batch);
    return true;
}

bool mounting_refine(const Waving *waving, Mounting *mounting, Error *error) {
    const size_t count = waving->view_count;
    Refiner refiner = {waving, .batch = {calloc(count, sizeof(Station)), .count = count},
                       .log = malloc(sizeof(ImuLog)), .misses = calloc(count, sizeof(double))};
    const bool done = refiner.batch.stations && refiner.log && refiner.misses
                          ? refine(&refiner, mounting, error)
                          : FAIL_MEMORY(error);
    free(refiner.batch.stations);
    free(refiner.log);
    free(refiner.misses);
    return done;
}
