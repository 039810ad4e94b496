#include "app/measuring/comparison_page.h"

#include "app/measuring/page_picture.h"
#include "app/viewer/offscreen.h"

#include <stdlib.h>

enum {
    PICTURE_WIDTH = 600,
    PICTURE_HEIGHT = 480,
    LARGE_WIDTH = 1200,
    LARGE_HEIGHT = 720,
    LEAST_TINGE = 60,
    PLOT_LEFT = 30,
    BIN_WIDTH = 22,
    PLOT_WIDTH = BIN_WIDTH * DEVIATION_BINS,
    BINS_HEIGHT = 170,
    LEGEND_HEIGHT = 14,
    LEGEND_STEP = 4,
};

static const double OBLIQUE_RADIANS = 0.35;

/* Pixels that are clearly red, yellow or blue. */
static size_t count_deviating(const Image *picture) {
    const uint8_t *pixels = picture->pixels;
    size_t count = 0;
    for (const uint8_t *rgb = pixels; rgb < pixels + image_bytes(picture); rgb += 3) {
        count += abs(rgb[0] - rgb[2]) > LEAST_TINGE;
    }
    return count;
}

static bool take_png(Viewer *viewer, ViewCamera camera, const char *beside, Bytes *png, size_t *deviating,
                     Error *error) {
    viewer_fit(viewer, &camera);
    const ViewerStyle style = {COLOR_BY_TEXTURE, 1.0f, 0};
    Image picture = {0};
    const bool taken = viewer_take_picture(viewer, &camera, &style, &picture, error) &&
                       picture_to_png(&picture, beside, png, error);
    *deviating = taken ? count_deviating(&picture) : 0;
    image_free(&picture);
    return taken;
}

/* The large, oblique one is of the side that shows the most. */
static bool take_views(Viewer *viewer, const char *beside, Bytes pngs[VIEW_COUNT], Error *error) {
    size_t deviating[VIEW_COUNT] = {0};
    StandardView worst = VIEW_FRONT;
    for (StandardView view = 0; view < VIEW_OBLIQUE; view++) {
        ViewCamera camera = view_camera(PICTURE_WIDTH, PICTURE_HEIGHT);
        view_turn_to(&camera, view);
        if (!take_png(viewer, camera, beside, &pngs[view], &deviating[view], error)) {
            return false;
        }
        worst = deviating[view] > deviating[worst] ? view : worst;
    }
    ViewCamera camera = view_camera(LARGE_WIDTH, LARGE_HEIGHT);
    view_turn_to(&camera, worst);
    view_go_round(&camera, OBLIQUE_RADIANS, OBLIQUE_RADIANS);
    return take_png(viewer, camera, beside, &pngs[VIEW_OBLIQUE], &deviating[VIEW_OBLIQUE], error);
}

static bool take_views_offscreen(const Cloud *cloud, const char *beside, Bytes pngs[VIEW_COUNT],
                                 Error *error) {
    Offscreen *offscreen = offscreen_open(error);
    Viewer *viewer = offscreen ? viewer_create(cloud->device, offscreen_function, error) : NULL;
    const ViewerItem item = {cloud, .world_from_cloud.rotation = mat3d_identity()};
    const bool taken =
        viewer && viewer_show(viewer, &item, 1, error) && take_views(viewer, beside, pngs, error);
    viewer_destroy(viewer);
    offscreen_close(offscreen);
    return taken;
}

static void write_verdict(FILE *out, const ComparisonPage *page) {
    const DeviationSummary *summary = &page->comparison->summary;
    const double share = share_within_tolerance(summary);
    if (isnan(share)) {
        fprintf(out,
                "<div class=\"verdict none\"><b>95%% of the points are within &plusmn;%.3g.</b> No tolerance "
                "was given.</div>\n",
                summary->absolute_95);
        return;
    }
    const bool is_judged = !isnan(page->least_share);
    const bool passes = share >= page->least_share;
    /* Rounded down, so that 100% means all. */
    fprintf(out, "<div class=\"verdict %s\"><b>%s%.2f%% of the points are within &plusmn;%g.</b>",
            !is_judged ? "none"
            : passes   ? "pass"
                       : "fail",
            !is_judged ? ""
            : passes   ? "Pass. "
                       : "Fail. ",
            floor(1e4 * share) / 100.0, summary->scale.tolerance);
    if (is_judged) {
        fprintf(out, " At least %g%% must be.", 100.0 * page->least_share);
    }
    fputs("</div>\n", out);
}

static void draw_box(FILE *out, int x, int y, int width, int height, Color color) {
    fprintf(out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#%02x%02x%02x\"/>", x, y, width,
            height, color.red, color.green, color.blue);
}

static void draw_legend(FILE *out, DeviationScale scale, int top) {
    for (int x = 0; x < PLOT_WIDTH; x += LEGEND_STEP) {
        const double deviation = scale.range * ((2.0 * x + LEGEND_STEP) / PLOT_WIDTH - 1.0);
        draw_box(out, PLOT_LEFT + x, top, LEGEND_STEP + 1, LEGEND_HEIGHT,
                 deviation_color(scale, (float)deviation));
    }
    for (int tick = 0; tick <= 10; tick++) {
        svg_number(out, PLOT_LEFT + tick * PLOT_WIDTH / 10, top + LEGEND_HEIGHT + 16, "middle",
                   scale.range * (tick - 5) / 5, "");
    }
}

static void draw_histogram(FILE *out, const DeviationSummary *summary) {
    uint32_t most = 1;
    for (int i = 0; i < DEVIATION_BINS; i++) {
        most = MAX(most, summary->histogram[i]);
    }
    svg_begin(out, PLOT_WIDTH + 2 * PLOT_LEFT, BINS_HEIGHT + 60, "Histogram of deviations");
    const int bottom = BINS_HEIGHT + 18;
    for (int i = 0; i < DEVIATION_BINS; i++) {
        const int height = (int)ceil((double)summary->histogram[i] * BINS_HEIGHT / most);
        draw_box(out, PLOT_LEFT + i * BIN_WIDTH, bottom - height, BIN_WIDTH - 2, height,
                 deviation_color(summary->scale, (float)deviation_bin_middle(summary, i)));
    }
    fprintf(out, "<path class=\"grid\" d=\"M%d %dh%d\"/>", PLOT_LEFT, bottom - BINS_HEIGHT, PLOT_WIDTH);
    svg_number(out, PLOT_LEFT, bottom - BINS_HEIGHT - 4, "start", 100.0 * most / summary->compared,
               "% of the points");
    for (int side = -1; summary->scale.tolerance > 0.0f && side <= 1; side += 2) {
        const double share = 0.5 + 0.5 * side * summary->scale.tolerance / summary->scale.range;
        fprintf(out, "<path class=\"limit\" d=\"M%d %dv-%d\"/>", PLOT_LEFT + (int)lround(share * PLOT_WIDTH),
                bottom, BINS_HEIGHT);
    }
    draw_legend(out, summary->scale, bottom + 4);
    fputs("</svg>\n<p class=\"quiet\">The outermost bars also hold all that is beyond them.</p>\n", out);
}

static void write_pictures(FILE *out, const Bytes pngs[VIEW_COUNT], DeviationScale scale) {
    fputs("<h2>Colour map</h2>\n", out);
    html_picture(out, pngs[VIEW_OBLIQUE].data, pngs[VIEW_OBLIQUE].size, "The colour map, seen obliquely");
    svg_begin(out, PLOT_WIDTH + 2 * PLOT_LEFT, LEGEND_HEIGHT + 26, "Legend");
    draw_legend(out, scale, 4);
    fputs("</svg>\n<p class=\"quiet\">Red is outside the reference, where there is too much material, and "
          "blue is "
          "inside. Grey was not compared, and violet is filled surface.</p>\n<div class=\"views\">",
          out);
    for (StandardView view = 0; view < VIEW_OBLIQUE; view++) {
        fputs("<figure>", out);
        html_picture(out, pngs[view].data, pngs[view].size, VIEW_NAMES[view]);
        fprintf(out, "<figcaption class=\"quiet\">From the %s</figcaption></figure>\n", VIEW_NAMES[view]);
    }
    fputs("</div>\n", out);
}

static void write_figures(FILE *out, const Comparison *comparison) {
    const DeviationSummary *s = &comparison->summary;
    const int decimals = (int)CLAMP(3.0 - floor(log10((double)s->scale.range)), 0.0, 9.0);
    fprintf(out,
            "<table><tr><th>Mean</th><th>Standard deviation</th><th>RMS</th><th>Lowest</th><th>Highest</th>"
            "<th>95%% within</th><th>99%% "
            "within</th></tr>\n<tr><td>%+.*f</td><td>%.*f</td><td>%.*f</td><td>%+.*f</td>"
            "<td>%+.*f</td><td>&plusmn;%.*f</td><td>&plusmn;%.*f</td></tr></table>\n",
            decimals, s->mean, decimals, s->standard_deviation, decimals, s->rms, decimals, s->min, decimals,
            s->max, decimals, s->absolute_95, decimals, s->absolute_99);
}

static void write_method(FILE *out, const ComparisonPage *page) {
    const Comparison *comparison = page->comparison;
    const ComparisonSettings *settings = &comparison->settings;
    const DeviationSummary *summary = &comparison->summary;
    fprintf(out, "<h2>Points and method</h2>\n<table><tr><td>Compared</td><td>%u</td></tr>\n",
            summary->compared);
    if (summary->scale.tolerance > 0.0f) {
        fprintf(out,
                "<tr><td>Above the tolerance</td><td>%u</td></tr>\n<tr><td>Below it</td><td>%u</td></tr>\n",
                summary->above, summary->below);
    }
    fputs("<tr><td>Left out as filled", out);
    if (isfinite(settings->max_distance)) {
        fprintf(out, ", or as farther than %g", settings->max_distance);
    }
    fprintf(
        out,
        "</td><td>%u</td></tr></table>\n<p>Each point's deviation is its signed distance from the nearest "
        "place on the reference. %s",
        comparison->points - summary->compared,
        settings->fits_first ? "The scan was first moved to its best fit."
                             : "The scan was compared where it lay.");
    if (settings->reference_unit && settings->reference_unit != settings->scan_unit) {
        fprintf(out, " The reference was converted from %s.", unit_in_words(settings->reference_unit));
    }
    fputs(" Surface that was not scanned is not judged, and no allowance is made for the scan's "
          "uncertainty.</p>\n",
          out);
}

bool comparison_page_write(const char *path, const ComparisonPage *page, Warnings *warnings, Error *error) {
    Output output;
    if (!output_open(&output, path, error)) {
        return false;
    }
    Bytes pngs[VIEW_COUNT] = {{0}};
    Error refusal;
    const bool has_pictures = page->viewer ? take_views(page->viewer, path, pngs, &refusal)
                                           : take_views_offscreen(page->colored, path, pngs, &refusal);
    if (!has_pictures) {
        warnings_add(warnings, "the report has no pictures: %s", refusal.message);
    }
    FILE *out = output.stream;
    const Comparison *comparison = page->comparison;
    const ReportHeading heading = {page->title, page->note, "Nonius " NONIUS_VERSION, time(NULL), warnings};
    html_begin(out, &heading, "Comparison with a reference", "",
               unit_in_words(comparison->settings.scan_unit));
    html_element(out, "<p>Scan: <b>", page->scan_name, "</b><br>");
    html_element(out, "Reference: <b>", page->reference_name, "</b></p>\n");
    write_verdict(out, page);
    html_warnings(out, &heading);
    write_figures(out, comparison);
    if (has_pictures) {
        write_pictures(out, pngs, comparison->summary.scale);
    }
    fputs("<h2>Histogram</h2>\n", out);
    draw_histogram(out, &comparison->summary);
    write_method(out, page);
    if (page->write_more) {
        page->write_more(out, page->context);
    }
    html_end(out);
    for (int i = 0; i < VIEW_COUNT; i++) {
        free(pngs[i].data);
    }
    return output_close(&output, page->viewer || device_check(page->colored->device, error), error);
}
