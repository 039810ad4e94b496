#include "app/studio/measurements_page.h"

#include "app/measuring/comparison_page.h"
#include "app/measuring/measure_report.h"
#include "app/measuring/page_picture.h"
#include "base/number.h"

#include <stdlib.h>

enum {
    PICTURE_WIDTH = 1200,
    PICTURE_HEIGHT = 720,
    MARKER_RADIUS = 15,
    DRAWING_SIDE = 4000, /* Its coordinates are whole numbers. */
    DRAWING_MARGIN = 20,
};

typedef struct {
    const StudioState *state;
    const StudioScan *scan;
    int decimals; /* Of lengths. */
    ViewCamera camera;
    Bytes png;
} Page;

static bool bears_features(const Measurements *kept, uint32_t scan) {
    for (int i = 0; i < kept->feature_count; i++) {
        if (kept->features[i].scan == scan) {
            return true;
        }
    }
    return false;
}

static ViewerItem item_of(const StudioScan *scan) {
    return (ViewerItem){scan->cloud, scan->version, scan->world_from_cloud, .tint = scan->tint};
}

/* Of the scans that have features, be they hidden; without any, of the measured one. */
static bool take_picture(Page *page, Viewer *viewer, const char *path, Error *error) {
    const StudioState *state = page->state;
    ViewerItem items[MAX_PART_FEATURES] = {item_of(page->scan)};
    int count = 0;
    for (int i = 0; i < state->scan_count; i++) {
        if (state->scans[i].cloud && bears_features(state->measurements, state->scans[i].id)) {
            items[count++] = item_of(&state->scans[i]);
        }
    }
    if (!viewer_show(viewer, items, MAX(count, 1), error)) {
        return false;
    }
    page->camera.width = PICTURE_WIDTH;
    page->camera.height = PICTURE_HEIGHT;
    viewer_fit(viewer, &page->camera);
    Image picture = {0};
    const bool taken =
        viewer_take_picture(viewer, &page->camera, &(ViewerStyle){COLOR_BY_TINT, 1.0f, 0}, &picture, error) &&
        picture_to_png(&picture, path, &page->png, error);
    image_free(&picture);
    return taken;
}

static bool faces_away(const ViewCamera *camera, const PartFeature *feature) {
    const Vec3d to_eye = vec3d_sub(pose_inverse(camera->view_from_world).translation, feature->center);
    return feature->kind == FEATURE_PLANE && vec3d_dot(feature->axis, to_eye) < 0.0;
}

static void write_picture(FILE *out, const Page *page) {
    const Measurements *kept = page->state->measurements;
    fputs("<figure style=\"position:relative;margin-top:16px\">", out);
    html_picture(out, page->png.data, page->png.size, "The part");
    fprintf(out, "<svg viewBox=\"0 0 %d %d\" style=\"position:absolute;left:0;top:0\">", PICTURE_WIDTH,
            PICTURE_HEIGHT);
    for (int i = 0; i < kept->feature_count; i++) {
        Vec2 at;
        if (view_project(&page->camera, kept->features[i].feature.center, &at)) {
            fprintf(out,
                    "<circle cx=\"%.0f\" cy=\"%.0f\" r=\"%d\" color=\"%s\" stroke=\"#1c2330\"/>"
                    "<text x=\"%.0f\" y=\"%.0f\" dy=\"6\" text-anchor=\"middle\" "
                    "style=\"font-size:17px;fill:#1c2330\">%u</text>",
                    at.x, at.y, MARKER_RADIUS,
                    faces_away(&page->camera, &kept->features[i].feature) ? "#b8bec9" : "#ffd24d", at.x, at.y,
                    kept->features[i].number);
        }
    }
    fputs("</svg></figure>\n", out);
    if (kept->feature_count > 0) {
        fputs("<p class=\"quiet\">Each number lies at its feature's centre, even behind the surface. Grey "
              "ones are planes that face away.</p>\n",
              out);
    }
}

/* Empty for NaN, and with no minus before zero. */
static void write_cell(FILE *out, double value, int decimals) {
    if (isnan(value)) {
        fputs("<td></td>", out);
    } else {
        fprintf(out, "<td>%.*f</td>", decimals, number_round(value, decimals) + 0.0);
    }
}

static void write_size(FILE *out, const MeasuredScan *measured) {
    const Vec3d extent = vec3d_sub(measured->high, measured->low);
    const MeshSize *size = &measured->size;
    fprintf(
        out,
        "<h2>Size</h2>\n<table><tr><td>Along x, y and z</td><td>%.5g &times; %.5g &times; %.5g</td></tr>\n",
        extent.x, extent.y, extent.z);
    if (size->area > 0.0) {
        char cause[LABEL_CAPACITY];
        mesh_size_explain(size, cause, sizeof cause);
        fprintf(out, "<tr><td>Area</td><td>%.7g</td></tr>\n<tr><td>Volume</td>", size->area);
        if (size->is_closed) {
            fprintf(out, "<td>%.7g</td></tr>\n", size->volume);
        } else {
            html_element(out, "<td>None, as ", cause, "</td></tr>\n");
        }
        fprintf(out, "<tr><td>Filled, not measured</td><td>%.3g%% of the area</td></tr>\n",
                100.0 * size->filled_area / size->area);
    }
    fputs("</table>\n", out);
}

static void write_feature(FILE *out, const Page *page, const KeptFeature *kept) {
    const PartFeature *feature = &kept->feature;
    const StudioScan *scan = state_find_scan(page->state, kept->scan);
    const bool is_fitted = feature->kind != FEATURE_POINT;
    fprintf(out, "<tr><td>%s %u", feature_title(feature), kept->number);
    if (scan && scan != page->scan) {
        html_element(out, " <span class=\"quiet\">on ", scan->name, "</span>");
    }
    fputs(kept->is_stale ? " <span class=\"fail\">from before an edit</span></td>" : "</td>", out);
    write_cell(out, feature->radius > 0.0 ? 2.0 * feature->radius : NAN, page->decimals);
    write_cell(out, is_fitted ? feature->form : NAN, page->decimals);
    write_cell(out, is_fitted ? feature->rms : NAN, page->decimals);
    write_cell(out, is_fitted ? (double)feature->points : NAN, 0);
    write_cell(out, feature->center.x, page->decimals);
    write_cell(out, feature->center.y, page->decimals);
    write_cell(out, feature->center.z, page->decimals);
    fputs("</tr>\n", out);
}

static void write_features(FILE *out, const Page *page) {
    const Measurements *kept = page->state->measurements;
    fputs("<h2>Features</h2>\n<table><tr><th>Feature</th><th>Diameter</th><th>Form</th><th>RMS</th>"
          "<th>Points</th><th>Centre, x</th><th>y</th><th>z</th></tr>\n",
          out);
    for (int i = 0; i < kept->feature_count; i++) {
        write_feature(out, page, &kept->features[i]);
    }
    fputs("</table>\n<p class=\"quiet\">Least-squares fits, without filled surface. Form is flatness, "
          "sphericity or cylindricity, and includes the noise.</p>\n",
          out);
}

static void write_pairs(FILE *out, const Page *page) {
    const Measurements *kept = page->state->measurements;
    fputs("<h2>Distances and angles</h2>\n<table><tr><th>Between</th><th>Distance</th><th>Angle, "
          "degrees</th></tr>\n",
          out);
    for (int i = 0; i < kept->pair_count; i++) {
        const KeptFeature *first = measurements_feature(kept, kept->pairs[i].first);
        const KeptFeature *second = measurements_feature(kept, kept->pairs[i].second);
        const Relation relation = features_relate(&first->feature, &second->feature);
        fprintf(out, "<tr><td>%s %u and %s %u</td>", feature_title(&first->feature), first->number,
                feature_title(&second->feature), second->number);
        write_cell(out, relation.distance, page->decimals);
        write_cell(out, relation.angle_deg, 3);
        fputs("</tr>\n", out);
    }
    fputs("</table>\n", out);
}

static void draw_section(FILE *out, const Section *section) {
    Vec3d low = section_drawn_at(section, 0);
    Vec3d high = low;
    for (uint32_t i = 1; i < section->point_count; i++) {
        const Vec3d at = section_drawn_at(section, i);
        low = vec3d(fmin(low.x, at.x), fmin(low.y, at.y), 0);
        high = vec3d(fmax(high.x, at.x), fmax(high.y, at.y), 0);
    }
    const double scale = DRAWING_SIDE / fmax(fmax(high.x - low.x, high.y - low.y), 1e-30);
    fprintf(out,
            "<svg viewBox=\"0 0 %.0f %.0f\" width=\"100%%\" height=\"360\" role=\"img\" aria-label=\"The "
            "section\"><path fill=\"none\" stroke=\"#1c2330\" vector-effect=\"non-scaling-stroke\" d=\"",
            scale * (high.x - low.x) + 2 * DRAWING_MARGIN, scale * (high.y - low.y) + 2 * DRAWING_MARGIN);
    for (const Polyline *line = section->lines; line < section->lines + section->line_count; line++) {
        for (uint32_t i = 0; i < line->count; i++) {
            const Vec3d at = section_drawn_at(section, line->first + i);
            fprintf(out, "%c%.0f %.0f", i == 0 ? 'M' : 'L', DRAWING_MARGIN + scale * (at.x - low.x),
                    DRAWING_MARGIN + scale * (high.y - at.y));
        }
        fputs(line->is_closed ? "Z" : "", out);
    }
    fputs("\"/></svg>\n", out);
}

static void write_section(FILE *out, const MeasuredScan *measured) {
    const Section *section = &measured->section;
    fprintf(out, "<h2>Section at %c = %g</h2>\n", 'x' + measured->cut_at.axis, measured->cut_at.position);
    draw_section(out, section);
    fprintf(out,
            "<table><tr><td>Length</td><td>%.6g</td></tr>\n<tr><td>Enclosed area</td><td>%.6g</td></tr>\n"
            "<tr><td>Across filled surface</td><td>%.3g%% of the length</td></tr></table>\n",
            section->length, section->area, 100.0 * section->filled_length / section->length);
}

static void write_measurements(FILE *out, const void *context) {
    const Page *page = context;
    const StudioState *state = page->state;
    if (page->png.data) {
        write_picture(out, page);
    }
    if (state->measurements->feature_count > 0) {
        write_features(out, page);
    }
    if (state->measurements->pair_count > 0) {
        write_pairs(out, page);
    }
    write_size(out, state->measured);
    if (state->measured->section.length > 0.0) {
        write_section(out, state->measured);
    }
}

static const char *simulation_note(const StudioScan *scan) {
    return scan->is_simulated ? "Simulated: nothing real was measured." : NULL;
}

static bool write_alone(const char *path, const Page *page, Error *error) {
    Output output;
    if (!output_open(&output, path, error)) {
        return false;
    }
    const ReportHeading heading = {
        .note = simulation_note(page->scan), .program = "Nonius " NONIUS_VERSION, .evaluated = time(NULL)};
    html_begin(output.stream, &heading, "Measurements", "",
               unit_in_words(page->scan->is_in_mm ? UNIT_MM : UNIT_UNKNOWN));
    html_element(output.stream, "<p>Scan: <b>", page->scan->name, "</b></p>\n");
    write_measurements(output.stream, page);
    html_end(output.stream);
    return output_close(&output, true, error);
}

static bool write_with_comparison(const char *path, const Page *page, const KeptComparison *kept,
                                  Viewer *viewer, Warnings *warnings, Error *error) {
    const StudioScan *scan = page->scan;
    if (scan->edit_count > (scan->selected > 0)) {
        warnings_add(warnings, "the points were edited after the comparison");
    }
    const Comparison comparison = {kept->settings, page->state->measured->deviations, .points = scan->points};
    const ComparisonPage compared = {
        .comparison = &comparison,
        .colored = scan->cloud,
        .scan_name = kept->scan_name,
        .reference_name = kept->reference_name,
        .least_share = NAN,
        .note = simulation_note(scan),
        .viewer = viewer,
        .write_more = write_measurements,
        .context = page,
    };
    const ViewerItem item = item_of(scan);
    return viewer_show(viewer, &item, 1, error) && comparison_page_write(path, &compared, warnings, error);
}

bool measurements_page_write(const char *path, const StudioState *state, Viewer *viewer, ViewCamera camera,
                             Warnings *warnings, Error *error) {
    const MeasuredScan *measured = state->measured;
    const StudioScan *scan = measured ? state_find_scan(state, measured->scan) : NULL;
    if (!scan || !scan->cloud || isnan(measured->low.x)) {
        return FAIL(error, "There is nothing to report; choose a scan that has points");
    }
    const KeptComparison *kept = measured->is_compared && measured->deviations.compared > 0
                                     ? measurements_comparison(state->measurements, scan->id)
                                     : NULL;
    /* Micrometres, in millimetres or in metres. */
    const int decimals = vec3d_length(vec3d_sub(measured->high, measured->low)) < 1.0 ? 6 : 3;
    Page page = {state, scan, decimals, .camera = camera};
    const bool needs_picture = !kept || state->measurements->feature_count > 0;
    const bool written = (!needs_picture || take_picture(&page, viewer, path, error)) &&
                         (kept ? write_with_comparison(path, &page, kept, viewer, warnings, error)
                               : write_alone(path, &page, error));
    free(page.png.data);
    return written;
}
