/* Picking the same three places on two scans. They are drawn side by side, each as its scanner saw it and
 * turning about its own middle, so that neither ever covers the other. */
#include "app/gui/commands.h"
#include "app/gui/panels/part/part.h"
#include "app/gui/panels/viewport.h"

enum {
    MARKER_RADIUS = 10,
    FITTED_SIDE_PX = 1000,
};

static const Ink MARKER_INKS[PICKED_PAIRS] = {0xFF8A7AFFU, 0x7FDD8AFFU, 0xFFD24DFFU};

static void measure_scans(Gui *gui) {
    Picking *picking = &gui->part.picking;
    Viewer *viewer = gui->viewport.viewer;
    picking->radius = 0.0;
    for (int side = 0; viewer && side < 2; side++) {
        const StudioScan *scan = state_find_scan(gui->state, picking->picked.scans[side]);
        const ViewerItem item = {scan->cloud, scan->version, .world_from_cloud.rotation = mat3d_identity()};
        ViewCamera camera = view_camera(FITTED_SIDE_PX, FITTED_SIDE_PX);
        if (scan->cloud && viewer_show(viewer, &item, 1, &(Error){0}) && viewer_fit(viewer, &camera)) {
            picking->middles[side] = camera.pivot;
            picking->radius =
                fmax(picking->radius, view_pixel_size(&camera, camera.pivot) * FITTED_SIDE_PX / 2);
        }
    }
    view_turn_to(&gui->viewport.camera, VIEW_FRONT);
    gui->viewport.needs_fit = true;
    viewport_show_scans(gui);
}

void begin_picking(Gui *gui) {
    const PartScans scans = part_scans(gui);
    const AlignOutcome *aligned = gui->state->aligned;
    uint32_t moving = scans.ids[scans.count - 1];
    for (int i = 0; aligned && i < aligned->scan_count; i++) {
        const AlignedScan *scan = &aligned->scans[i];
        moving = !scan->is_placed && state_find_scan(gui->state, scan->id) ? scan->id : moving;
    }
    show_part_panel(gui);
    viewport_set_mode(gui, MODE_ORBIT);
    gui->part.picking = (Picking){true, .picked.scans = {scans.ids[scans.ids[0] == moving], moving}};
    measure_scans(gui);
}

void end_picking(Gui *gui) {
    if (gui->part.picking.is_on) {
        gui->part.picking.is_on = false;
        gui->viewport.needs_fit = true;
    }
}

void arrange_for_picking(Gui *gui) {
    Picking *picking = &gui->part.picking;
    Viewport *view = &gui->viewport;
    const uint32_t *scans = picking->picked.scans;
    if (!picking->is_on || !state_find_scan(gui->state, scans[0]) || !state_find_scan(gui->state, scans[1])) {
        end_picking(gui);
        return;
    }
    view->camera.pivot = vec3d(0, 0, 0);
    for (int side = 0; side < 2; side++) {
        const Vec3d right = view->camera.view_from_world.rotation.rows[0];
        const Vec3d place = vec3d_scale(right, side ? picking->radius : -picking->radius);
        picking->shown_from_scan[side] = (Pose){mat3d_identity(), vec3d_sub(place, picking->middles[side])};
    }
    for (int i = 0; i < view->item_count; i++) {
        const int side = view->item_scans[i] == scans[1];
        view->items[i].is_hidden = view->item_scans[i] != scans[side];
        if (!view->items[i].is_hidden) {
            view->items[i].world_from_cloud = picking->shown_from_scan[side];
        }
    }
}

static bool is_complete(const Picking *picking) {
    return picking->counts[0] == PICKED_PAIRS && picking->counts[1] == PICKED_PAIRS;
}

bool click_to_pick(Gui *gui) {
    Picking *picking = &gui->part.picking;
    const Viewport *view = &gui->viewport;
    if (!picking->is_on || !view->has_hover) {
        return picking->is_on;
    }
    const int side = view->item_scans[view->hover.item] == picking->picked.scans[1];
    if (picking->counts[side] < PICKED_PAIRS) {
        picking->picked.places[side][picking->counts[side]++] =
            vec3d_sub(view->hover.place, picking->shown_from_scan[side].translation);
        picking->last_side = side;
        if (is_complete(picking)) {
            studio_align_picked(gui->studio, &picking->picked);
        }
    }
    return true;
}

static const char *name_of(const Gui *gui, int side) {
    return state_find_scan(gui->state, gui->part.picking.picked.scans[side])->name;
}

static void draw_marker(Vec2 point, int number, bool is_set) {
    ui_disc(point, MARKER_RADIUS + 1.5f, INK_SEAM);
    ui_disc(point, MARKER_RADIUS, is_set ? MARKER_INKS[number] : INK_CONTROL);
    label_centered(rect_around(point, 2 * MARKER_RADIUS, 2 * MARKER_RADIUS), FONT_STRONG,
                   is_set ? INK_SEAM : INK_FAINT, phrase("%d", number + 1).text);
}

void draw_picking_overlay(Gui *gui) {
    const Picking *picking = &gui->part.picking;
    const Rect area = gui->viewport.area;
    for (int side = 0; side < 2; side++) {
        tag(vec2(area.x + area.width * (side ? 0.75f : 0.25f), rect_bottom(area) - 22), INK_TEXT,
            phrase("%s %s", name_of(gui, side), side ? "moves" : "stays").text);
        for (int i = 0; i < PICKED_PAIRS && i < picking->counts[side]; i++) {
            Vec2 point;
            const Vec3d place =
                vec3d_add(picking->picked.places[side][i], picking->shown_from_scan[side].translation);
            if (viewport_project(&gui->viewport, place, &point)) {
                draw_marker(point, i, true);
                ui_describe("text", phrase("Point %d on %s", i + 1, name_of(gui, side)).text,
                            rect_around(point, 2, 2));
            }
        }
    }
    const int next = picking->counts[1] < picking->counts[0];
    if (!is_complete(picking)) {
        tag(vec2(rect_middle(area).x, area.y + 30), INK_TEXT,
            phrase("Click place %d on %s", picking->counts[next] + 1, name_of(gui, next)).text);
    }
    if (gui->viewport.has_hover) {
        ui_set_cursor(CURSOR_CROSS);
    }
}

/* To the neighbour in the list that is not on the other side. */
static void step_scan(Gui *gui, int side, int step) {
    Picking *picking = &gui->part.picking;
    const StudioState *state = gui->state;
    int index = (int)(state_find_scan(state, picking->picked.scans[side]) - state->scans);
    do {
        index = (index + step + state->scan_count) % state->scan_count;
    } while (state->scans[index].id == picking->picked.scans[!side]);
    picking->picked.scans[side] = state->scans[index].id;
    picking->counts[side] = 0;
    measure_scans(gui);
}

static void draw_side(Gui *gui, Rect *column, int side) {
    ui_begin_scope(side);
    Rect row = cut_top(column, ROW_HEIGHT);
    label(cut_left(&row, 50), FONT_BODY, INK_MUTED, side ? "Moves" : "Stays");
    for (int i = PICKED_PAIRS - 1; i >= 0; i--) {
        draw_marker(rect_middle(cut_right(&row, 25)), i, i < gui->part.picking.counts[side]);
    }
    cut_right(&row, GAP);
    if (icon_button(cut_left(&row, 24), ICON_ANGLE_LEFT, "The scan before", LOOK_PLAIN)) {
        step_scan(gui, side, -1);
    }
    if (icon_button(cut_right(&row, 24), ICON_ANGLE_RIGHT, "The next scan", LOOK_PLAIN)) {
        step_scan(gui, side, 1);
    }
    label_centered(row, FONT_BODY, INK_TEXT, name_of(gui, side));
    cut_top(column, GAP);
    ui_end_scope();
}

void draw_picking_page(Gui *gui, Rect *column) {
    Picking *picking = &gui->part.picking;
    heading(column, "Pick points");
    paragraph(
        column, FONT_BODY, INK_MUTED,
        "Click the same three places on both scans, far apart and not in a line. Near is good enough: the "
        "last click starts the fine alignment.");
    cut_top(column, GAP);
    draw_side(gui, column, 0);
    draw_side(gui, column, 1);
    cut_top(column, GAP);
    Rect row = cut_top(column, ROW_HEIGHT);
    const int side = picking->counts[picking->last_side] > 0 ? picking->last_side : !picking->last_side;
    ui_begin_disabled(picking->counts[side] == 0);
    const Rect back = cut_left(&row, (row.width - GAP) / 2);
    if ((button(back, ICON_UNDO, "Take back", LOOK_PLAIN) || is_key_struck(GLFW_KEY_BACKSPACE)) &&
        picking->counts[side] > 0) {
        picking->counts[side]--;
        picking->last_side = picking->counts[1] >= picking->counts[0];
        dismiss_notice(gui);
    }
    ui_tooltip(back, "The last point (Backspace)");
    ui_end_disabled();
    cut_left(&row, GAP);
    if (button(row, NULL, "Leave", LOOK_PLAIN)) {
        end_picking(gui);
    }
}
