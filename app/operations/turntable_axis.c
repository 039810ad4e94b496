#include "app/turntable/table_job.h"

typedef struct {
    const char *board;
    AxisPlan plan;
    TableOptions table;
} Settings;

static const Settings defaults = {.plan = AXIS_PLAN_DEFAULTS, .table = TABLE_OPTION_DEFAULTS};

static const Parameter parameters[] = {
    {"board", FIELD(Settings, board), .unit = "KIND:COLSxROWS:MM", .required = true,
     .help = "The board that stands on the table, as for calibrate."},
    {"stops", FIELD(Settings, plan.stops), .unit = "N", .min = MIN_AXIS_STOPS, .max = MAX_AXIS_STOPS,
     .help = "At which the board is looked at."},
    {"arc", FIELD(Settings, plan.arc_degrees), .unit = "DEGREES",
     .help = "From the first stop to the last. Wider is better, as long as both lenses see the board."},
    {"dial", FIELD(Settings, plan.has_dial),
     .help = "The table is turned by hand to the very angles asked for, so check them."},
    TABLE_PARAMETERS(Settings),
    {0},
};

static bool check(const void *given, Error *error) {
    const Settings *settings = given;
    return (!settings->board || board_parse(settings->board, &(Board){0}, error)) &&
           axis_plan_check(&settings->plan, error) && table_options_check(&settings->table, error);
}

/* Found out first, since the calibration takes the operator's time. */
static bool check_writable(const char *path, Error *error) {
    Output output;
    return output_open(&output, path, error) && !output_close(&output, false, error);
}

static bool run(Job *job, const void *given, Error *error) {
    const Settings *settings = given;
    const char *output = job->request->output;
    AxisPlan plan = settings->plan;
    TableSetup table;
    AxisFit fit;
    Scanner *scanner = board_parse(settings->board, &plan.board, error) && check_writable(output, error)
                           ? job_open_with_table(job, &settings->table, &table, error)
                           : NULL;
    const double start_ms = platform_clock_ms();
    const bool done = scanner && turntable_calibrate(scanner, job->device, &plan, CONSOLE_ATTENDANT, &table,
                                                     &fit, &job->report->warnings, error);
    scanner_close(scanner);
    if (!done || !table_setup_write(output, &table, error)) {
        return false;
    }
    timeline_add_since(&job->report->timeline, "calibrate", start_ms);
    report_axis(job->report, &table, &fit, (int)plan.stops);
    report_line(job->report, "Wrote %s", output);
    return true;
}

const Operation turntable_axis_operation = {
    .name = "turntable-axis",
    .topic = TOPIC_SCANNING,
    .summary = "Calibrate a turntable's axis from a board that stands on it.",
    .details =
        "SETUP is a calibrated scanner's set-up file, or the word simulator. Stand the board on the table, "
        "facing "
        "the scanner. It is turned from half the arc one way to half the other. Then take it off: a scan of "
        "the "
        "empty table finds its surface and the background. The file keeps the drive's options too.\n\n"
        "JSON: simulated; drive; point_mm, up and clockwise; sigma_mm and sigma_degrees; rms_mm; stops_used; "
        "arc_degrees; measured_degrees for each stop; scale, the measured degrees for each commanded one; "
        "angle_error_degrees; radius_mm, where the background begins. What is not known is null.",
    .example = "turntable-axis scanner.yaml --board chess:9x6:15 --port COM4 -o table.yaml",
    .input = INPUT_PATH,
    .input_name = "SETUP",
    .output = OUTPUT_OWN,
    .output_name = "TABLE.yaml",
    .own_formats = (const char *const[]){".yaml", ".yml", NULL},
    .parameters = parameters,
    DEFAULTS(defaults),
    .check = check,
    .run = run,
};
