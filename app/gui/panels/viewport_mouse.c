#include "app/gui/panels/measure/measure.h"
#include "app/gui/panels/part/part.h"
#include "app/gui/panels/viewport.h"

static const float CLICK_SLACK = 4; /* Points that the mouse may stray in a click. */
static const float LASSO_STEP = 3;
static const double ZOOM_PER_NOTCH = 1.2;

static SelectMode select_mode(void) {
    const int modifiers = ui_input()->modifiers;
    return modifiers & GLFW_MOD_CONTROL ? SELECT_SUBTRACT
           : modifiers & GLFW_MOD_SHIFT ? SELECT_ADD
                                        : SELECT_REPLACE;
}

static bool draws_outline(const Viewport *view) {
    return view->mode == MODE_BOX || view->mode == MODE_LASSO;
}

static void extend_outline(Viewport *view, Vec2 mouse) {
    const Vec2 start = view->pressed_at;
    Vec2 *outline = view->outline;
    outline[0] = start;
    if (view->mode == MODE_BOX) {
        outline[1] = vec2(mouse.x, start.y);
        outline[2] = mouse;
        outline[3] = vec2(start.x, mouse.y);
        view->outline_count = 4;
        return;
    }
    if (view->outline_count == MAX_LASSO_CORNERS) {
        view->outline_count /= 2;
        for (int i = 0; i < view->outline_count; i++) {
            outline[i] = outline[2 * i];
        }
    }
    view->outline_count = MAX(view->outline_count, 1);
    if (point_distance(mouse, outline[view->outline_count - 1]) >= LASSO_STEP) {
        outline[view->outline_count++] = mouse;
    }
}

static void select_outline(Gui *gui) {
    Viewport *view = &gui->viewport;
    for (int i = 0; i < view->outline_count; i++) {
        view->outline[i] = viewport_pixel(view, view->outline[i]);
    }
    double pixel_from_world[12];
    view_matrix(&view->camera, pixel_from_world);
    if (view->outline_count >= 3) {
        studio_select_region(gui->studio, VISIBLE_SCANS, pixel_from_world, view->outline, view->outline_count,
                             select_mode());
    }
    view->outline_count = 0;
}

static void click(Gui *gui) {
    if (gui->state->handheld.is_running || click_to_pick(gui) || click_to_measure(gui)) {
        return;
    }
    Viewport *view = &gui->viewport;
    const bool selects = draws_outline(view) || view->mode == MODE_CLUSTER;
    const bool picks_cluster = view->mode == MODE_CLUSTER && view->has_hover;
    const uint32_t scan =
        view->has_hover && view->hover.item < view->item_count ? view->item_scans[view->hover.item] : 0;
    if (picks_cluster) {
        studio_select_cluster_at(gui->studio, scan, view->hover.index, select_mode());
    } else if (selects && select_mode() == SELECT_REPLACE && count_selected_points(gui) > 0) {
        studio_clear_selection(gui->studio, VISIBLE_SCANS);
    } else if (view->mode == MODE_DISTANCE && view->has_hover) {
        view->end_count %= 2;
        view->ends[view->end_count++] = view->hover.place;
    } else if (view->mode == MODE_MOVE && scan) {
        view->gizmo.centre = view->hover.place;
        if (!is_chosen(gui, scan)) {
            choose_scan(gui, scan, false);
        }
    }
}

static void press(Gui *gui) {
    Viewport *view = &gui->viewport;
    const Input *input = ui_input();
    view->pressed_at = input->mouse;
    view->has_dragged = false;
    view->dragged_with = input->buttons[BUTTON_LEFT] ? BUTTON_LEFT : BUTTON_RIGHT;
    view->is_orbiting = !draws_outline(view) || input->modifiers & GLFW_MOD_ALT;
    if (view->mode == MODE_MOVE && view->dragged_with == BUTTON_LEFT && !view->gizmo.is_previewed) {
        view->gizmo.handle = gizmo_handle_at(view, input->mouse);
        view->gizmo.amount = 0;
    }
    if (view->has_hover) {
        view->camera.pivot = view->hover.place;
    }
}

static void drag(Gui *gui) {
    Viewport *view = &gui->viewport;
    const Input *input = ui_input();
    for (int i = 0; i < input->trail_count; i++) {
        view->has_dragged |= point_distance(input->trail[i], view->pressed_at) > CLICK_SLACK;
    }
    if (!view->has_dragged || input->trail_count == 0) {
        return;
    }
    if (view->gizmo.handle) {
        gizmo_drag(view);
        viewport_show_scans(gui);
    } else if (view->dragged_with != BUTTON_LEFT ||
               (view->mode == MODE_ORBIT && input->modifiers & GLFW_MOD_SHIFT)) {
        view_pan(&view->camera, input->motion.x * input->scale, input->motion.y * input->scale);
    } else if (view->is_orbiting) {
        view_orbit(&view->camera, input->motion.x * input->scale, input->motion.y * input->scale);
    } else {
        for (int i = 0; i < input->trail_count; i++) {
            extend_outline(view, input->trail[i]);
        }
    }
}

static void release(Gui *gui) {
    Viewport *view = &gui->viewport;
    if (view->gizmo.handle) {
        gizmo_release(gui);
    } else if (view->outline_count > 0) {
        select_outline(gui);
    } else if (!view->has_dragged && view->dragged_with == BUTTON_LEFT) {
        click(gui);
    }
    view->has_dragged = false;
}

void viewport_follow_mouse(Gui *gui) {
    Viewport *view = &gui->viewport;
    const Input *input = ui_input();
    const Touch touch = ui_touch_surface("3D view", view->area);
    const Vec2 pixel = viewport_pixel(view, input->mouse);
    view->has_hover =
        touch.is_hovered && !view->has_dragged && viewer_pick(view->viewer, pixel, &view->hover);
    if (touch.is_hovered && view->mode != MODE_ORBIT && view->mode != MODE_MOVE) {
        ui_set_cursor(CURSOR_CROSS);
    }
    if (touch.was_pressed) {
        press(gui);
    } else if (touch.is_held) {
        drag(gui);
    } else if (touch.was_released) {
        release(gui);
    }
    if (touch.was_double_clicked && view->mode == MODE_ORBIT && !view->has_hover) {
        view->needs_fit = true;
    }
    if (touch.is_hovered && !touch.is_held && input->wheel != 0) {
        view->camera.pivot = view->has_hover ? view->hover.place : view->camera.pivot;
        view_zoom(&view->camera, pixel, pow(ZOOM_PER_NOTCH, input->wheel));
    }
}
