#include "vio/estimator/solver.h"

#include "base/platform.h"

bool solver_create(Solver *solver, Device *device, int max_frames, bool uses_libraries, Error *error) {
    *solver = (Solver){.device = device};
    if (uses_libraries) {
        Error absence;
        solver->library = cuda_algebra_open(device, MAX_WINDOW_UNKNOWNS, MAX_WINDOW_STRIDE, &absence);
    }
    solver->equations = platform_allocate_aligned(sizeof(Equations), _Alignof(Equations));
    if (!solver->equations) {
        return FAIL_MEMORY(error);
    }
    memset(solver->equations, 0, sizeof(Equations));
    solver->leaving = device_alloc_pinned(device, MAX_WINDOW_LANDMARKS * sizeof(WindowLandmark));
    solver->reprojection = reprojection_create(device, solver->library, max_frames, error);
    return solver->reprojection != NULL;
}

void solver_destroy(Solver *solver) {
    reprojection_destroy(solver->reprojection);
    cuda_algebra_close(solver->library);
    device_free(solver->device, solver->leaving);
    platform_free_aligned(solver->equations);
}

static void run_pass(Solver *solver, const Window *window, ReprojectionJob job) {
    equations_view(solver->equations, window);
    job.frames = window->count;
    job.views = solver->equations->views;
    job.noise_px = window->noise_px;
    solver->fits = reprojection_run(solver->reprojection, &job);
}

/* Builds the equations, and gives the cost. */
static double linearize(Solver *solver, const Window *window, ReprojectionJob job, bool is_gyro_only) {
    Equations *equations = solver->equations;
    run_pass(solver, window, job);
    equations_clear(equations);
    equations_add_visual(equations, solver->reprojection);
    double cost = equations_add_prior(equations, window);
    for (int i = 1; i < window->count; i++) {
        cost += equations_add_inertial(equations, window, i, is_gyro_only ? GYRO_ROWS : STATE_SIZE);
    }
    for (int i = 0; is_gyro_only && i < window->count; i++) {
        for (int part = SHIFT; part < GYRO_BIAS; part++) {
            const int at = state_index(equations, i, part);
            dense_row(equations->matrix, at)[at] += 1.0; /* No term may hold these. */
        }
    }
    for (int i = 0; i < window->landmark_count; i++) {
        cost += solver->fits[i].cost;
    }
    return cost;
}

double solver_linearize(Solver *solver, const Window *window, double expectation) {
    reprojection_load(solver->reprojection, window->landmarks, window->landmark_count);
    return linearize(solver, window, (ReprojectionJob){.expectation = expectation}, false);
}

bool solver_factorize(Solver *solver) {
    const Dense matrix = solver->equations->matrix;
    if (!solver->library) {
        return dense_eliminate(matrix, matrix.rows);
    }
    if (!cuda_algebra_cholesky(solver->library, matrix.values, matrix.rows, matrix.stride)) {
        return false;
    }
    double right[MAX_WINDOW_UNKNOWNS];
    for (int i = 0; i < matrix.rows; i++) {
        right[i] = dense_row(matrix, i)[matrix.rows];
    }
    for (int i = 0; i < matrix.rows; i++) {
        double *row = dense_row(matrix, i);
        row[matrix.rows] = right[i] / row[i];
        for (int j = i + 1; j < matrix.rows; j++) {
            right[j] -= row[matrix.rows] * row[j];
        }
    }
    return true;
}

/* Gives the fall in cost that the step promises. */
static double find_step(const Solver *solver, const Window *window, double *step) {
    const Dense factor = solver->equations->matrix;
    double gain = 0.0;
    for (int i = 0; i < factor.rows; i++) {
        step[i] = -dense_row(factor, i)[factor.rows];
        gain += 0.5 * step[i] * step[i];
    }
    for (int i = 0; i < window->landmark_count; i++) {
        gain += solver->fits[i].gain;
    }
    dense_back_substitute(factor, step);
    return gain;
}

static void take_step(const Equations *equations, const Estimate *from, const double *step, Estimate *to) {
    for (int i = 0; i < equations->frames; i++) {
        double change[STATE_SIZE];
        for (int part = 0; part < STATE_SIZE; part++) {
            change[part] = step[state_index(equations, i, part)];
        }
        to->states[i] = state_plus(&from->states[i], change);
    }
    to->mounting = mounting_plus(from->mounting, step + mounting_index(equations));
}

static void find_camera_step(const Equations *equations, const double *step, double *camera_step) {
    for (int i = 0; i < POSE_SIZE * equations->frames; i++) {
        camera_step[i] = step[pose_index(equations, 0) + i];
        for (int j = 0; j < MOUNTING_SIZE; j++) {
            camera_step[i] += equations->by_mounting[i][j] * step[mounting_index(equations) + j];
        }
    }
}

static void accept_points(const Solver *solver, Window *window) {
    for (int i = 0; i < window->landmark_count; i++) {
        window->landmarks[i].point = solver->fits[i].point;
    }
}

/* Goes back half-way from a step that raised the cost. The window's points are still those from before it. */
static void halve_step(Solver *solver, Window *window, const Estimate *from, double *step) {
    for (int i = 0; i < solver->equations->matrix.rows; i++) {
        step[i] *= 0.5;
    }
    take_step(solver->equations, from, step, &window->estimate);
    for (int i = 0; i < window->landmark_count; i++) {
        const AnchoredPoint before = window->landmarks[i].point;
        const AnchoredPoint after = solver->fits[i].point;
        solver->leaving[i] = window->landmarks[i];
        solver->leaving[i].point = (AnchoredPoint){0.5 * (before.x + after.x), 0.5 * (before.y + after.y),
                                                   0.5 * (before.inverse_depth + after.inverse_depth)};
    }
    reprojection_load(solver->reprojection, solver->leaving, window->landmark_count);
}

bool solver_solve(Solver *solver, Window *window, const SolveSettings *settings) {
    window_refresh(window);
    reprojection_load(solver->reprojection, window->landmarks, window->landmark_count);
    const double enough = settings->tolerance * (window->landmark_count + 1);
    double step[MAX_WINDOW_UNKNOWNS] = {0};
    double camera_step[MAX_CAMERA_UNKNOWNS];
    ReprojectionJob job = {.expectation = 1.0};
    Estimate accepted = window->estimate;
    double accepted_cost = INFINITY;
    for (int i = 1;; i++) {
        const double cost = linearize(solver, window, job, settings->is_gyro_only);
        if (cost > accepted_cost && i < settings->max_iterations) {
            halve_step(solver, window, &accepted, step);
            job.step = NULL;
            continue;
        }
        if (!isfinite(cost) || !solver_factorize(solver)) {
            return false;
        }
        accept_points(solver, window);
        accepted = window->estimate;
        accepted_cost = cost;
        const double gain = find_step(solver, window, step);
        take_step(solver->equations, &accepted, step, &window->estimate);
        find_camera_step(solver->equations, step, camera_step);
        job.step = camera_step;
        if (gain < enough || i >= settings->max_iterations) {
            break;
        }
    }
    job.fits_only = true;
    run_pass(solver, window, job);
    accept_points(solver, window);
    return true;
}

/* Zeros, to be filled with up to 16 linear functions of the unknowns. */
static Dense blank_functions(Equations *equations) {
    memset(equations->scratch, 0, (size_t)equations->matrix.rows * PADDED_STATE * sizeof(double));
    return (Dense){equations->scratch, equations->matrix.rows, PADDED_STATE};
}

static void find_covariance(const Equations *equations, Dense functions, StateMatrix covariance) {
    dense_forward_substitute(equations->matrix, functions);
    dense_multiply_transposed((Dense){&covariance[0][0], STATE_SIZE, PADDED_STATE}, functions, functions);
}

void solver_covariance(Solver *solver, StateMatrix covariance) {
    Equations *equations = solver->equations;
    const Dense functions = blank_functions(equations);
    for (int part = 0; part < STATE_SIZE; part++) {
        dense_row(functions, state_index(equations, equations->frames - 1, part))[part] = 1.0;
    }
    find_covariance(equations, functions, covariance);
}

ImuMisfit solver_imu_misfit(Solver *solver, const Window *window) {
    const Preintegration *sum = &window->frames[1].since_previous;
    InertialTerm term;
    preintegration_linearize(sum, &window->estimate.states[0], &window->estimate.states[1], term);
    preintegration_whiten(sum, term);
    const Dense functions = blank_functions(solver->equations);
    for (int column = 0; column < TERM_RESIDUAL; column++) {
        const int at = state_index(solver->equations, column / STATE_SIZE, column % STATE_SIZE);
        for (int row = 0; row < STATE_SIZE; row++) {
            dense_row(functions, at)[row] = term[row][column];
        }
    }
    StateMatrix explained;
    find_covariance(solver->equations, functions, explained);
    ImuMisfit misfit = {0};
    for (int row = 0; row < STATE_SIZE; row++) {
        if (row < ROW_GYRO_BIAS || row >= GYRO_ROWS) {
            Misfit *sensor = row < ROW_GYRO_BIAS ? &misfit.gyro : &misfit.accel;
            sensor->squares += term[row][TERM_RESIDUAL] * term[row][TERM_RESIDUAL];
            sensor->redundancy += 1.0 - explained[row][row];
        }
    }
    return misfit;
}

double solver_scale_sigma(Solver *solver, const Window *window) {
    Equations *equations = solver->equations;
    solver_linearize(solver, window, FAINT_EXPECTATION);
    if (!solver_factorize(solver)) {
        return INFINITY;
    }
    Vec3d centre = vec3d(0, 0, 0);
    for (int i = 0; i < window->count; i++) {
        centre = vec3d_add_scaled(centre, window->estimate.states[i].pose.translation, 1.0 / window->count);
    }
    const Dense functions = blank_functions(equations);
    double spread = 0.0;
    for (int i = 0; i < window->count; i++) {
        const Vec3d position = window->estimate.states[i].pose.translation;
        const Vec3d outwards = vec3d_sub(position, centre);
        double slopes[POSE_SIZE];
        vec3d_store(slopes + TURN, vec3d_cross(position, outwards));
        vec3d_store(slopes + SHIFT, outwards);
        for (int part = 0; part < POSE_SIZE; part++) {
            dense_row(functions, pose_index(equations, i) + part)[0] = slopes[part];
        }
        spread += vec3d_dot(outwards, outwards);
    }
    StateMatrix covariance;
    find_covariance(equations, functions, covariance);
    return sqrt(covariance[0][0]) / spread;
}
