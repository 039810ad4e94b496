#include "app/turntable/table_job.h"

#include "base/words.h"

static bool copy_text(const char *flag, const char *given, char text[TABLE_TEXT_CAPACITY], Error *error) {
    return !given || snprintf(text, TABLE_TEXT_CAPACITY, "%s", given) < TABLE_TEXT_CAPACITY ||
           FAIL(error, "--%s takes at most %d bytes", flag, TABLE_TEXT_CAPACITY - 1);
}

static bool choose_motor(const char *letter, uint32_t *motor, Error *error) {
    for (*motor = 0; MOTOR_NAMES[*motor]; (*motor)++) {
        if (word_is(letter, MOTOR_NAMES[*motor])) {
            return true;
        }
    }
    return FAIL(error, "--motor takes X, Y, Z, A, B, C or E, not \"%s\"", letter);
}

static double given_or(double given, double otherwise) {
    return isnan(given) ? otherwise : given;
}

static bool apply_options(const TableOptions *options, TableDrive *drive, Error *error) {
    drive->kind = options->port ? DRIVE_GCODE : options->by_hand ? DRIVE_HAND : drive->kind;
    drive->baud = options->baud ? options->baud : drive->baud;
    drive->units_per_degree = given_or(options->units_per_degree, drive->units_per_degree);
    drive->degrees_per_second = given_or(options->speed, drive->degrees_per_second);
    drive->settle_s = given_or(options->settle, drive->settle_s);
    drive->timeout_s = given_or(options->timeout, drive->timeout_s);
    const bool applied = (!options->port || !options->by_hand ||
                          FAIL(error, "--by-hand cannot go with --port; give one of them")) &&
                         copy_text("port", options->port, drive->port, error) &&
                         copy_text("start", options->start, drive->start, error) &&
                         (!options->motor || choose_motor(options->motor, &drive->motor, error)) &&
                         table_drive_check(drive, error);
    if (!applied) {
        error->kind = ERROR_USAGE;
    }
    return applied;
}

bool table_options_check(const TableOptions *options, Error *error) {
    TableSetup table = table_setup_defaults();
    return apply_options(options, &table.drive, error);
}

Scanner *job_open_with_table(Job *job, const TableOptions *options, TableSetup *table, Error *error) {
    ScannerSetup setup;
    if (!job_read_setup(job, &setup, error)) {
        return NULL;
    }
    if (!setup.calibration.text[0] && !setup_is_simulated(&setup)) {
        (void)FAIL(error, "%s names no calibration; calibrate the scanner first", job->request->inputs[0]);
        return NULL;
    }
    *table = table_setup_defaults();
    table->drive.kind = setup_is_simulated(&setup) ? DRIVE_SIMULATED : DRIVE_HAND;
    if (options->file && !table_setup_read(options->file, table, error)) {
        return NULL;
    }
    const TableDrive stored = table->drive;
    /* A dozen scans and their alignment are worth starting any GPU for. */
    const double cpu_ms = 60e3;
    Scanner *scanner =
        apply_options(options, &table->drive, error) && job_choose_device(job, cpu_ms, 0.0, error)
            ? job_open_scanner(job, &setup, error)
            : NULL;
    table_follow_drive(table, &stored);
    report_set(job->report, "drive", cJSON_CreateString(DRIVE_NAMES[table->drive.kind]));
    if (table->drive.kind == DRIVE_SIMULATED) {
        report_line(job->report, "The table is simulated");
    }
    return scanner;
}

static bool ask_on_console(void *context, const char *request, Error *error) {
    (void)context;
    fprintf(stderr, "%s, then press Enter: ", request);
    fflush(stderr);
    for (int typed = 0; typed != '\n';) {
        typed = getchar();
        if (typed == EOF) {
            fputs("\n", stderr);
            return FAIL(error, "the input ended while waiting for Enter after \"%s\"; run this in a terminal",
                        request);
        }
    }
    return true;
}

static void show_stop(void *context, int stop, int count) {
    (void)context;
    fprintf(stderr, "Stop %d of %d\n", stop + 1, count);
}

const Attendant CONSOLE_ATTENDANT = {.ask = ask_on_console, .on_stop = show_stop};

void report_axis(Report *report, const TableSetup *table, const AxisFit *fit, int stops) {
    const TableSpace *space = &table->space;
    report_set(report, "point_mm", json_vector(space->centre));
    report_set(report, "up", json_vector(space->up));
    report_set(report, "clockwise", cJSON_CreateBool(table_turns_clockwise(table)));
    report_number(report, "sigma_mm", fit->sigma_mm);
    report_number(report, "sigma_degrees", fit->sigma_degrees);
    report_number(report, "rms_mm", fit->rms_mm);
    report_number(report, "stops_used", fit->stops_used);
    report_number(report, "arc_degrees", fit->arc_degrees);
    report_set(report, "measured_degrees", cJSON_CreateDoubleArray(fit->measured_degrees, stops));
    report_number(report, "scale", fit->scale);
    report_number(report, "angle_error_degrees", fit->angle_error_degrees);
    report_number(report, "radius_mm", space->radius_mm);

    report_line(report, "%d stops over %.1f degrees, %s seen from above, fit to %.3f mm RMS", fit->stops_used,
                fit->arc_degrees, table_turns_clockwise(table) ? "clockwise" : "anticlockwise", fit->rms_mm);
    report_line(report, "The axis is known to %.2g mm and %.2g degrees", fit->sigma_mm, fit->sigma_degrees);
    if (!isnan(fit->scale)) {
        report_line(report,
                    "The table turns %.4f degrees for each one commanded, and stops within %.2f degrees",
                    fit->scale, fit->angle_error_degrees);
    }
    if (!isfinite(space->floor_mm)) {
        report_line(report, "The table's surface is not seen");
    }
    if (isfinite(space->radius_mm)) {
        report_line(report, "What is more than %.0f mm from the axis is background", space->radius_mm);
    }
}

void report_placement(Report *report, const TableFit *placement, int views) {
    report_number(report, "views", views);
    report_number(report, "pairs", placement->pairs);
    report_number(report, "rms_mm", placement->rms_mm);
    report_number(report, "correction_degrees", placement->correction_degrees);
    if (placement->pairs > 0) {
        report_line(report, "%d views overlap in %d pairs, to %.3f mm RMS", views, placement->pairs,
                    placement->rms_mm);
    }
    if (!isnan(placement->correction_degrees)) {
        report_line(report, "Refining turned no view by more than %.2f degrees",
                    placement->correction_degrees);
    }
}
