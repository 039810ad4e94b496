/* The oldest frame leaves the window, and what it knew stays behind as the prior. */
#include "vio/estimator/landmarks.h"
#include "vio/estimator/solver.h"

static const double FARTHEST_FROM_ORIGIN_M = 2.0;

/* Copies the landmarks that are anchored in the oldest frame, with the share of each sighting that goes into
 * the prior. An ended track gives all it has. One that goes on gives each sighting up in equal parts, one for
 * each frame that leaves until its own does. So no sighting counts more than once, and no track is cut. */
static int split_landmarks(Window *window, WindowLandmark *leaving) {
    int count = 0;
    for (int i = 0; i < window->landmark_count; i++) {
        WindowLandmark *landmark = &window->landmarks[i];
        if (landmark->first > 0 || landmark->last == 0) {
            continue;
        }
        WindowLandmark *copy = &leaving[count++];
        *copy = *landmark;
        for (int frame = 0; frame <= landmark->last; frame++) {
            if (landmark->last == window->count - 1) {
                copy->sightings[frame].share /= (float)(frame + 1);
            }
            landmark->sightings[frame].share -= copy->sightings[frame].share;
        }
    }
    return count;
}

/* Only the terms that touch the oldest frame. The landmarks are first fitted to the shares that leave: a
 * depth fitted to other shares errs with the same noise as the residuals, which would make the scale creep.
 */
static bool linearize_oldest(Solver *solver, Window *window) {
    Equations *equations = solver->equations;
    reprojection_load(solver->reprojection, solver->leaving, split_landmarks(window, solver->leaving));
    equations_view(equations, window);
    const ReprojectionJob job = {.frames = window->count,
                                 .views = equations->views,
                                 .noise_px = window->noise_px,
                                 .expectation = FAINT_EXPECTATION,
                                 .settles = true};
    reprojection_run(solver->reprojection, &job);
    equations_clear(equations);
    equations_add_visual(equations, solver->reprojection);
    return isfinite(equations_add_prior(equations, window) +
                    equations_add_inertial(equations, window, 1, STATE_SIZE));
}

/* The oldest state first, then the next prior's unknowns in its order, then the gradient. */
static Dense gather(Equations *equations) {
    int places[STATE_SIZE + MAX_PRIOR_SIZE + 1];
    int size = 0;
    for (int part = 0; part < STATE_SIZE; part++) {
        places[size++] = state_index(equations, 0, part);
    }
    for (int part = 0; part < RATES_SIZE; part++) {
        places[size++] = rates_index(equations, 1) + part;
    }
    for (int part = 0; part < MOUNTING_SIZE; part++) {
        places[size++] = mounting_index(equations) + part;
    }
    for (int at = pose_index(equations, 1); at < equations->matrix.rows; at++) {
        places[size++] = at;
    }
    places[size] = equations->matrix.rows;
    const Dense gathered = {equations->scratch, size, dense_stride(size + 1)};
    memset(gathered.values, 0, (size_t)size * gathered.stride * sizeof(double));
    for (int i = 0; i < size; i++) {
        for (int j = i; j <= size; j++) {
            dense_row(gathered, i)[j] =
                dense_row(equations->matrix, MIN(places[i], places[j]))[MAX(places[i], places[j])];
        }
    }
    return gathered;
}

/* For a function of a pose's change, whose slopes lie `stride` apart: turns now pivot about `pivot`. */
static void change_pivot(double *slopes, size_t stride, Vec3d pivot) {
    const Vec3d by_shift =
        vec3d(slopes[SHIFT * stride], slopes[(SHIFT + 1) * stride], slopes[(SHIFT + 2) * stride]);
    const Vec3d added = vec3d_cross(by_shift, pivot);
    slopes[TURN * stride] += added.x;
    slopes[(TURN + 1) * stride] += added.y;
    slopes[(TURN + 2) * stride] += added.z;
}

static void move_origin(Window *window, Vec3d to) {
    Prior *prior = &window->prior;
    const int size = PRIOR_POSES + POSE_SIZE * prior->frames;
    for (int frame = 0; frame < prior->frames; frame++) {
        const int at = PRIOR_POSES + POSE_SIZE * frame;
        change_pivot(&prior->gradient[at], 1, to);
        for (int i = 0; i < size; i++) {
            change_pivot(&prior->hessian[i][at], 1, to);
        }
        for (int i = 0; i < size; i++) {
            change_pivot((double *)prior->hessian + at * MAX_PRIOR_SIZE + i, MAX_PRIOR_SIZE, to);
        }
        Vec3d *position = &window->estimate.states[frame].pose.translation;
        *position = vec3d_sub(*position, to);
    }
    window->origin = vec3d_add(window->origin, to);
}

bool solver_marginalize(Solver *solver, Window *window) {
    if (!linearize_oldest(solver, window)) {
        return false;
    }
    const Dense gathered = gather(solver->equations);
    if (!dense_eliminate(gathered, STATE_SIZE)) {
        return false;
    }
    landmarks_remove_frame(window, 0);
    window_remove(window, 0);

    Prior *prior = &window->prior;
    const int size = gathered.rows - STATE_SIZE;
    for (int i = 0; i < size; i++) {
        const double *row = dense_row(gathered, STATE_SIZE + i) + STATE_SIZE;
        for (int j = i; j < size; j++) {
            prior->hessian[i][j] = prior->hessian[j][i] = row[j];
        }
        prior->gradient[i] = row[size];
    }
    prior->frames = window->count;
    const Vec3d newest = window->estimate.states[window->count - 1].pose.translation;
    if (vec3d_length(newest) > FARTHEST_FROM_ORIGIN_M) {
        move_origin(window, newest);
    }
    prior->linearized_at = window->estimate;
    return true;
}
