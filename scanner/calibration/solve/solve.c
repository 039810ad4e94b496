/* From views to a rig: each lens alone, then the pairs that agree, then all together. */
#include "base/statistics.h"
#include "scanner/calibration/solve/assess.h"
#include "scanner/calibration/solve/first_guess.h"
#include "scanner/calibration/solve/name_views.h"
#include "scanner/calibration/solve/pairing.h"

#include <stdio.h>
#include <stdlib.h>

static const double ROUGH_TOLERANCE = 1e-3;
static const double FINAL_TOLERANCE = 1e-7;
static const double CONVINCING_RMS_PX = 0.15; /* Of a lens alone: no other guess of it need be tried. */
/* Normal noise passes 4 medians of the 2D distance once in 65,000 points, so good data gets least squares. */
static const double KNEE_MEDIANS = 4.0;
static const double MIN_KNEE_PX = 0.02;
/* A view is left out if its error exceeds both of these. */
static const double MISFIT_MEDIANS = 5.0;
static const double MIN_MISFIT_PX = 0.3;

typedef struct {
    const Calibrator *calibrator;
    Calibration *calibration;
    Bundle alone[MAX_CAMERAS];
    Bundle trial, joint;
    Mat3d homographies[MAX_VIEWS];
    int partners[MAX_VIEWS];
} Solver;

static bool set_knees(Bundle *bundle) {
    const int points = board_point_count(&bundle->board);
    double *distances = malloc(sizeof *distances * points * MAX(bundle->view_count, 1));
    const bool has_memory = distances != NULL;
    for (int lens = 0; has_memory && lens < bundle->lens_count; lens++) {
        size_t count = 0;
        for (int i = 0; i < bundle->view_count * points; i++) {
            distances[count] = spot_length(bundle_miss(bundle, i / points, lens, i % points));
            count += !isnan(distances[count]);
        }
        bundle->knee_px[lens] = fmax(KNEE_MEDIANS * quantile(distances, count, 0.5), MIN_KNEE_PX);
    }
    free(distances);
    return has_memory;
}

/* The knee follows the errors down. */
static bool adjust_robustly(Bundle *bundle, double tolerance, Error *error) {
    return (set_knees(bundle) && bundle_adjust(bundle, ROUGH_TOLERANCE) && set_knees(bundle) &&
            bundle_adjust(bundle, tolerance)) ||
           FAIL_MEMORY(error);
}

static bool refuse_few_boards(const Calibrator *calibrator, int lens, int found, Error *error) {
    const Board *board = &calibrator->board;
    Sighting largest = {0};
    for (int view = 0; view < calibrator->view_count; view++) {
        const Sighting *sighting = &calibrator->views[view].sightings[lens];
        if (sighting->grid_columns * sighting->grid_rows > largest.grid_columns * largest.grid_rows) {
            largest = *sighting;
        }
    }
    char hint[160] = "all of it must be in sight, sharp and without glare";
    if (found == calibrator->view_count) {
        snprintf(hint, sizeof hint, "add more poses");
    } else if (lens == 1 && calibrator->kind == CALIBRATE_PROJECTOR) {
        snprintf(hint, sizeof hint,
                 "its patterns must light the board, and be as the capture describes them");
    } else if (largest.grid_columns > 0) {
        snprintf(hint, sizeof hint, "the largest grid seen has %dx%d %s", largest.grid_columns,
                 largest.grid_rows,
                 board->kind == BOARD_CHESS ? "inner corners, which are what the size counts" : "circles");
    }
    return FAIL(error, "the %s has the board %s in %d of %d views, but calibration takes at least %d; %s",
                calibrator_lens_name(calibrator, lens), board_name(board).text, found, calibrator->view_count,
                MIN_VIEWS, hint);
}

static bool adjust_from_guesses(Solver *solver, const Lens guesses[LENS_GUESSES], Bundle *bundle,
                                Error *error) {
    Bundle *trial = &solver->trial;
    for (int i = 0; i < LENS_GUESSES && (i == 0 || !(bundle_rms_px(bundle, -1, -1) < CONVINCING_RMS_PX));
         i++) {
        *trial = *bundle;
        trial->lenses[0] = guesses[i];
        for (int view = 0; view < trial->view_count; view++) {
            trial->views[view].first_from_board = guess_pose(&guesses[i], solver->homographies[view]);
        }
        if (!adjust_robustly(trial, ROUGH_TOLERANCE, error)) {
            return false;
        }
        if (i == 0 || bundle_rms_px(trial, -1, -1) < bundle_rms_px(bundle, -1, -1)) {
            *bundle = *trial;
        }
    }
    return true;
}

static bool solve_alone(Solver *solver, int lens, Error *error) {
    const Calibrator *calibrator = solver->calibrator;
    Bundle *bundle = &solver->alone[lens];
    bundle->board = calibrator->board;
    bundle->settings.distortion = solver->joint.settings.distortion;
    bundle->lens_count = 1;
    bundle->second_from_first.rotation = mat3d_identity();
    for (int view = 0; view < calibrator->view_count; view++) {
        const Spot *points = calibrator->views[view].sightings[lens].points;
        if (points && homography_fit(&bundle->board, points, &solver->homographies[bundle->view_count])) {
            bundle->views[bundle->view_count++] = (BundleView){.seen = {points}, .source = view};
        }
    }
    if (bundle->view_count < MIN_VIEWS) {
        return refuse_few_boards(calibrator, lens, bundle->view_count, error);
    }
    const Sighting *sample = &calibrator->views[bundle->views[0].source].sightings[lens];
    Lens guesses[LENS_GUESSES];
    guess_lenses(&bundle->board, solver->homographies, bundle->view_count, sample->width, sample->height,
                 guesses);
    return adjust_from_guesses(solver, guesses, bundle, error);
}

static bool join_lenses(Solver *solver, Error *error) {
    Bundle *joint = &solver->joint;
    const CalibrationSettings settings = joint->settings;
    *joint = solver->alone[0];
    joint->settings = settings;
    joint->lens_count = calibrator_lens_count(solver->calibrator);
    if (joint->lens_count == 1) {
        return true;
    }
    joint->lenses[1] = solver->alone[1].lenses[0];
    pair_views(solver->alone, solver->calibrator->kind == CALIBRATE_STEREO, joint, solver->partners);
    return joint->view_count >= MIN_VIEWS ||
           FAIL(error,
                "fewer than %d views agree on the pose between the two lenses; each pair must show the board "
                "at "
                "the same moment, and the board must be tilted in different directions",
                MIN_VIEWS);
}

/* True if there were any. */
static bool drop_misfits(Solver *solver) {
    Bundle *joint = &solver->joint;
    double errors[MAX_VIEWS];
    double ranked[MAX_VIEWS];
    const int count = joint->view_count;
    for (int view = 0; view < count; view++) {
        errors[view] = ranked[view] = bundle_rms_px(joint, view, -1);
    }
    const double limit = fmax(MISFIT_MEDIANS * quantile(ranked, (size_t)count, 0.5), MIN_MISFIT_PX);
    joint->view_count = 0;
    for (int view = 0; view < count; view++) {
        if (errors[view] > limit && joint->view_count + count - view > MIN_VIEWS) {
            ViewResult *result = &solver->calibration->views[joint->views[view].source];
            result->status = VIEW_MISFIT;
            result->rms_px = errors[view];
        } else {
            joint->views[joint->view_count++] = joint->views[view];
        }
    }
    return joint->view_count < count;
}

static bool solve_jointly(Solver *solver, Error *error) {
    Bundle *joint = &solver->joint;
    const bool refines = joint->settings.refine_board;
    joint->settings.refine_board = false;
    if (!adjust_robustly(joint, ROUGH_TOLERANCE, error)) {
        return false;
    }
    while (drop_misfits(solver)) {
        if (!adjust_robustly(joint, ROUGH_TOLERANCE, error)) {
            return false;
        }
    }
    joint->settings.refine_board = refines;
    if (!adjust_robustly(joint, FINAL_TOLERANCE, error)) {
        return false;
    }
    bool is_sound = isfinite(bundle_cost(joint));
    for (int lens = 0; lens < joint->lens_count; lens++) {
        is_sound = is_sound && joint->lenses[lens].fx > 0.0 && joint->lenses[lens].fy > 0.0;
    }
    return is_sound ||
           FAIL(error, "the poses do not determine the rig; tilt the board in different directions");
}

static bool solve(Solver *solver, Warnings *warnings, Error *error) {
    const Calibrator *calibrator = solver->calibrator;
    ViewResult *results = solver->calibration->views;
    for (int view = 0; view < calibrator->view_count; view++) {
        const Sighting *second = &calibrator->views[view].sightings[1];
        const bool has_board =
            calibrator->views[view].sightings[0].points && (second->points || !second->width);
        results[view] = (ViewResult){.status = has_board ? VIEW_UNPAIRED : VIEW_NO_BOARD, .rms_px = NAN};
        solver->partners[view] = view;
    }
    for (int lens = 0; lens < calibrator_lens_count(calibrator); lens++) {
        if (!solve_alone(solver, lens, error)) {
            return false;
        }
    }
    if (!join_lenses(solver, error) || !solve_jointly(solver, error)) {
        return false;
    }
    if (!assess_bundle(calibrator, &solver->joint, solver->calibration, warnings)) {
        return FAIL_MEMORY(error);
    }
    for (int view = 0; view < calibrator->view_count; view++) {
        results[view].partner = solver->partners[view];
    }
    name_views(calibrator, solver->calibration, warnings);
    return true;
}

bool calibrator_solve(const Calibrator *calibrator, const CalibrationSettings *settings,
                      Calibration *calibration, Warnings *warnings, Error *error) {
    const int points = board_point_count(&calibrator->board);
    if (settings->refine_board && points > MAX_REFINED_POINTS) {
        return FAIL_USAGE(error, "a board of up to %d points can be refined, not one of %d",
                          MAX_REFINED_POINTS, points);
    }
    Solver *solver = calloc(1, sizeof *solver);
    if (!solver) {
        return FAIL_MEMORY(error);
    }
    memset(calibration, 0, sizeof *calibration);
    calibration->kind = calibrator->kind;
    solver->calibrator = calibrator;
    solver->calibration = calibration;
    solver->joint.settings = *settings;
    const bool solved = solve(solver, warnings, error);
    free(solver);
    return solved;
}
