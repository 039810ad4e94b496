#include "app/job.h"
#include "app/measuring/comparison_page.h"
#include "base/platform.h"
#include "pointcloud/align/poses_file.h"

typedef struct {
    ComparisonSettings comparison;
    const char *reference;
    const char *report;
    double least_percent;
    const char *title;
    const char *note;
} Settings;

static const Settings defaults = {.comparison = COMPARISON_DEFAULTS, .least_percent = NAN};
static const char *const FORMATS[] = {".html", NULL};

/* On one core. */
static const double MS_PER_REFERENCE_ELEMENT = 4e-4;
static const double BEST_FIT_MS = 1500.0;

static const Parameter parameters[] = {
    {"tolerance", FIELD(Settings, comparison.tolerance), POSITIVE, .unit = "T",
     .help = "Deviations up to this, on either side, are green, and their share is given."},
    {"best-fit", FIELD(Settings, comparison.fits_first), .help = "First move the scan onto the reference."},
    {"max-distance", FIELD(Settings, comparison.max_distance), POSITIVE, .unit = "D",
     .help = "Leave out points that are farther from the reference, such as the table's."},
    {"range", FIELD(Settings, comparison.range), POSITIVE, .unit = "R",
     .help = "Where the colours and the histogram end. Without it they span 99% of the points."},
    {"reference-unit", FIELD(Settings, comparison.reference_unit), .choices = UNIT_CHOICES,
     .help = "The reference is converted from this to the scan's unit."},
    {"scan-unit", FIELD(Settings, comparison.scan_unit), .choices = UNIT_CHOICES,
     .help = "The unit of the scan and of all results. If only the reference's is given, mm."},
    {"reference", FIELD(Settings, reference), .unit = "FILE",
     .help = "In place of the second input: for use after \"then\"."},
    {"min-share", FIELD(Settings, least_percent), .max = 100, .unit = "PERCENT",
     .help = "With less within the tolerance, the part fails and the exit status is 3."},
    {"report", FIELD(Settings, report), .unit = "OUT.html",
     .help = "Write the report as well as the output cloud."},
    {"title", FIELD(Settings, title), .unit = "TEXT", .help = "The report's title."},
    {"note", FIELD(Settings, note), .unit = "TEXT",
     .help = "Shown below it: the part's number, the operator."},
    {0},
};

static bool check(const void *untyped, Error *error) {
    const Settings *settings = untyped;
    if (!isnan(settings->least_percent) && isnan(settings->comparison.tolerance)) {
        return FAIL_USAGE(error, "--min-share needs a --tolerance");
    }
    if (settings->report && !path_has_extension(settings->report, ".html")) {
        return FAIL_USAGE(error, "the report is an .html file, not %s", settings->report);
    }
    return comparison_check(&settings->comparison, error);
}

/* The inputs of a chain are its first step's. */
static int own_input_count(const Job *job) {
    return job->cloud.device ? 0 : job->request->input_count;
}

static bool load(Job *job, const Settings *settings, ComparisonPage *page, Cloud *reference, Error *error) {
    const Request *request = job->request;
    const bool has_scan = job->cloud.device != NULL;
    if (own_input_count(job) + has_scan + (settings->reference != NULL) != 2) {
        return FAIL_USAGE(error, "%s",
                          has_scan ? "compare needs a --reference here"
                                   : "compare takes a scan and one reference");
    }
    const char *reference_path = settings->reference ? settings->reference : request->inputs[1];
    page->scan_name = request->input_count > 0 ? path_name(request->inputs[0]) : "the scan";
    page->reference_name = path_name(reference_path);
    if ((!has_scan && !job_read_cloud(job, request->inputs[0], &job->cloud, error)) ||
        !job_read_cloud(job, reference_path, reference, error)) {
        return false;
    }
    const double own_ms = MS_PER_REFERENCE_ELEMENT * MAX(reference->count, reference->triangle_count) +
                          (settings->comparison.fits_first ? BEST_FIT_MS : 0.0);
    return job_choose_device(job, own_ms, job->cloud.count, error) &&
           cloud_move(&job->cloud, job->device, error) && cloud_move(reference, job->device, error);
}

static cJSON *json_histogram(const DeviationSummary *summary) {
    cJSON *histogram = cJSON_CreateObject();
    cJSON_AddNumberToObject(histogram, "low", -summary->scale.range);
    cJSON_AddNumberToObject(histogram, "high", summary->scale.range);
    cJSON *counts = cJSON_AddArrayToObject(histogram, "counts");
    for (int i = 0; i < DEVIATION_BINS; i++) {
        cJSON_AddItemToArray(counts, cJSON_CreateNumber(summary->histogram[i]));
    }
    return histogram;
}

static void report_fields(Report *report, const Comparison *comparison) {
    const DeviationSummary *summary = &comparison->summary;
    const bool has_tolerance = summary->scale.tolerance > 0.0f;
    report_number(report, "points", comparison->points);
    report_number(report, "compared", summary->compared);
    report_number(report, "mean", summary->mean);
    report_number(report, "rms", summary->rms);
    report_number(report, "standard_deviation", summary->standard_deviation);
    report_number(report, "mean_absolute", summary->mean_absolute);
    report_number(report, "min", summary->min);
    report_number(report, "median", summary->median);
    report_number(report, "max", summary->max);
    report_number(report, "absolute_95", summary->absolute_95);
    report_number(report, "absolute_99", summary->absolute_99);
    report_number(report, "tolerance", comparison->settings.tolerance);
    report_number(report, "share_within", share_within_tolerance(summary));
    report_number(report, "below", has_tolerance ? (double)summary->below : NAN);
    report_number(report, "above", has_tolerance ? (double)summary->above : NAN);
    report_set(report, "histogram", json_histogram(summary));
    double transform[16];
    pose_to_numbers(comparison->reference_from_scan, transform);
    report_set(report, "transform", cJSON_CreateDoubleArray(transform, 16));
    report_number(report, "reference_scale", comparison->reference_scale);
    report_set(report, "suspected_unit",
               comparison->suspected_unit ? cJSON_CreateString(UNIT_CHOICES[comparison->suspected_unit])
                                          : cJSON_CreateNull());
}

static void report_histogram(Report *report, const DeviationSummary *summary) {
    enum {
        BINS_PER_ROW = 4,
        LONGEST_BAR = 40
    };
    static const char BAR[LONGEST_BAR + 1] = "########################################";
    for (int first = 0; first < DEVIATION_BINS; first += BINS_PER_ROW) {
        double share = 0.0;
        for (int i = first; i < first + BINS_PER_ROW; i++) {
            share += (double)summary->histogram[i] / summary->compared;
        }
        const double middle = 0.5 * (deviation_bin_middle(summary, first) +
                                     deviation_bin_middle(summary, first + BINS_PER_ROW - 1));
        report_line(report, "%+11.3g %5.1f%% %.*s", middle, 100.0 * share, (int)lround(share * LONGEST_BAR),
                    BAR);
    }
}

static void report_outcome(Report *report, const ComparisonPage *page) {
    const DeviationSummary *summary = &page->comparison->summary;
    const double share = share_within_tolerance(summary);
    report_fields(report, page->comparison);
    report_line(report, "Deviation   %.4g RMS; mean %+.4g; from %+.4g to %+.4g", summary->rms, summary->mean,
                summary->min, summary->max);
    report_line(report, "Points      %u compared, of %u; 95%% are within %.4g", summary->compared,
                page->comparison->points, summary->absolute_95);
    if (!isnan(share)) {
        report_line(report, "Tolerance   %.2f%% are within %g; %u above, %u below",
                    floor(1e4 * share) / 100.0, summary->scale.tolerance, summary->above, summary->below);
    }
    report_histogram(report, summary);
    const bool is_judged = !isnan(page->least_share);
    report->is_outside_limits |= share < page->least_share;
    report_set(report, "passed",
               is_judged ? cJSON_CreateBool(share >= page->least_share) : cJSON_CreateNull());
    if (is_judged) {
        report_line(report, "%s", share >= page->least_share ? "Pass" : "Fail");
    }
}

static bool write_page(Job *job, const char *path, const ComparisonPage *page, Error *error) {
    if (!comparison_page_write(path, page, &job->report->warnings, error)) {
        return false;
    }
    report_line(job->report, "Wrote %s", path);
    return true;
}

extern const Operation compare_operation;

static bool run(Job *job, const void *untyped, Error *error) {
    const Settings *settings = untyped;
    Cloud reference = {0};
    Comparison comparison;
    ComparisonPage page = {&comparison, &job->cloud, .least_share = settings->least_percent / 100.0,
                           .title = settings->title, .note = settings->note};
    bool done = load(job, settings, &page, &reference, error);
    if (done) {
        device_stage(job->device, "compare");
        done = compare_with_reference(&job->cloud, &reference, &settings->comparison, &comparison,
                                      &job->report->warnings, error);
    }
    cloud_free(&reference);
    if (!done) {
        return false;
    }
    report_outcome(job->report, &page);
    const bool is_output = request_wants_own_format(job->request, &compare_operation);
    device_stage(job->device, settings->report || is_output ? "report" : NULL);
    return (!settings->report || write_page(job, settings->report, &page, error)) &&
           (!is_output || write_page(job, job->request->output, &page, error));
}

const Operation compare_operation = {
    .name = "compare",
    .topic = TOPIC_PARTS,
    .summary = "Map a scan's deviation from a reference mesh or cloud.",
    .details =
        "Each point gets its signed distance from the reference, positive outside, in a \"deviation\" "
        "column, "
        "and a colour for it. Filled surface is left out. An output that ends in .html is a report, with "
        "pictures and a histogram.\n\n"
        "JSON: points; compared; mean, rms, standard_deviation, mean_absolute, min, median and max; "
        "absolute_95 and absolute_99, which so many percent are within; tolerance, share_within, below, "
        "above and passed; histogram, with low, high and counts; transform, 16 numbers that took the scan "
        "to the reference; reference_scale; suspected_unit, if the reference seems to be in another.",
    .example = "compare part.ply design.stl --best-fit --tolerance 0.1 -o map.ply --report part.html",
    .input = INPUT_CLOUDS,
    .input_name = "SCAN REFERENCE",
    .output = OUTPUT_CLOUD_OPTIONAL,
    .own_formats = FORMATS,
    .parameters = parameters,
    DEFAULTS(defaults),
    .cpu_ns_per_point = 500,
    .check = check,
    .run = run,
};
