/* The estimator's parts: every Jacobian against finite differences, the noise model against Monte Carlo, the
 * prior against the window that it replaces, and the devices against each other. */
#include "app/tracking/feature_walk.h"
#include "tests/support/testing.h"
#include "vio/estimator/internals.h"

static const double STEP = 1e-6;
static const int64_t SPAN_NS = 200000000;

static ImuLog imu_log;
static FeatureWalk walk;
static WindowCopy copy;

static State true_state(const Route *route, int64_t time_ns) {
    const Kinematics truth = route->at(route, seconds_between(0, time_ns));
    return (State){.pose = truth.world_from_imu, .velocity = truth.velocity};
}

static void record_imu(const Route *route, SimulatedImu *imu) {
    imu_log.count = 0;
    for (int64_t time_ns = 0; time_ns <= SPAN_NS; time_ns += 5000000) {
        const Kinematics truth = route->at(route, seconds_between(0, time_ns));
        const ImuReading reading = simulated_imu_read(imu, &truth);
        imu_log_add(&imu_log, &(ImuSample){time_ns, reading.gyro, reading.accel});
    }
}

static Preintegration integrate(const State *start) {
    const SimulatedImu imu = simulated_imu(1);
    Preintegration sum;
    preintegration_begin(&sum, 0, start);
    preintegration_extend(
        &sum, &imu_log, &(ImuNoise){imu.gyro_noise, imu.gyro_walk, imu.accel_noise, imu.accel_walk}, SPAN_NS);
    return sum;
}

static State nudged(const State *state, int part, double by) {
    double change[STATE_SIZE] = {0};
    change[part] = by;
    return state_plus(state, change);
}

static State shaken(const State *state, Random *random, double sigma) {
    double change[STATE_SIZE];
    for (int i = 0; i < STATE_SIZE; i++) {
        change[i] = sigma * random_normal(random);
    }
    const State moved = state_plus(state, change);
    double found[STATE_SIZE];
    state_minus(&moved, state, found);
    for (int i = 0; i < STATE_SIZE; i++) {
        assert_near(found[i], change[i], 1e-10);
    }
    return moved;
}

static void inertial_jacobians_match_finite_differences(void **state) {
    (void)state;
    const Route route = route_of_kind(ROUTE_HANDHELD, 1.0);
    SimulatedImu imu = simulated_imu(1);
    record_imu(&route, &imu);
    const State truths[2] = {true_state(&route, 0), true_state(&route, SPAN_NS)};
    const Preintegration sum = integrate(&truths[0]);
    const State ends[2] = {shaken(&truths[0], &imu.random, 0.1), shaken(&truths[1], &imu.random, 0.1)};
    InertialTerm term;
    preintegration_linearize(&sum, &ends[0], &ends[1], term);
    for (int column = 0; column < TERM_RESIDUAL; column++) {
        InertialTerm sides[2];
        for (int side = 0; side < 2; side++) {
            State moved[2] = {ends[0], ends[1]};
            moved[column / STATE_SIZE] =
                nudged(&ends[column / STATE_SIZE], column % STATE_SIZE, side ? STEP : -STEP);
            preintegration_linearize(&sum, &moved[0], &moved[1], sides[side]);
        }
        for (int row = 0; row < STATE_SIZE; row++) {
            assert_near(term[row][column],
                        (sides[1][row][TERM_RESIDUAL] - sides[0][row][TERM_RESIDUAL]) / (2 * STEP), 1e-7);
        }
    }
}

static void bias_jacobians_match_integrating_again(void **state) {
    (void)state;
    const Route route = route_of_kind(ROUTE_HANDHELD, 1.0);
    SimulatedImu imu = simulated_imu(2);
    record_imu(&route, &imu);
    const State start = true_state(&route, 0);
    const Preintegration sum = integrate(&start);
    for (int part = GYRO_BIAS; part < STATE_SIZE; part++) {
        const State biased = nudged(&start, part, STEP);
        const Preintegration again = integrate(&biased);
        const State corrected = preintegration_predict(&sum, &biased);
        const State exact = preintegration_predict(&again, &biased);
        double difference[STATE_SIZE];
        state_minus(&corrected, &exact, difference);
        for (int i = 0; i < STATE_SIZE; i++) {
            assert_near(difference[i] / STEP, 0.0, 1e-6);
        }
    }
}

static double normalized_square(StateMatrix covariance, const double error[STATE_SIZE]) {
    StateMatrix right = {{0}};
    for (int i = 0; i < STATE_SIZE; i++) {
        right[i][0] = error[i];
    }
    const Dense factor = {&covariance[0][0], STATE_SIZE, PADDED_STATE};
    assert_true(dense_eliminate(factor, STATE_SIZE));
    dense_forward_substitute(factor, (Dense){&right[0][0], STATE_SIZE, PADDED_STATE});
    double sum = 0.0;
    for (int i = 0; i < STATE_SIZE; i++) {
        sum += right[i][0] * right[i][0];
    }
    return sum;
}

static void a_carried_covariance_matches_monte_carlo(void **state) {
    (void)state;
    const Route route = route_of_kind(ROUTE_HANDHELD, 1.0);
    const int runs = 200;
    double mean = 0.0;
    for (int run = 0; run < runs; run++) {
        const double sigma = run % 2 ? 1e-3 : 0.0;
        SimulatedImu imu = simulated_imu(run);
        State start = true_state(&route, 0);
        State end = true_state(&route, SPAN_NS);
        start.gyro_bias = imu.gyro_bias;
        start.accel_bias = imu.accel_bias;
        record_imu(&route, &imu);
        end.gyro_bias = imu.gyro_bias;
        end.accel_bias = imu.accel_bias;

        start = shaken(&start, &imu.random, sigma);
        StateMatrix covariance = {{0}};
        for (int i = 0; i < STATE_SIZE; i++) {
            covariance[i][i] = sigma * sigma;
        }
        const Preintegration sum = integrate(&start);
        preintegration_carry(&sum, &start, covariance);
        const State predicted = preintegration_predict(&sum, &start);
        double error[STATE_SIZE];
        state_minus(&end, &predicted, error);
        mean += normalized_square(covariance, error) / runs;
    }
    assert_near(mean, STATE_SIZE, 1.5);
}

/* After a few seconds of a walk, with a full window and the mounting free. */
static Estimator *settled_estimator(Device *device, bool uses_libraries, double noise_px) {
    const WalkSettings settings = walk_settings(ROUTE_HANDHELD, 4.0, 752, 480);
    const SensorRig rig = walk_rig(&settings);
    Error error;
    Estimator *estimator =
        estimator_create(device, &rig, &(EstimatorSettings){6, true, uses_libraries}, &error);
    assert_succeeds(estimator, error);
    feature_walk_begin(&walk, &settings, 53, noise_px);
    while (walk.frames_taken < 50 || estimator->keeps_newest) {
        Motion motion;
        assert_true(feature_walk_advance(&walk, estimator));
        assert_succeeds(estimator_add_frame(estimator, &walk.frame, &motion, &error), error);
    }
    assert_int_equal(estimator->state, TRACKING_GOOD);
    device_take_stages(device, NULL);
    return estimator;
}

static void camera_jacobians_match_finite_differences(void **state) {
    (void)state;
    Estimator *estimator = settled_estimator(test_cpu(), false, 0.5);
    Window *window = &estimator->window;
    window->estimate.mounting.time_offset_s += 0.02;
    const Mounting mounting = window->estimate.mounting;
    double by_mounting[POSE_SIZE][MOUNTING_SIZE];
    const Pose camera = window_camera(window, 3, by_mounting);
    for (int column = 0; column < MOUNTING_SIZE; column++) {
        double change[MOUNTING_SIZE] = {0};
        change[column] = STEP;
        window->estimate.mounting = mounting_plus(mounting, change);
        pose_minus(window_camera(window, 3, NULL), camera, change);
        for (int row = 0; row < POSE_SIZE; row++) {
            assert_near(by_mounting[row][column], change[row] / STEP, 1e-5);
        }
    }
    estimator_destroy(estimator);
}

/* Moves every landmark to its best fit, and gives the visual cost there and its equations. */
static double best_visual_cost(Estimator *estimator, Dense equations) {
    Solver *solver = &estimator->solver;
    const Window *window = &estimator->window;
    equations_view(solver->equations, window);
    reprojection_load(solver->reprojection, window->landmarks, window->landmark_count);
    const ReprojectionJob job = {window->count, solver->equations->views, 10.0, 1.0, .settles = true};
    const LandmarkFit *fits = NULL;
    for (int i = 0; i < 3; i++) {
        fits = reprojection_run(solver->reprojection, &job);
    }
    reprojection_equations(solver->reprojection, equations);
    double cost = 0.0;
    for (int i = 0; i < window->landmark_count; i++) {
        cost += fits[i].cost;
    }
    return cost;
}

/* With the landmarks eliminated: the gradient against the cost, and the Hessian against the gradient. The
 * second holds only as far as the residuals are small. */
static void visual_equations_match_finite_differences(void **state) {
    Estimator *estimator = settled_estimator(test_device(state), false, 0.02);
    const int size = POSE_SIZE * estimator->window.count;
    static double values[3][MAX_CAMERA_UNKNOWNS][MAX_WINDOW_STRIDE];
    best_visual_cost(estimator, (Dense){values[2][0], size, MAX_WINDOW_STRIDE});
    for (int column = 0; column < size; column++) {
        State *moved = &estimator->window.estimate.states[column / POSE_SIZE];
        const State kept = *moved;
        double costs[2];
        for (int side = 0; side < 2; side++) {
            *moved = nudged(&kept, column % POSE_SIZE, side ? STEP : -STEP);
            costs[side] = best_visual_cost(estimator, (Dense){values[side][0], size, MAX_WINDOW_STRIDE});
        }
        *moved = kept;
        const double scale = sqrt(values[2][column][column]);
        assert_near(values[2][column][size] / scale, (costs[1] - costs[0]) / (2 * STEP) / scale, 1e-5);
        for (int row = 0; row < size; row++) {
            const double slope = (values[1][row][size] - values[0][row][size]) / (2 * STEP);
            assert_near((values[2][row][column] - slope) / (scale * sqrt(values[2][row][row])), 0.0, 5e-3);
        }
    }
    estimator_destroy(estimator);
}

/* With every track ended, nothing is split between the prior and the window, so nothing may be lost. */
static void marginalising_keeps_the_covariance(void **state) {
    Estimator *estimator = settled_estimator(test_device(state), false, 0.02);
    Solver *solver = &estimator->solver;
    Window *window = &estimator->window;
    window_append(window, walk.frame.time_ns + 50000000, false);
    StateMatrix covariances[2];
    for (int i = 0; i < 2; i++) {
        assert_true(i ? solver_marginalize(solver, window)
                      : solver_solve(solver, window, &(SolveSettings){4, 0, false}));
        solver_linearize(solver, window, FAINT_EXPECTATION);
        assert_true(solver_factorize(solver));
        solver_covariance(solver, covariances[i]);
    }
    for (int i = 0; i < STATE_SIZE; i++) {
        for (int j = 0; j < STATE_SIZE; j++) {
            const double scale = sqrt(covariances[0][i][i] * covariances[0][j][j]);
            assert_near((covariances[1][i][j] - covariances[0][i][j]) / scale, 0.0, 1e-3);
        }
    }
    estimator_destroy(estimator);
}

/* Terms that were linearised at different estimates must not come to know the heading or the place. Here the
 * estimate is thrown far off before each marginalisation. */
static void the_prior_learns_nothing_of_heading_or_place(void **state) {
    (void)state;
    Estimator *estimator = settled_estimator(test_cpu(), false, 0.5);
    Window *window = &estimator->window;
    Prior *prior = &window->prior;
    memset(prior->hessian, 0, sizeof prior->hessian);
    for (int i = 0; i < PRIOR_POSES; i++) {
        prior->hessian[i][i] = 1e4;
    }
    Random random = {1};
    while (window->count > 3) {
        for (int i = 0; i < window->count; i++) {
            window->estimate.states[i] = shaken(&window->estimate.states[i], &random, 0.005);
        }
        assert_true(solver_marginalize(&estimator->solver, window));
    }
    for (int part = TURN; part < POSE_SIZE; part++) {
        double information = 0.0;
        for (int i = 0; i < prior->frames * prior->frames; i++) {
            information += prior->hessian[PRIOR_POSES + i / prior->frames * POSE_SIZE + part]
                                         [PRIOR_POSES + i % prior->frames * POSE_SIZE + part];
        }
        const bool is_tilt = part < TURN + 2;
        assert_between(information, is_tilt ? 1e3 : -1e-3, is_tilt ? 1e9 : 1e-3);
    }
    estimator_destroy(estimator);
}

static void assert_same_triangle(const double *a, const double *b, int size, int stride) {
    for (int i = 0; i < size; i++) {
        for (int j = i; j < size; j++) {
            const double scale = sqrt(a[i * stride + i] * a[j * stride + j]);
            assert_near(a[i * stride + j], b[i * stride + j], 1e-6 * scale);
        }
    }
}

static void compare_with_the_cpu(bool uses_libraries) {
    Estimator *gpu = settled_estimator(test_gpu(), uses_libraries, 0.5);
    if (estimator_uses_cuda_libraries(gpu) != uses_libraries) {
        estimator_destroy(gpu);
        test_skip("cuBLAS and cuSOLVER are not installed");
    }
    Estimator *cpu = settled_estimator(test_cpu(), false, 0.5);
    const Vec3d apart = vec3d_sub(gpu->belief.state.pose.translation, cpu->belief.state.pose.translation);
    assert_between(vec3d_length(apart), 0.0, uses_libraries ? 1e-6 : 0.0);

    window_save(&cpu->window, &copy);
    window_restore(&gpu->window, &copy);
    solver_linearize(&cpu->solver, &cpu->window, 1.0);
    solver_linearize(&gpu->solver, &gpu->window, 1.0);
    const Dense hessian = cpu->solver.equations->matrix;
    assert_same_triangle(hessian.values, gpu->solver.equations->values, hessian.rows, hessian.stride);
    assert_true(solver_marginalize(&cpu->solver, &cpu->window) &&
                solver_marginalize(&gpu->solver, &gpu->window));
    assert_same_triangle(cpu->window.prior.hessian[0], gpu->window.prior.hessian[0],
                         PRIOR_POSES + POSE_SIZE * cpu->window.count, MAX_PRIOR_SIZE);
    estimator_destroy(cpu);
    estimator_destroy(gpu);
}

static void our_kernels_agree_with_the_cpu(void **state) {
    (void)state;
    compare_with_the_cpu(false);
}

static void the_cuda_libraries_agree_with_the_cpu(void **state) {
    (void)state;
    compare_with_the_cpu(true);
}

static void absent_libraries_are_done_without(void **state) {
    (void)state;
    Estimator *estimator = settled_estimator(test_cpu(), true, 0.5);
    assert_false(estimator_uses_cuda_libraries(estimator));
    estimator_destroy(estimator);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inertial_jacobians_match_finite_differences),
        cmocka_unit_test(bias_jacobians_match_integrating_again),
        cmocka_unit_test(a_carried_covariance_matches_monte_carlo),
        cmocka_unit_test(camera_jacobians_match_finite_differences),
        ON_BOTH_DEVICES(visual_equations_match_finite_differences),
        ON_BOTH_DEVICES(marginalising_keeps_the_covariance),
        cmocka_unit_test(the_prior_learns_nothing_of_heading_or_place),
        cmocka_unit_test(our_kernels_agree_with_the_cpu),
        cmocka_unit_test(the_cuda_libraries_agree_with_the_cpu),
        cmocka_unit_test(absent_libraries_are_done_without),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
