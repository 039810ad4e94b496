/* Features, distances and the section, drawn over the 3D view. */
#include "app/gui/panels/measure/measure.h"
#include "app/gui/panels/viewport.h"
#include "pointcloud/filled.h"

enum {
    CIRCLE_POINTS = 64,
    PATH_RUN = 256,
    LABEL_HEIGHT = 22,
    LABEL_LIFT = 24,
};

static const Ink KIND_INKS[] = {[FEATURE_PLANE] = 0x6DD3FFFFU,
                                [FEATURE_SPHERE] = 0xFF9BD2FFU,
                                [FEATURE_CYLINDER] = 0x8CF0A8FFU,
                                [FEATURE_POINT] = INK_WHITE};

Ink feature_ink(const KeptFeature *kept) {
    return kept->is_stale ? INK_FAINT : KIND_INKS[kept->feature.kind];
}

/* Points under a pixel apart are passed over, and a path breaks where it leaves the picture's space. */
static void draw_path(const Vec3d *places, uint32_t count, bool is_closed, Placer *place, const void *context,
                      Ink ink, float width) {
    Vec2 run[PATH_RUN];
    int length = 0;
    const uint32_t last = count + is_closed - 1;
    for (uint32_t i = 0; i <= last; i++) {
        Vec2 point;
        const bool is_ahead = place(context, places[i < count ? i : 0], &point);
        if (is_ahead && (length == 0 || i == last || point_distance(point, run[length - 1]) >= 1.0f)) {
            run[length++] = point;
        }
        if (length > 1 && (!is_ahead || i == last || length == PATH_RUN)) {
            ui_path(run, length, ink, width);
            run[0] = run[length - 1];
            length = 1;
        }
        length = is_ahead ? length : 0;
    }
}

void draw_section_lines(const Section *section, Placer *place, const void *context, Ink ink, float width) {
    for (uint32_t i = 0; i < section->line_count; i++) {
        const Polyline *line = &section->lines[i];
        draw_path(section->points + line->first, line->count, line->is_closed, place, context, ink, width);
    }
}

static bool place_in_view(const void *view, Vec3d place, Vec2 *point) {
    return viewport_project(view, place, point);
}

typedef struct {
    const Viewport *view;
    Ink ink;
    float width;
} Pen;

/* On a dark line, so that it shows on any surface. */
static void stroke(Pen pen, const Vec3d *places, uint32_t count, bool is_closed) {
    draw_path(places, count, is_closed, place_in_view, pen.view, ink_faded(INK_SHADE, 0x50), pen.width + 2);
    draw_path(places, count, is_closed, place_in_view, pen.view, pen.ink, pen.width);
}

static Vec3d step_from(Vec3d place, Vec3d direction, double length) {
    return vec3d_add(place, vec3d_scale(direction, length));
}

static void stroke_circle(Pen pen, Vec3d centre, Vec3d axis, double radius) {
    const Vec3d u = direction_across(axis);
    const Vec3d v = vec3d_cross(axis, u);
    Vec3d places[CIRCLE_POINTS];
    for (int i = 0; i < CIRCLE_POINTS; i++) {
        const double angle = 2.0 * PI * i / CIRCLE_POINTS;
        places[i] = step_from(step_from(centre, u, radius * cos(angle)), v, radius * sin(angle));
    }
    stroke(pen, places, CIRCLE_POINTS, true);
}

static void stroke_rectangle(Pen pen, Vec3d centre, Vec3d half_length, Vec3d half_width) {
    const Vec3d ends[] = {vec3d_sub(centre, half_length), vec3d_add(centre, half_length)};
    stroke(pen,
           (Vec3d[]){vec3d_sub(ends[0], half_width), vec3d_sub(ends[1], half_width),
                     vec3d_add(ends[1], half_width), vec3d_add(ends[0], half_width)},
           4, true);
}

/* Where sight lines touch a circle that is `to_eye` from the eye: along that direction, and aside of it. */
static Vec3d touching(double radius, Vec3d to_eye) {
    const double cosine = fmin(radius / vec3d_length(to_eye), 1.0);
    return vec3d(radius * cosine, radius * sqrt(1.0 - cosine * cosine), 0.0);
}

static void stroke_cylinder(Pen pen, const PartFeature *cylinder, Vec3d to_eye) {
    const Vec3d axis = cylinder->axis;
    const Vec3d ends[] = {step_from(cylinder->center, axis, -0.5 * cylinder->length),
                          step_from(cylinder->center, axis, 0.5 * cylinder->length)};
    stroke_circle(pen, ends[0], axis, cylinder->radius);
    stroke_circle(pen, ends[1], axis, cylinder->radius);
    const Vec3d outward = step_from(to_eye, axis, -vec3d_dot(to_eye, axis));
    const Vec3d touch = touching(cylinder->radius, outward);
    for (int side = -1; touch.y > 0.0 && side <= 1; side += 2) {
        const Vec3d u = vec3d_normalized(outward);
        const Vec3d offset = step_from(vec3d_scale(u, touch.x), vec3d_cross(axis, u), side * touch.y);
        stroke(pen, (Vec3d[]){vec3d_add(ends[0], offset), vec3d_add(ends[1], offset)}, 2, false);
    }
    stroke((Pen){pen.view, pen.ink, 1}, ends, 2, false);
}

static void stroke_feature(Pen pen, const PartFeature *f) {
    const Vec3d to_eye = vec3d_sub(pose_inverse(pen.view->camera.view_from_world).translation, f->center);
    const Vec3d touch = touching(f->radius, to_eye);
    if (f->kind == FEATURE_PLANE) {
        stroke_rectangle(pen, f->center, vec3d_scale(f->across, 0.5 * f->length),
                         vec3d_scale(vec3d_cross(f->axis, f->across), 0.5 * f->width));
    } else if (f->kind == FEATURE_CYLINDER) {
        stroke_cylinder(pen, f, to_eye);
    } else if (f->kind == FEATURE_SPHERE && touch.y > 0.0) {
        stroke_circle(pen, step_from(f->center, vec3d_normalized(to_eye), touch.x), vec3d_normalized(to_eye),
                      touch.y);
    }
}

static bool overlaps(Rect a, Rect b) {
    return a.x < rect_right(b) && b.x < rect_right(a) && a.y < rect_bottom(b) && b.y < rect_bottom(a);
}

/* Labels stand aside of their features' centres, where they hide less, and go up until they are clear of each
 * other. */
static Rect find_room(Vec2 anchor, float width, const Rect *taken, int count) {
    Rect area = rect(anchor.x + LABEL_LIFT, anchor.y - LABEL_LIFT - LABEL_HEIGHT, width, LABEL_HEIGHT);
    for (int i = 0; i < count; i++) {
        if (taken[i].width > 0 && overlaps(area, taken[i])) {
            area.y = taken[i].y - LABEL_HEIGHT - 2;
            i = -1;
        }
    }
    return area;
}

static bool is_in_view(const Gui *gui, const KeptFeature *kept) {
    const StudioScan *scan = kept ? state_find_scan(gui->state, kept->scan) : NULL;
    return scan && !scan->is_hidden;
}

static void draw_features(Gui *gui, const Measurements *kept) {
    MeasurePanel *panel = &gui->measure;
    Vec2 anchors[MAX_PART_FEATURES];
    Phrase texts[MAX_PART_FEATURES];
    for (int i = 0; i < kept->feature_count; i++) {
        const KeptFeature *feature = &kept->features[i];
        const bool stands_out = is_picked(panel, feature->number) || panel->hovered == feature->number;
        panel->labels[i] = (Rect){0};
        if (is_in_view(gui, feature) &&
            viewport_project(&gui->viewport, feature->feature.center, &anchors[i])) {
            stroke_feature((Pen){&gui->viewport, feature_ink(feature), stands_out ? 3.0f : 1.25f},
                           &feature->feature);
            const Phrase size = size_feature(&feature->feature);
            texts[i] = phrase("%s%s%s", name_feature(feature).text, size.text[0] ? "  " : "", size.text);
            panel->labels[i] =
                find_room(anchors[i], text_width(FONT_SMALL, texts[i].text) + 16, panel->labels, i);
            line(anchors[i], vec2(panel->labels[i].x, rect_middle(panel->labels[i]).y), feature_ink(feature),
                 1);
            ui_disc(anchors[i], 4.5f, INK_SEAM);
            ui_disc(anchors[i], 3, feature_ink(feature));
        }
    }
    for (int i = 0; i < kept->feature_count; i++) {
        if (panel->labels[i].width > 0) {
            tag(rect_middle(panel->labels[i]), feature_ink(&kept->features[i]), texts[i].text);
            ui_outline(panel->labels[i],
                       is_picked(panel, kept->features[i].number) ? feature_ink(&kept->features[i])
                                                                  : INK_LINE,
                       ROUNDING);
        }
    }
}

static void draw_pair(const Gui *gui, const Measurements *kept, KeptPair pair) {
    const KeptFeature *first = measurements_feature(kept, pair.first);
    const KeptFeature *second = measurements_feature(kept, pair.second);
    if (!is_in_view(gui, first) || !is_in_view(gui, second)) {
        return;
    }
    const Relation relation = features_relate(&first->feature, &second->feature);
    const Phrase text = phrase_relation(gui, &first->feature, &second->feature);
    Vec2 ends[2];
    if (viewport_project(&gui->viewport, relation.ends[0], &ends[0]) &&
        viewport_project(&gui->viewport, relation.ends[1], &ends[1])) {
        stroke((Pen){&gui->viewport, INK_WARNING, 2}, relation.ends, 2, false);
        ui_disc(ends[0], 3.5f, INK_WARNING);
        ui_disc(ends[1], 3.5f, INK_WARNING);
        tag(vec2((ends[0].x + ends[1].x - text_width(FONT_SMALL, text.text)) / 2 - 16,
                 (ends[0].y + ends[1].y) / 2),
            INK_WARNING, text.text);
    }
}

static void draw_section(const Gui *gui, const MeasuredScan *measured) {
    const Section *section = &measured->section;
    const Vec3d extent = vec3d_sub(measured->high, measured->low);
    const Vec3d middle = step_from(measured->low, extent, 0.5);
    const Vec3d normal = section->plane.normal;
    stroke_rectangle((Pen){&gui->viewport, SECTION_INK, 1},
                     step_from(middle, normal, measured->cut_at.position - vec3d_dot(middle, normal)),
                     vec3d_scale(section->right, 0.55 * vec3d_dot(extent, section->right)),
                     vec3d_scale(section->up, 0.55 * vec3d_dot(extent, section->up)));
    draw_section_lines(section, place_in_view, &gui->viewport, INK_SHADE, 4);
    draw_section_lines(section, place_in_view, &gui->viewport, SECTION_INK, 2);
}

void draw_measure_overlay(Gui *gui) {
    const MeasurePanel *panel = &gui->measure;
    const Measurements *kept = gui->state->measurements;
    const MeasuredScan *measured = shown_measures(gui);
    if (gui->side_tab != SIDE_MEASURE) {
        return;
    }
    if (panel->page == PAGE_SECTION && measured && measured->cut_at.axis != NO_SECTION) {
        draw_section(gui, measured);
    } else if (panel->page == PAGE_FEATURES) {
        draw_features(gui, kept);
        for (int i = 0; i < kept->pair_count; i++) {
            draw_pair(gui, kept, kept->pairs[i]);
        }
        const KeptPair picked = {panel->picked[0], panel->picked[1]};
        if (measurements_pair_index(kept, picked) < 0) {
            draw_pair(gui, kept, picked);
        }
    }
}

bool draw_measure_legend(const Gui *gui) {
    const Viewport *view = &gui->viewport;
    bool shows_filled = false;
    for (int i = view->item_count - 1; i >= 0; i--) {
        const KeptComparison *kept = measurements_comparison(gui->state->measurements, view->item_scans[i]);
        if (!view->items[i].is_hidden && kept && view->style.coloring == COLOR_BY_TEXTURE) {
            draw_deviation_scale(begin_legend(view->area, "Deviation: inside to outside", 190, 32),
                                 comparison_scale(&kept->settings));
            return true;
        }
        shows_filled |= !view->items[i].is_hidden && cloud_column(view->items[i].cloud, &FILLED_COLUMN);
    }
    if (shows_filled && view->style.coloring <= COLOR_BY_TINT) {
        draw_key_legend(view->area, "Surface", (Color[]){filled_color()},
                        (Phrase[]){{"Filled, not measured"}}, 1);
        return true;
    }
    return false;
}
