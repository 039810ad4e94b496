/* Whether the scanner still measures true. */
#include "app/gui/panels/hardware.h"
#include "app/gui/panels/panels.h"
#include "base/number.h"

static bool is_length(const Parameter *parameter) {
    return parameter->unit && strcmp(parameter->unit, "MM") == 0;
}

static Phrase preference_of(const Parameter *parameter) {
    return phrase("verify_%s", parameter->name);
}

static bool has_lengths(const Gui *gui, const Operation *verify) {
    for (const Parameter *parameter = verify->parameters; parameter->name; parameter++) {
        if (is_length(parameter) && profile_has(gui->profile, verify, parameter)) {
            return true;
        }
    }
    return false;
}

void recall_verify_limits(Gui *gui) {
    const Operation *verify = operation_find("verify");
    if (has_lengths(gui, verify)) {
        return;
    }
    for (const Parameter *parameter = verify->parameters; parameter->name; parameter++) {
        const double kept = studio_preference(gui->studio, preference_of(parameter).text, 0.0);
        if (kept > 0.0) {
            profile_set(gui->profile, verify, parameter, phrase("%.15g", kept).text, &(Error){0});
        }
    }
}

void remember_verify_limits(Gui *gui) {
    const Operation *verify = operation_find("verify");
    for (const Parameter *parameter = verify->parameters; parameter->name; parameter++) {
        char text[NUMBER_CAPACITY];
        parameter_format(parameter, profile_settings(gui->profile, verify), text, sizeof text);
        double value = 0.0;
        if (is_length(parameter)) {
            studio_set_preference(gui->studio, preference_of(parameter).text,
                                  number_parse(text, &value) ? value : 0.0);
        }
    }
}

void draw_accuracy(Gui *gui, Rect *column) {
    const StudioScan *scan = first_target(gui);
    if (!scan) {
        return;
    }
    heading(column, "Accuracy");
    Rect room = cut_top(column, ROW_HEIGHT);
    if (shared_button(&room, 1, phrase("Verify %s…", name_targets(gui).text).text,
                      "Measure spheres, a ball bar or a flat against your limits, and write a report")) {
        gui->side_tab = SIDE_TOOLS;
        open_tool(gui, operation_find("verify"));
        if (has_lengths(gui, gui->tools.open)) {
            run_tool(gui);
        }
    }
    cut_top(column, GAP);
    if (!isnan(scan->misalignment_px)) {
        const Rect row =
            form_row(column, "Misalignment",
                     "Between the two cameras, across the epipolar lines. If it grows from scan to "
                     "scan, the calibration has drifted. A good one stays under 0.5 px.");
        label(row, FONT_BODY, INK_TEXT, phrase("%.3f px in %s", scan->misalignment_px, scan->name).text);
    }
}
