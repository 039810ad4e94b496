/* Fitting features, their list, and what lies between two of them. */
#include "app/gui/panels/hardware.h"
#include "app/gui/panels/measure/measure.h"
#include "app/measuring/measure_report.h"

static const char *const KIND_NAMES[] = {"Auto", "Plane", "Sphere", "Cylinder", "Point", NULL};
static const FeatureKind KINDS[] = {FEATURE_ANY, FEATURE_PLANE, FEATURE_SPHERE, FEATURE_CYLINDER,
                                    FEATURE_POINT};

static double extent_of(const PartFeature *feature) {
    return fmax(feature->length, 2.0 * feature->radius);
}

Phrase name_feature(const KeptFeature *kept) {
    return phrase("%s %u", feature_title(&kept->feature), kept->number);
}

Phrase size_feature(const PartFeature *feature) {
    return feature->radius > 0.0
               ? phrase("Ø %s", phrase_length(2.0 * feature->radius, extent_of(feature)).text)
               : (Phrase){""};
}

Phrase phrase_relation(const Gui *gui, const PartFeature *first, const PartFeature *second) {
    const Relation relation = features_relate(first, second);
    const double size = fmax(fmax(extent_of(first), extent_of(second)), relation.distance);
    const Phrase distance = with_unit(gui, phrase_length(relation.distance, size), "");
    return isnan(relation.angle_deg)  ? distance
           : isnan(relation.distance) ? phrase("%.3f°", relation.angle_deg)
                                      : phrase("%s, %.3f°", distance.text, relation.angle_deg);
}

bool is_picked(const MeasurePanel *panel, uint32_t number) {
    return panel->picked[0] == number || panel->picked[1] == number;
}

/* A third takes the place of the older. */
static void toggle_pick(MeasurePanel *panel, uint32_t number) {
    uint32_t *picked = panel->picked;
    if (is_picked(panel, number)) {
        picked[1] = picked[1] == number ? picked[0] : picked[1];
        picked[0] = 0;
    } else {
        picked[0] = picked[1];
        picked[1] = number;
    }
}

/* Forgets picks that are gone, and picks a feature that was just fitted. */
static void follow_features(MeasurePanel *panel, const Measurements *kept) {
    for (int i = 0; i < 2; i++) {
        if (panel->picked[i] && !measurements_feature(kept, panel->picked[i])) {
            toggle_pick(panel, panel->picked[i]);
        }
    }
    if (kept->feature_count == panel->listed + 1 && !is_picked(panel, kept->features[panel->listed].number)) {
        toggle_pick(panel, kept->features[panel->listed].number);
    }
    panel->listed = kept->feature_count;
}

bool click_to_measure(Gui *gui) {
    MeasurePanel *panel = &gui->measure;
    const Viewport *view = &gui->viewport;
    if (gui->side_tab != SIDE_MEASURE || panel->page != PAGE_FEATURES || view->mode != MODE_ORBIT) {
        return false;
    }
    const Measurements *kept = gui->state->measurements;
    for (int i = kept->feature_count - 1; i >= 0; i--) {
        if (rect_holds(panel->labels[i], ui_input()->mouse)) {
            toggle_pick(panel, kept->features[i].number);
            return true;
        }
    }
    if (view->has_hover && view->hover.item < view->item_count) {
        const FeatureRequest request = {KINDS[panel->fitted_kind], true, view->hover.place};
        studio_fit_feature(gui->studio, view->item_scans[view->hover.item], request);
    } else {
        panel->picked[0] = panel->picked[1] = 0;
    }
    return true;
}

static void draw_fitting(Gui *gui, Rect *column) {
    MeasurePanel *panel = &gui->measure;
    const StudioScan *scan = first_target(gui);
    heading(column, "Click the surface to fit");
    Rect row = cut_top(column, ROW_HEIGHT);
    for (int i = 0; KIND_NAMES[i]; i++) {
        const float width = KIND_NAMES[i + 1] ? text_width(FONT_BODY, KIND_NAMES[i]) + 19 : row.width;
        if (button(cut_left(&row, width), NULL, KIND_NAMES[i],
                   i == panel->fitted_kind ? LOOK_CHOSEN : LOOK_QUIET)) {
            panel->fitted_kind = i;
            viewport_set_mode(gui, scan->selected > 0 ? gui->viewport.mode : MODE_ORBIT);
        }
    }
    cut_top(column, GAP);
    row = cut_top(column, ROW_HEIGHT);
    if (shared_button(&row, 2, "Find all", "Find the main planes, spheres and cylinders")) {
        studio_find_features(gui->studio, scan->id);
    }
    ui_begin_disabled(scan->selected == 0 || KINDS[panel->fitted_kind] == FEATURE_POINT);
    if (shared_button(&row, 1, "Fit selection", "Fit the points that the box or the lasso has selected")) {
        studio_fit_feature(gui->studio, scan->id, (FeatureRequest){.kind = KINDS[panel->fitted_kind]});
    }
    ui_end_disabled();
}

static void draw_details(const Gui *gui, Rect *column, const KeptFeature *kept) {
    const PartFeature *f = &kept->feature;
    const double size = extent_of(f);
    Rect inner = rect_inset(*column, 10, 0);
    figure_row(&inner, "Centre",
               phrase("%s, %s, %s", phrase_length(f->center.x, size).text,
                      phrase_length(f->center.y, size).text, phrase_length(f->center.z, size).text)
                   .text);
    if (f->kind != FEATURE_POINT) {
        figure_row(&inner, phrase_title(feature_form_name(f)).text,
                   with_unit(gui, phrase_length(f->form, size), "").text);
        figure_row(&inner, "RMS",
                   phrase("%s of %s points", with_unit(gui, phrase_length(f->rms, size), "").text,
                          phrase_count(f->points).text)
                       .text);
    }
    if (kept->is_stale) {
        paragraph(&inner, FONT_SMALL, INK_WARNING,
                  "Its scan has been edited since. Click the surface to fit it afresh.");
    }
    cut_top(column, inner.y - column->y + GAP);
}

/* A row of a list, with a button at its end. True if that was pressed. */
static bool removable_row(Rect *column, const char *name, const char *note, Ink ink, bool is_chosen,
                          Touch *touch) {
    Rect row = cut_top(column, ROW_HEIGHT);
    const bool is_removed =
        icon_button(cut_right(&row, ROW_HEIGHT), ICON_CLOSE, phrase("Remove %s", name).text, LOOK_QUIET);
    *touch = list_item(&(Rect){row.x, row.y, row.width, row.height}, NULL, name, NULL, is_chosen);
    ui_disc(vec2(row.x + 15, rect_middle(row).y), 4.5f, ink);
    label_right(rect_inset(row, 8, 0), FONT_BODY, INK_TEXT, note);
    return is_removed;
}

static void draw_feature_list(Gui *gui, Rect *column, const Measurements *kept) {
    MeasurePanel *panel = &gui->measure;
    heading(column, "Features");
    for (int i = 0; i < kept->feature_count; i++) {
        const KeptFeature *feature = &kept->features[i];
        Touch touch;
        if (removable_row(column, name_feature(feature).text, size_feature(&feature->feature).text,
                          feature_ink(feature), is_picked(panel, feature->number), &touch)) {
            studio_remove_feature(gui->studio, feature->number);
        }
        if (is_picked(panel, feature->number)) {
            draw_details(gui, column, feature);
        }
        panel->hovered = touch.is_hovered ? feature->number : panel->hovered;
        if (touch.was_clicked) {
            toggle_pick(panel, feature->number);
        }
    }
    cut_top(column, GAP);
    if (button(cut_top(column, ROW_HEIGHT), ICON_TRASH, "Remove all", LOOK_QUIET)) {
        studio_remove_feature(gui->studio, 0);
    }
}

static void draw_pairs(Gui *gui, Rect *column, const Measurements *kept) {
    MeasurePanel *panel = &gui->measure;
    const KeptFeature *first = measurements_feature(kept, panel->picked[0]);
    const KeptFeature *second = measurements_feature(kept, panel->picked[1]);
    heading(column, "Distance and angle");
    Rect row = cut_top(column, ROW_HEIGHT);
    if (first && second) {
        const KeptPair pair = {first->number, second->number};
        ui_begin_disabled(measurements_pair_index(kept, pair) >= 0);
        if (button(cut_right(&row, 60), NULL, "Keep", LOOK_PLAIN)) {
            studio_keep_pair(gui->studio, pair, true);
        }
        ui_end_disabled();
        label(row, FONT_TITLE, INK_WARNING, phrase_relation(gui, &first->feature, &second->feature).text);
    } else {
        label(row, FONT_BODY, INK_FAINT, "Pick two features, here or by their labels.");
    }
    for (int i = 0; i < kept->pair_count; i++) {
        const KeptPair pair = kept->pairs[i];
        const Phrase figures = phrase_relation(gui, &measurements_feature(kept, pair.first)->feature,
                                               &measurements_feature(kept, pair.second)->feature);
        Touch touch;
        if (removable_row(column, phrase("%u to %u", pair.first, pair.second).text, figures.text, INK_WARNING,
                          false, &touch)) {
            studio_keep_pair(gui->studio, pair, false);
        }
        if (touch.was_clicked) {
            panel->picked[0] = pair.first;
            panel->picked[1] = pair.second;
        }
    }
}

void draw_features_page(Gui *gui, Rect *column) {
    const Measurements *kept = gui->state->measurements;
    follow_features(&gui->measure, kept);
    gui->measure.hovered = 0;
    draw_fitting(gui, column);
    if (kept->feature_count > 0) {
        draw_pairs(gui, column, kept);
        draw_square_button(gui, column);
        draw_feature_list(gui, column, kept);
    }
}
