#include "scanner/verification/html_report.h"

#include "base/file.h"
#include "scanner/verification/plots.h"

static const char *const ARTEFACT_TITLES[] = {
    [ARTEFACT_SPHERE] = "Sphere", [ARTEFACT_BAR] = "Ball bar", [ARTEFACT_FLAT] = "Flat"};

static void write_length(FILE *out, double mm, bool is_signed, Verdict verdict) {
    fprintf(out, verdict == VERDICT_NONE ? "<td>" : "<td class=\"%s\">", VERDICT_NAMES[verdict]);
    if (isnan(mm)) {
        fputs("&ndash;</td>", out);
    } else {
        fprintf(out, is_signed ? "%+.4f%s</td>" : "%.4f%s</td>", mm, verdict == VERDICT_FAIL ? " !" : "");
    }
}

static void write_heading(FILE *out, const Verification *verification, const ReportHeading *heading) {
    static const char *const VERDICTS[] = {
        [VERDICT_NONE] = "<b>Not judged.</b> No limits were given.",
        [VERDICT_PASS] = "<b>Pass.</b> Every error that has a limit is within it.",
        [VERDICT_FAIL] = "<b>Fail.</b> At least one error exceeds its limit.",
    };
    html_begin(out, heading, "Scanner verification", "After VDI/VDE 2634 part 2. ", "millimetres");
    const Verdict verdict = verification_verdict(verification);
    fprintf(out, "<div class=\"verdict %s\">%s</div>\n", VERDICT_NAMES[verdict], VERDICTS[verdict]);
    html_warnings(out, heading);
}

static void write_summary(FILE *out, const Verification *verification) {
    fputs("<table><tr><th>Characteristic</th><th>Largest error</th><th>Limit</th><th>Positions</th>"
          "<th>Result</th></tr>\n",
          out);
    for (int i = 0; i < CHARACTERISTIC_COUNT; i++) {
        const CharacteristicInfo *info = &CHARACTERISTICS[i];
        const Outcome outcome = verification_outcome(verification, i);
        fprintf(out, "<tr><td>%s</td>", info->title);
        write_length(out, outcome.worst_mm, info->is_signed, VERDICT_NONE);
        write_length(out, verification->settings.limits_mm[i], false, VERDICT_NONE);
        fprintf(out, "<td>%d", outcome.count);
        if (outcome.count < info->positions) {
            fprintf(out, " of the %d due", info->positions);
        }
        const char *unjudged = outcome.count > 0 ? "no limit" : "not measured";
        fprintf(out, "</td><td class=\"%s\">%s</td></tr>\n", VERDICT_NAMES[outcome.verdict],
                outcome.verdict == VERDICT_NONE ? unjudged : VERDICT_NAMES[outcome.verdict]);
    }
    fputs("</table>\n<div class=\"row\">", out);
    for (int i = 0; i < CHARACTERISTIC_COUNT; i++) {
        if (verification_outcome(verification, i).count > 0) {
            fprintf(out, "<section><h3>%s</h3>", CHARACTERISTICS[i].title);
            plot_errors(out, verification, i);
            fputs("</section>", out);
        }
    }
    fputs("</div>\n<p class=\"quiet\">Errors by position, as numbered below. Dashed lines are limits.</p>\n",
          out);
}

static void write_row(FILE *out, const char *name, double mm, bool is_signed, Verdict verdict) {
    if (!isnan(mm)) {
        fprintf(out, "<tr><td>%s</td>", name);
        write_length(out, mm, is_signed, verdict);
        fputs("</tr>\n", out);
    }
}

static void write_figures(FILE *out, const Measurement *measurement, int index, const double *limits_mm) {
    const FittedSurface *surface = &measurement->surfaces[index];
    fputs("<table>", out);
    for (int i = 0; i < CHARACTERISTIC_COUNT; i++) {
        const double error_mm = measurement->errors_mm[index][i];
        write_row(out, CHARACTERISTICS[i].title, error_mm, CHARACTERISTICS[i].is_signed,
                  verdict_of(error_mm, limits_mm[i]));
    }
    write_row(out, "Distance of the centres", index == 0 ? measurement->distance_mm : NAN, false,
              VERDICT_NONE);
    write_row(out, "Diameter", measurement->kind == ARTEFACT_FLAT ? NAN : 2.0 * surface->shape.radius, false,
              VERDICT_NONE);
    write_row(out, "RMS deviation", surface->rms_mm, false, VERDICT_NONE);
    const Vec3d center = surface->shape.center;
    fprintf(out,
            "<tr><td>Centre</td><td>%.1f, %.1f, %.1f</td></tr>\n<tr><td>Points</td><td>%u</td></tr>\n"
            "<tr><td>Dropped as outliers</td><td>%u (%.2f%%)</td></tr>\n"
            "<tr><td>Left out at %s</td><td>%u</td></tr></table>\n",
            center.x, center.y, center.z, surface->points, surface->dropped,
            100.0 * surface->dropped / surface->points,
            measurement->kind == ARTEFACT_FLAT ? "edges" : "mount or rim", surface->left_out);
}

static void write_positions(FILE *out, const Verification *verification) {
    fputs("<h2>Positions</h2>\n<p class=\"quiet\">Maps show the mean deviation in each cell, red above the "
          "fitted surface. Histograms show single points.</p>\n",
          out);
    for (int i = 0; i < verification->count; i++) {
        const Measurement *measurement = &verification->measurements[i];
        for (int end = 0; end < measurement->surface_count; end++) {
            const char *letter = measurement->surface_count == 1 ? "" : end ? "b" : "a";
            fprintf(out, "<section><h3>%d%s. %s", i + 1, letter, ARTEFACT_TITLES[measurement->kind]);
            html_element(out, " in ", measurement->scan, "</h3><div class=\"row\">");
            write_figures(out, measurement, end, verification->settings.limits_mm);
            plot_map(out, &measurement->surfaces[end]);
            plot_histogram(out, &measurement->surfaces[end]);
            fputs("</div></section>\n", out);
        }
    }
}

static void write_method(FILE *out, const VerificationSettings *settings) {
    fputs("<h2>Artefacts and method</h2>\n<table>", out);
    write_row(out, "Calibrated diameter", settings->diameter_mm, false, VERDICT_NONE);
    write_row(out, "Calibrated diameter of the bar's spheres", settings->bar_diameter_mm, false,
              VERDICT_NONE);
    write_row(out, "Calibrated length of the bar", settings->length_mm, false, VERDICT_NONE);
    fprintf(out,
            "</table>\n<p>Spheres and planes are fitted by least squares, and again without the farthest "
            "0.%d%% of their points. Form and flatness are the range of the remaining deviations. Size and "
            "spacing are measured minus calibrated. A bar's centres come from spheres of %s radius. ",
            DROPPED_PER_THOUSAND, settings->fixed_radius ? "the calibrated" : "free");
    if (settings->max_angle_deg < 180.0) {
        fprintf(out, "<b>Spheres were trimmed to %g degrees about the middle of their points.</b> ",
                settings->max_angle_deg);
    }
    fputs("Errors are compared with the limits as they are, with no allowance for the uncertainty of the "
          "test. How the positions cover the measuring volume was not checked.</p>\n",
          out);
}

bool html_report_write(const char *path, const Verification *verification, const ReportHeading *heading,
                       Error *error) {
    Output output;
    if (!output_open(&output, path, error)) {
        return false;
    }
    write_heading(output.stream, verification, heading);
    write_summary(output.stream, verification);
    write_positions(output.stream, verification);
    write_method(output.stream, &verification->settings);
    html_end(output.stream);
    return output_close(&output, true, error);
}
