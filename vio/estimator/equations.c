#include "vio/estimator/equations.h"

static_assert((int)MAX_WINDOW_UNKNOWNS <= (int)MAX_DENSE_ROWS,
              "the largest window outgrows the dense routines");

void equations_view(Equations *equations, const Window *window) {
    equations->frames = window->count;
    for (int i = 0; i < window->count; i++) {
        const Pose camera = window_camera(window, i, &equations->by_mounting[POSE_SIZE * i]);
        const Mat3d axes = mat3d_transpose(camera.rotation);
        equations->views[i] = (Viewpoint){{axes.rows[0], axes.rows[1], axes.rows[2]}, camera.translation};
    }
}

void equations_clear(Equations *equations) {
    const int size = pose_index(equations, equations->frames);
    equations->matrix = (Dense){equations->values, size, dense_stride(size + 1)};
    for (int i = 0; i < size; i++) {
        const int begin = i / DENSE_ALIGNMENT * DENSE_ALIGNMENT;
        memset(dense_row(equations->matrix, i) + begin, 0,
               (equations->matrix.stride - begin) * sizeof(double));
    }
}

static void change_since_linearized(const Window *window, double change[MAX_PRIOR_SIZE]) {
    const Estimate *now = &window->estimate;
    const Estimate *then = &window->prior.linearized_at;
    double oldest[STATE_SIZE];
    state_minus(&now->states[0], &then->states[0], oldest);
    memcpy(change, oldest + POSE_SIZE, RATES_SIZE * sizeof(double));
    change[PRIOR_MOUNTING] = now->mounting.time_offset_s - then->mounting.time_offset_s;
    pose_minus(now->mounting.imu_from_camera, then->mounting.imu_from_camera,
               change + PRIOR_MOUNTING + MOUNTING_POSE);
    for (int i = 0; i < window->prior.frames; i++) {
        pose_minus(now->states[i].pose, then->states[i].pose, change + PRIOR_POSES + POSE_SIZE * i);
    }
}

double equations_add_prior(Equations *equations, const Window *window) {
    const Prior *prior = &window->prior;
    const int size = PRIOR_POSES + POSE_SIZE * prior->frames;
    const int corner = rates_index(equations, 0);
    double change[MAX_PRIOR_SIZE];
    double added[MAX_PRIOR_SIZE] = {0};
    change_since_linearized(window, change);
    for (int i = 0; i < size; i++) {
        double *row = dense_row(equations->matrix, corner + i) + corner;
        for (int j = 0; j < size; j++) {
            added[j] += change[i] * prior->hessian[i][j];
        }
        for (int j = i; j < size; j++) {
            row[j] += prior->hessian[i][j];
        }
    }
    double cost = 0.0;
    for (int i = 0; i < size; i++) {
        dense_row(equations->matrix, corner + i)[equations->matrix.rows] += prior->gradient[i] + added[i];
        cost += (prior->gradient[i] + 0.5 * added[i]) * change[i];
    }
    return cost;
}

double equations_add_inertial(Equations *equations, const Window *window, int frame, int rows) {
    const Preintegration *sum = &window->frames[frame].since_previous;
    _Alignas(64) InertialTerm term;
    preintegration_linearize(sum, &window->estimate.states[frame - 1], &window->estimate.states[frame], term);
    if (!preintegration_whiten(sum, term)) {
        return NAN;
    }
    _Alignas(64) double product[TERM_RESIDUAL + 1][TERM_STRIDE];
    const Dense whitened = {&term[0][0], rows, TERM_STRIDE};
    dense_multiply_transposed((Dense){&product[0][0], TERM_RESIDUAL + 1, TERM_STRIDE}, whitened, whitened);

    int places[TERM_RESIDUAL + 1];
    for (int i = 0; i < TERM_RESIDUAL; i++) {
        places[i] = state_index(equations, frame - 1 + i / STATE_SIZE, i % STATE_SIZE);
    }
    places[TERM_RESIDUAL] = equations->matrix.rows;
    for (int i = 0; i < TERM_RESIDUAL; i++) {
        for (int j = i; j <= TERM_RESIDUAL; j++) {
            dense_row(equations->matrix, MIN(places[i], places[j]))[MAX(places[i], places[j])] +=
                product[i][j];
        }
    }
    return 0.5 * product[TERM_RESIDUAL][TERM_RESIDUAL];
}

/* The device's equations are in the cameras' poses, which follow the states' and the mounting. */
void equations_add_visual(Equations *equations, const Reprojection *reprojection) {
    const int size = POSE_SIZE * equations->frames;
    const Dense cameras = {equations->scratch, size, dense_stride(size + 1)};
    const Dense coupling = {dense_row(cameras, size), MOUNTING_SIZE, cameras.stride};
    memset(cameras.values, 0, (size_t)size * cameras.stride * sizeof(double));
    reprojection_equations(reprojection, cameras);
    dense_multiply_transposed(coupling, (Dense){&equations->by_mounting[0][0], size, MOUNTING_SIZE}, cameras);

    const int poses = pose_index(equations, 0);
    for (int i = 0; i < size; i++) {
        double *row = dense_row(equations->matrix, poses + i) + poses;
        for (int j = i; j <= size; j++) {
            row[j] += dense_row(cameras, i)[j];
        }
    }
    for (int i = 0; i < MOUNTING_SIZE; i++) {
        double *row = dense_row(equations->matrix, mounting_index(equations) + i);
        for (int j = 0; j <= size; j++) {
            row[poses + j] += dense_row(coupling, i)[j];
        }
        for (int k = 0; k < size; k++) {
            for (int j = i; j < MOUNTING_SIZE; j++) {
                row[mounting_index(equations) + j] +=
                    dense_row(coupling, i)[k] * equations->by_mounting[k][j];
            }
        }
    }
}
