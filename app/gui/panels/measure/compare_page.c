/* Comparing the chosen scan with a reference, and the outcome. */
#include "app/gui/commands.h"
#include "app/gui/panels/measure/measure.h"
#include "base/number.h"

enum {
    LISTED_REFERENCES = 16,
    HISTOGRAM_HEIGHT = 70,
};

static const FileType REFERENCE_TYPES[] = {{"Meshes and clouds", ".stl .obj .ply .pcd .xyz .csv .txt"}, {0}};

static void take_reference(void *context, const char *path, int type) {
    (void)type;
    MeasurePanel *panel = &((Gui *)context)->measure;
    panel->reference = 0;
    panel->reference_file = path_join("", path);
}

/* A file, or another scan of the list. False while there is none. */
static bool draw_reference_choice(Gui *gui, Rect *column) {
    MeasurePanel *panel = &gui->measure;
    const StudioScan *chosen =
        panel->reference != panel->asked_for ? state_find_scan(gui->state, panel->reference) : NULL;
    const char *file = panel->reference ? "" : path_name(panel->reference_file.text);
    const Rect row =
        form_row(column, "Reference", "The design to compare with: a file, or another scan in the list.");
    if (button(row, NULL, chosen ? chosen->name : file[0] ? file : "Choose…", LOOK_PLAIN)) {
        ui_open_popup("References");
    }
    Rect menu;
    if (menu_begin("References", row, 240, &menu)) {
        if (menu_item(&menu, ICON_OPEN, "From a file…", NULL)) {
            ask_for_path(gui, PICK_FILE, "Choose the reference", REFERENCE_TYPES, "", take_reference);
        }
        for (int i = gui->state->scan_count - 1, listed = 0; i >= 0 && listed < LISTED_REFERENCES; i--) {
            const StudioScan *scan = &gui->state->scans[i];
            if (scan->id != panel->asked_for && !scan->is_live &&
                !measurements_comparison(gui->state->measurements, scan->id)) {
                ui_begin_scope(listed++);
                panel->reference =
                    menu_item(&menu, ICON_CUBE, scan->name, NULL) ? scan->id : panel->reference;
                ui_end_scope();
            }
        }
        menu_end(menu);
    }
    return chosen || file[0];
}

/* An empty field leaves `value` alone. False if it holds no length. */
static bool length_row(Rect *column, const char *name, const char *tooltip, char *text, size_t capacity,
                       double *value) {
    text_field(form_row(column, name, tooltip), name, text, capacity, "None");
    const char *start = text + strspn(text, " ");
    const char *end = *start ? number_parse_with_comma(start, value) : start;
    if (*start && !(end && !end[strspn(end, " ")] && *value >= 1e-18 && *value <= 1e18)) {
        paragraph(column, FONT_SMALL, INK_ERROR, "That takes a number above 0.");
        return false;
    }
    return true;
}

static void draw_form(Gui *gui, Rect *column) {
    static const char *const UNITS[] = {"As the scan", "Millimetres", "Centimetres",
                                        "Metres",      "Inches",      NULL};
    MeasurePanel *panel = &gui->measure;
    ComparisonSettings settings = COMPARISON_DEFAULTS;
    bool is_complete = draw_reference_choice(gui, column);
    dropdown(form_row(column, "Reference unit", "The reference is converted from this to millimetres."),
             "Reference unit", UNITS, &panel->reference_unit);
    is_complete &= length_row(column, "Tolerance", "Deviations up to this, on either side, are green.",
                              panel->tolerance, sizeof panel->tolerance, &settings.tolerance);
    is_complete &=
        length_row(column, "Max distance", "Points that are farther from the reference are left out.",
                   panel->max_distance, sizeof panel->max_distance, &settings.max_distance);
    settings.fits_first = !panel->stays_put;
    toggle(form_row(column, "Best fit", "First moves the scan onto the reference, from wherever it is."),
           "Best fit", &settings.fits_first);
    panel->stays_put = !settings.fits_first;
    settings.reference_unit = panel->reference_unit;
    settings.scan_unit = first_target(gui)->is_in_mm ? UNIT_MM : UNIT_UNKNOWN;
    ui_begin_disabled(!is_complete);
    if (button(cut_top(column, ROW_HEIGHT), ICON_PLAY, "Map deviations", LOOK_PRIMARY)) {
        studio_compare(gui->studio, panel->asked_for, panel->reference,
                       panel->reference ? NULL : panel->reference_file.text, &settings);
    }
    ui_end_disabled();
}

void draw_deviation_scale(Rect area, DeviationScale scale) {
    const Rect bar = rect_band(cut_top(&area, 14), 8);
    for (int x = 0; x < (int)bar.width; x += 2) {
        const float deviation = scale.range * (2.0f * ((float)x + 1.0f) / bar.width - 1.0f);
        ui_fill(rect(bar.x + (float)x, bar.y, 2, bar.height), ink_of(deviation_color(scale, deviation)), 0);
    }
    label(area, FONT_SMALL, INK_TEXT, phrase("−%g", scale.range).text);
    label_centered(area, FONT_SMALL, INK_TEXT,
                   scale.tolerance > 0.0f ? phrase("±%g", scale.tolerance).text : "0");
    label_right(area, FONT_SMALL, INK_TEXT, phrase("+%g", scale.range).text);
}

static void draw_histogram(Rect area, const DeviationSummary *summary) {
    uint32_t most = 1;
    for (int i = 0; i < DEVIATION_BINS; i++) {
        most = MAX(most, summary->histogram[i]);
    }
    const float width = area.width / DEVIATION_BINS;
    for (int i = 0; i < DEVIATION_BINS; i++) {
        const Rect slot = rect(area.x + (float)i * width, area.y, width - 1, area.height);
        const float height = ceilf(area.height * (float)summary->histogram[i] / (float)most);
        const double middle = deviation_bin_middle(summary, i);
        ui_fill(rect(slot.x, rect_bottom(slot) - height, slot.width, height),
                ink_of(deviation_color(summary->scale, (float)middle)), 0);
        ui_tooltip(slot,
                   phrase("%s points about %+.3g", phrase_count(summary->histogram[i]).text, middle).text);
    }
}

static void draw_outcome(Gui *gui, Rect *column, const KeptComparison *kept,
                         const DeviationSummary *summary) {
    const double share = share_within_tolerance(summary);
    label(cut_top(column, LINE_HEIGHT), FONT_SMALL, INK_MUTED, phrase("From %s", kept->reference_name).text);
    label(cut_top(column, ROW_HEIGHT), FONT_TITLE, INK_TEXT,
          isnan(share)
              ? phrase("95%% within ±%.3g", summary->absolute_95).text
              : phrase("%.2f%% within ±%g", floor(1e4 * share) / 100.0, summary->scale.tolerance).text);
    draw_histogram(cut_top(column, HISTOGRAM_HEIGHT), summary);
    draw_deviation_scale(cut_top(column, 32), summary->scale);
    figure_row(column, "RMS", with_unit(gui, phrase("%.3g", summary->rms), "").text);
    figure_row(column, "Mean", with_unit(gui, phrase("%+.3g", summary->mean), "").text);
    figure_row(column, "Range",
               with_unit(gui, phrase("%+.3g to %+.3g", summary->min, summary->max), "").text);
}

void draw_compare_page(Gui *gui, Rect *column) {
    const MeasuredScan *measured = shown_measures(gui);
    const KeptComparison *kept = measurements_comparison(gui->state->measurements, gui->measure.asked_for);
    if (kept && measured && measured->is_compared && measured->deviations.compared > 0) {
        draw_outcome(gui, column, kept, &measured->deviations);
        heading(column, "Compare again");
    }
    draw_form(gui, column);
}
