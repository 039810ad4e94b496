#include "app/gui/panels/measure/measure.h"
#include "app/gui/panels/part/part.h"
#include "app/gui/panels/viewport.h"

enum {
    INSET = 10,
    AXIS_LENGTH = 26,
    LONGEST_SCALE_BAR = 130,
    LEGEND_WIDTH = 170,
    KEY_ROW = 18,
    ROOM_FOR_ONE_ROW = 680, /* Of the scale bar, the coordinates and a legend. */
    LISTED_CLUSTERS = 8,
};

const Ink AXIS_INKS[3] = {0xF0665EFFU, 0x6CCB6AFFU, 0x5C9DFFFFU};

static void draw_axes(const Viewport *view, Vec2 origin) {
    /* Those that point away go first, so that the others cover them. */
    for (int is_near = 0; is_near < 2; is_near++) {
        for (int axis = 0; axis < 3; axis++) {
            const Vec3d way = mat3d_apply(view->camera.view_from_world.rotation, world_axis(axis));
            if ((way.z <= 0) == is_near) {
                const Vec2 tip =
                    vec2(origin.x + (float)way.x * AXIS_LENGTH, origin.y + (float)way.y * AXIS_LENGTH);
                line(origin, tip, AXIS_INKS[axis], 2);
                ui_disc(tip, 8, AXIS_INKS[axis]);
                label_centered(rect_around(tip, 16, 16), FONT_SMALL, INK_SEAM,
                               (char[]){(char)('X' + axis), 0});
            }
        }
    }
}

static void draw_scale_bar(const Gui *gui, Vec2 start) {
    const Viewport *view = &gui->viewport;
    const double per_point = view_pixel_size(&view->camera, view->camera.pivot) * ui_input()->scale;
    if (!(per_point > 0) || !isfinite(per_point)) {
        return;
    }
    const double most = per_point * LONGEST_SCALE_BAR;
    const double decade = pow(10, floor(log10(most)));
    const double length = decade * (most >= 5 * decade ? 5 : most >= 2 * decade ? 2 : 1);
    const float width = (float)(length / per_point);
    ui_fill(rect(start.x - 8, start.y - 22, width + 17, 30), INK_CARD, ROUNDING);
    ui_fill(rect(start.x, start.y, width, 1), INK_TEXT, 0);
    ui_fill(rect(start.x, start.y - 4, 1, 5), INK_TEXT, 0);
    ui_fill(rect(start.x + width, start.y - 4, 1, 5), INK_TEXT, 0);
    label_centered(rect(start.x - 8, start.y - 20, width + 17, 16), FONT_SMALL, INK_TEXT,
                   phrase("%g %s", length, length_unit(gui)).text);
}

Rect begin_legend(Rect view, const char *title, float width, float height) {
    const float whole = height + KEY_ROW + 14;
    Rect card = rect(rect_right(view) - INSET - width, rect_bottom(view) - INSET - whole, width, whole);
    ui_fill(card, INK_CARD, 6);
    card = rect_inset(card, 10, 7);
    label(cut_top(&card, KEY_ROW), FONT_SMALL, INK_MUTED, title);
    return card;
}

void draw_scale_legend(Rect view, const char *title, float low, float high) {
    Rect card = begin_legend(view, title, LEGEND_WIDTH, 14 + KEY_ROW);
    const Rect bar = rect_band(cut_top(&card, 14), 8);
    for (int x = 0; x < (int)bar.width; x += 2) {
        const float share = (float)x / bar.width;
        const Color color = scale_color(share);
        ui_fill(rect(bar.x + (float)x, bar.y, 2, bar.height), ink_of(color), 0);
    }
    label(card, FONT_SMALL, INK_TEXT, phrase_amount(low).text);
    label_right(card, FONT_SMALL, INK_TEXT, phrase_amount(high).text);
}

void draw_key_legend(Rect view, const char *title, const Color *colors, const Phrase *names, int count) {
    float width = text_width(FONT_SMALL, title);
    for (int i = 0; i < count; i++) {
        width = MAX(width, text_width(FONT_SMALL, names[i].text) + 16);
    }
    Rect card = begin_legend(view, title, width + 20, (float)(count * KEY_ROW));
    for (int i = 0; i < count; i++) {
        Rect row = cut_top(&card, KEY_ROW);
        const Rect swatch = rect_band(cut_left(&row, 10), 10);
        ui_fill(swatch, ink_of(colors[i]), 2);
        ui_outline(swatch, ink_faded(INK_WHITE, 0x40), 2);
        cut_left(&row, GAP);
        label(row, FONT_SMALL, INK_TEXT, names[i].text);
    }
}

static bool shows_column(const Viewport *view, const ColumnType *type) {
    for (int i = 0; i < view->item_count; i++) {
        if (!view->items[i].is_hidden && cloud_column(view->items[i].cloud, type)) {
            return true;
        }
    }
    return false;
}

static void draw_cluster_legend(const Viewport *view) {
    if (!shows_column(view, &LABEL_COLUMN)) {
        draw_key_legend(view->area, "No clusters yet: see Tools", NULL, NULL, 0);
        return;
    }
    Rect card = begin_legend(view->area, "Clusters", LEGEND_WIDTH, 14 + KEY_ROW);
    Rect bar = rect_band(cut_top(&card, 14), 8);
    const float step = (bar.width + 2) / LISTED_CLUSTERS;
    for (int i = 0; i < LISTED_CLUSTERS; i++) {
        ui_fill(cut_left(&bar, step - 2), ink_of(label_color(i)), 2);
        cut_left(&bar, 2);
    }
    label(card, FONT_SMALL, INK_TEXT, "Largest");
    label_right(card, FONT_SMALL, INK_TEXT, "Smaller");
}

static void draw_legend(const Gui *gui) {
    const Viewport *view = &gui->viewport;
    const Coloring coloring = view->style.coloring;
    if (coloring == COLOR_BY_SIGMA && !shows_column(view, &SIGMA_COLUMN)) {
        draw_key_legend(view->area, "These points have no sigma", NULL, NULL, 0);
    } else if (coloring == COLOR_BY_DEPTH || coloring == COLOR_BY_SIGMA) {
        const Phrase title =
            phrase("%s, %s", coloring == COLOR_BY_DEPTH ? "Depth" : "Sigma", length_unit(gui));
        draw_scale_legend(view->area, title.text, view->frame.scale_low, view->frame.scale_high);
    } else if (coloring == COLOR_BY_NORMAL) {
        const Color colors[] = {{255, 128, 128, 255}, {128, 255, 128, 255}, {128, 128, 255, 255}};
        draw_key_legend(view->area, "Facing", colors, (Phrase[]){{"Right"}, {"Up"}, {"The scanner"}}, 3);
    } else if (coloring == COLOR_BY_CLUSTER) {
        draw_cluster_legend(view);
    }
}

static void draw_marker(const Viewport *view, Vec3d place, Ink ink) {
    Vec2 point;
    if (viewport_project(view, place, &point)) {
        ui_disc(point, 5, INK_SEAM);
        ui_disc(point, 3.5f, ink);
    }
}

static void draw_distance(const Gui *gui) {
    const Viewport *view = &gui->viewport;
    const Vec3d end = view->end_count == 2 ? view->ends[1] : view->hover.place;
    Vec2 from;
    Vec2 to;
    if ((view->end_count == 2 || (view->end_count == 1 && view->has_hover)) &&
        viewport_project(view, view->ends[0], &from) && viewport_project(view, end, &to)) {
        const Vec3d step = vec3d_sub(end, view->ends[0]);
        const Vec2 middle = vec2((from.x + to.x) / 2, MAX(MIN(from.y, to.y) - 46, view->area.y + 70));
        line(from, to, INK_SEAM, 4);
        line(from, to, INK_WARNING, 2);
        tag(middle, INK_WARNING, phrase("%.3f %s", vec3d_length(step), length_unit(gui)).text);
        if (view->end_count == 2) {
            tag(vec2(middle.x, middle.y + 23), INK_MUTED,
                phrase("ΔX %.3f   ΔY %.3f   ΔZ %.3f", step.x, step.y, step.z).text);
        }
    }
    for (int i = 0; i < view->end_count; i++) {
        draw_marker(view, view->ends[i], INK_WARNING);
    }
}

static void draw_outline(const Viewport *view) {
    const Vec2 *corners = view->outline;
    if (view->mode == MODE_BOX) {
        const Rect box = rect(MIN(corners[0].x, corners[2].x), MIN(corners[0].y, corners[2].y),
                              fabsf(corners[2].x - corners[0].x), fabsf(corners[2].y - corners[0].y));
        ui_fill(box, INK_CHOSEN, 0);
        ui_outline(rect_inset(box, -1, -1), INK_SEAM, 0);
        ui_outline(box, INK_WHITE, 0);
    } else {
        ui_path(corners, view->outline_count, INK_SHADE, 4);
        ui_path(corners, view->outline_count, INK_WHITE, 2);
        line(corners[view->outline_count - 1], corners[0], ink_faded(INK_WHITE, 0xA0), 1);
    }
}

void draw_viewport_overlays(Gui *gui) {
    const Viewport *view = &gui->viewport;
    const Rect room = rect_inset(view->area, INSET, INSET);
    if (gui->part.picking.is_on) {
        draw_picking_overlay(gui);
        return;
    }
    draw_measure_overlay(gui);
    draw_axes(view, vec2(room.x + 36, rect_bottom(room) - 36));
    draw_scale_bar(gui, vec2(room.x + 92, rect_bottom(room) - 8));
    if (!draw_measure_legend(gui)) {
        draw_legend(gui);
    }
    draw_distance(gui);
    if (view->outline_count > 0) {
        draw_outline(view);
    } else if (view->has_dragged && !view->gizmo.handle) {
        draw_marker(view, view->camera.pivot, INK_WHITE);
    }
    if (view->mode == MODE_MOVE) {
        draw_gizmo(gui);
    }
    if (view->has_hover) {
        const Vec3d place = view->hover.place;
        const float lift = room.width < ROOM_FOR_ONE_ROW ? 64 : 11;
        tag(vec2(rect_middle(room).x + 20, rect_bottom(room) - lift), INK_TEXT,
            phrase("X %.3f   Y %.3f   Z %.3f %s", place.x, place.y, place.z, length_unit(gui)).text);
    }
}
