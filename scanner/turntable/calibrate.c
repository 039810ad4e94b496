/* Calibrating the axis with the scanner at hand. */
#include "base/number.h"
#include "scanner/live/tuning.h"
#include "scanner/turntable/space.h"
#include "scanner/turntable/turntable.h"

/* Measuring is good to about a tenth of this, so a smaller error may be the measurement's. */
static const double MOST_SCALE_ERROR = 0.005;
static const double MOST_ANGLE_ERROR_DEGREES = 0.5;

bool axis_plan_check(const AxisPlan *plan, Error *error) {
    if (plan->stops < MIN_AXIS_STOPS || plan->stops > MAX_AXIS_STOPS) {
        return FAIL_USAGE(error, "the axis takes from %d to %d stops, not %u", MIN_AXIS_STOPS, MAX_AXIS_STOPS,
                          plan->stops);
    }
    if (!(plan->arc_degrees >= LEAST_AXIS_ARC_DEGREES && plan->arc_degrees <= 360.0)) {
        return FAIL_USAGE(error, "an arc of %g degrees cannot fix the axis; give from %d to 360",
                          plan->arc_degrees, LEAST_AXIS_ARC_DEGREES);
    }
    return plan->arc_degrees <= MAX_AXIS_STEP_DEGREES * (plan->stops - 1.0) ||
           FAIL_USAGE(error,
                      "the board may turn by at most %d degrees at a time, so this arc takes %.0f stops",
                      MAX_AXIS_STEP_DEGREES, ceil(plan->arc_degrees / MAX_AXIS_STEP_DEGREES) + 1.0);
}

static bool sight_at_stops(Turntable *turntable, Scanner *scanner, Device *device, const AxisPlan *plan,
                           Attendant attendant, AxisStop *stops, Warnings *warnings, Error *error) {
    bool done = turntable_load(turntable, LOAD_BOARD, &plan->board, error);
    for (uint32_t stop = 0; done && stop < plan->stops; stop++) {
        attendant.on_stop(attendant.context, (int)stop, (int)plan->stops);
        stops[stop].commanded_degrees = plan->arc_degrees * (stop / (plan->stops - 1.0) - 0.5);
        done = (turntable_turn_to(turntable, stops[stop].commanded_degrees, error) &&
                scanner_sight_board(scanner, &plan->board, device, stops[stop].sightings, warnings, error)) ||
               FAIL_IN(error, "stop %u of %u", stop + 1, plan->stops);
    }
    return done;
}

/* A projector finds the board by patterns along both axes. */
static bool sight_board(Turntable *turntable, Scanner *scanner, Device *device, const AxisPlan *plan,
                        Attendant attendant, AxisStop *stops, Warnings *warnings, Error *error) {
    const ScannerSetup usual = *scanner_setup(scanner);
    if (usual.camera_count > 1) {
        return sight_at_stops(turntable, scanner, device, plan, attendant, stops, warnings, error);
    }
    ScannerSetup both = usual;
    both.axes = CODE_BOTH;
    both.exposure_count = 1;
    const bool done = scanner_change(scanner, &both, error) &&
                      sight_at_stops(turntable, scanner, device, plan, attendant, stops, warnings, error);
    return scanner_change(scanner, &usual, done ? error : &(Error){0}) && done;
}

static bool find_space(Turntable *turntable, Scanner *scanner, Device *device, TableSetup *setup,
                       Warnings *warnings, Error *error) {
    if (!turntable_load(turntable, LOAD_NOTHING, NULL, error) || !turntable_turn_to(turntable, 0.0, error)) {
        return false;
    }
    Reconstructor *reconstructor = reconstructor_create(device, scanner_capture(scanner), error);
    Cloud scan = {0};
    Glimpse empty = {0};
    const bool found =
        reconstructor &&
        scanner_scan(scanner, reconstructor, &(ScanSettings)SCAN_DEFAULTS, &scan, NULL, warnings, error) &&
        glimpse_take(&scan, &empty, error) && space_of_empty_table(&empty, setup->axis, &setup->space, error);
    glimpse_free(&empty);
    cloud_free(&scan);
    reconstructor_free(reconstructor);
    setup->axis.point = setup->space.centre;
    return found;
}

static void judge_angles(const AxisFit *fit, TableDrive *drive, Warnings *warnings) {
    if (fabs(fit->scale - 1.0) > MOST_SCALE_ERROR && drive->kind == DRIVE_GCODE) {
        const double before = drive->units_per_degree;
        drive->units_per_degree = number_round(before / fit->scale, 6);
        warnings_add(warnings,
                     "the table turns %.4f degrees for each one commanded, so its units per degree are "
                     "changed from %g to %g",
                     fit->scale, before, drive->units_per_degree);
    } else if (fabs(fit->scale - 1.0) > MOST_SCALE_ERROR) {
        warnings_add(warnings, "the table turned %.4f degrees for each one asked for", fit->scale);
    }
    if (fit->angle_error_degrees > MOST_ANGLE_ERROR_DEGREES) {
        warnings_add(warnings,
                     "the table misses its stops by up to %.2f degrees; look for play, slip or lost steps",
                     fit->angle_error_degrees);
    }
}

bool turntable_calibrate(Scanner *scanner, Device *device, const AxisPlan *plan, Attendant attendant,
                         TableSetup *setup, AxisFit *fit, Warnings *warnings, Error *error) {
    if (!scanner_is_calibrated(scanner)) {
        return FAIL(error, "the scanner has no calibration; calibrate it before the table");
    }
    TableSetup found = {.drive = setup->drive, .is_simulated = setup_is_simulated(scanner_setup(scanner))};
    Turntable *turntable =
        axis_plan_check(plan, error) ? turntable_open(&found, scanner, attendant, error) : NULL;
    AxisStop stops[MAX_AXIS_STOPS] = {0};
    bool done = turntable && sight_board(turntable, scanner, device, plan, attendant, stops, warnings, error);
    for (int stop = 0; found.drive.kind == DRIVE_HAND && !plan->has_dial && stop < MAX_AXIS_STOPS; stop++) {
        stops[stop].commanded_degrees = NAN;
    }
    done = done && axis_fit(&scanner_capture(scanner)->rig, &plan->board, stops, (int)plan->stops, fit,
                            warnings, error);
    if (done) {
        found.is_calibrated = true;
        found.axis = fit->axis;
        found.sigma_mm = fit->sigma_mm;
        found.sigma_degrees = fit->sigma_degrees;
        judge_angles(fit, &found.drive, warnings);
        done = find_space(turntable, scanner, device, &found, warnings, error);
    }
    for (int stop = 0; stop < MAX_AXIS_STOPS; stop++) {
        sighting_free(&stops[stop].sightings[0]);
        sighting_free(&stops[stop].sightings[1]);
    }
    turntable_close(turntable);
    *setup = done ? found : *setup;
    return done;
}
