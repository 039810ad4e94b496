/* The chosen scan's size, above one of three pages. */
#include "app/gui/commands.h"
#include "app/gui/panels/measure/measure.h"
#include "app/studio/measurements_page.h"

static const FileType REPORT_TYPES[] = {{"HTML report", ".html"}, {0}};

void follow_measures(Gui *gui) {
    const StudioScan *scan = gui->side_tab == SIDE_MEASURE ? first_target(gui) : NULL;
    const uint32_t wanted = scan && !scan->is_live ? scan->id : 0;
    if (wanted != gui->measure.asked_for) {
        gui->measure.asked_for = wanted;
        studio_show_measures(gui->studio, wanted);
    }
}

const MeasuredScan *shown_measures(const Gui *gui) {
    const MeasuredScan *measured = gui->state->measured;
    return measured && measured->scan == gui->measure.asked_for ? measured : NULL;
}

void figure_row(Rect *column, const char *name, const char *figure) {
    Rect row = cut_top(column, LINE_HEIGHT + 2);
    label(cut_left(&row, text_width(FONT_BODY, name) + GAP), FONT_BODY, INK_MUTED, name);
    label_right(row, FONT_BODY, INK_TEXT, figure);
}

Phrase phrase_length(double length, double size) {
    const int decimals = size > 0.0 && size < 1.0 ? 6 : 3;
    return phrase("%.*f", decimals, fabs(length) < 0.5 * pow(10.0, -decimals) ? 0.0 : length);
}

Phrase with_unit(const Gui *gui, Phrase figure, const char *power) {
    return strcmp(length_unit(gui), "mm") == 0 ? phrase("%s mm%s", figure.text, power) : figure;
}

static void draw_size(const Gui *gui, Rect *column, const MeasuredScan *measured) {
    const Vec3d extent = vec3d_sub(measured->high, measured->low);
    const MeshSize *size = &measured->size;
    if (!isnan(extent.x)) {
        figure_row(column, "Size",
                   with_unit(gui, phrase("%.5g × %.5g × %.5g", extent.x, extent.y, extent.z), "").text);
    }
    if (size->area == 0.0) {
        paragraph(column, FONT_SMALL, INK_FAINT, "Area and volume take a mesh.");
        return;
    }
    figure_row(column, "Area", with_unit(gui, phrase("%.7g", size->area), "²").text);
    if (size->is_closed) {
        figure_row(column, "Volume", with_unit(gui, phrase("%.7g", size->volume), "³").text);
    } else {
        Phrase cause;
        mesh_size_explain(size, cause.text, sizeof cause.text);
        paragraph(column, FONT_SMALL, INK_FAINT, phrase("No volume, as %s.", cause.text).text);
    }
    if (size->filled_area > 0.0) {
        figure_row(column, "Filled, not measured",
                   phrase("%.3g%% of the area", 100.0 * size->filled_area / size->area).text);
    }
}

/* The window's viewer takes the pictures, and then shows the scans again. */
static void take_report(void *context, const char *path, int type) {
    (void)type;
    Gui *gui = context;
    const Viewport *view = &gui->viewport;
    Warnings warnings = {0};
    Error error = {ERROR_FAILED, "The report needs the 3D view for its pictures"};
    const bool is_written = view->viewer && measurements_page_write(path, gui->state, view->viewer,
                                                                    view->camera, &warnings, &error);
    viewport_show_scans(gui);
    tell_outcome(gui, is_written, "Wrote", path, &error);
    for (int i = 0; i < warnings.count; i++) {
        studio_tell(gui->studio, SEVERITY_WARNING,
                    phrase("%s: %s", path_name(path), warnings.messages[i]).text);
    }
}

static void draw_title(Gui *gui, Rect row, const StudioScan *scan) {
    const Rect area = cut_right(&row, button_width(ICON_FILE, "Report…"));
    ui_begin_disabled(!shown_measures(gui));
    if (button(area, ICON_FILE, "Report…", LOOK_PLAIN)) {
        ask_for_path(gui, PICK_NEW_FILE, "Write the report", REPORT_TYPES, "report", take_report);
    }
    ui_end_disabled();
    ui_tooltip(
        area,
        "One HTML page, with the size, the features, the kept distances, the section and any deviations");
    cut_right(&row, GAP);
    label(row, FONT_STRONG, INK_TEXT, scan->name);
}

void draw_measure_panel(Gui *gui, Rect *column) {
    static const char *const PAGES[] = {"Features", "Section", "Compare", NULL};
    static void (*const DRAW[])(Gui *, Rect *) = {draw_features_page, draw_section_page, draw_compare_page};
    const StudioScan *scan = first_target(gui);
    if (!scan || scan->is_live) {
        cut_top(column, GAP);
        paragraph(column, FONT_BODY, INK_MUTED, "Take or open a scan, and choose it, to measure it here.");
        return;
    }
    cut_top(column, GAP);
    segments(cut_top(column, ROW_HEIGHT), PAGES, &gui->measure.page);
    cut_top(column, GAP);
    draw_title(gui, cut_top(column, ROW_HEIGHT), scan);
    cut_top(column, GAP);
    const MeasuredScan *measured = shown_measures(gui);
    if (measured && gui->measure.page != PAGE_COMPARE) {
        draw_size(gui, column, measured);
    }
    if (measured && measured->failure.message[0]) {
        paragraph(column, FONT_SMALL, INK_ERROR, measured->failure.message);
    }
    DRAW[gui->measure.page](gui, column);
}
