/* Three arrows that move the chosen scans along the world's axes, and three rings that turn them. */
#include "app/gui/panels/viewport.h"

enum {
    ARROW_LENGTH = 96, /* In points, as are the next two. */
    RING_RADIUS = 62,
    REACH = 8,
    RING_CORNERS = 49,
    HANDLE_COUNT = 6,
};

typedef struct {
    Vec2 points[RING_CORNERS];
    int count;
} HandleShape;

static bool is_ring(int handle) {
    return handle > 3;
}

static int axis_of(int handle) {
    return (handle - 1) % 3;
}

static Vec3d shown_centre(const Gizmo *gizmo) {
    return gizmo->handle && gizmo->is_previewed ? pose_apply(gizmo->moved_from_world, gizmo->centre)
                                                : gizmo->centre;
}

static double length_per_point(const Viewport *view, Vec3d place) {
    return view_pixel_size(&view->camera, place) * ui_input()->scale;
}

/* Empty if a part of it is behind the camera. */
static HandleShape shape_of(const Viewport *view, int handle) {
    const Vec3d centre = shown_centre(&view->gizmo);
    const int axis = axis_of(handle);
    HandleShape shape = {.count = is_ring(handle) ? RING_CORNERS : 2};
    for (int i = 0; i < shape.count; i++) {
        const double angle = 2 * PI * i / (RING_CORNERS - 1);
        const Vec3d on_ring = vec3d_add(vec3d_scale(world_axis((axis + 1) % 3), RING_RADIUS * cos(angle)),
                                        vec3d_scale(world_axis((axis + 2) % 3), RING_RADIUS * sin(angle)));
        const Vec3d offset = is_ring(handle) ? on_ring : vec3d_scale(world_axis(axis), i * ARROW_LENGTH);
        if (!viewport_project(view, vec3d_add(centre, vec3d_scale(offset, length_per_point(view, centre))),
                              &shape.points[i])) {
            shape.count = 0;
        }
    }
    /* An arrow that points at the operator cannot be dragged along. */
    if (shape.count == 2 && point_distance(shape.points[0], shape.points[1]) < 2 * REACH) {
        shape.count = 0;
    }
    return shape;
}

/* Where `point` lies along a segment: 0 at its start, 1 at its end. */
static float share_along(Vec2 from, Vec2 to, Vec2 point) {
    const Vec2 way = vec2(to.x - from.x, to.y - from.y);
    return ((point.x - from.x) * way.x + (point.y - from.y) * way.y) /
           MAX(square(way.x) + square(way.y), 1e-6f);
}

int gizmo_handle_at(const Viewport *view, Vec2 point) {
    int nearest = 0;
    float least = REACH;
    for (int handle = 1; handle <= HANDLE_COUNT && view->gizmo.is_placed; handle++) {
        const HandleShape shape = shape_of(view, handle);
        for (int i = 1; i < shape.count; i++) {
            const Vec2 from = shape.points[i - 1];
            const Vec2 to = shape.points[i];
            const float share = CLAMP(share_along(from, to, point), 0.0f, 1.0f);
            const float distance = point_distance(
                point, vec2(from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share));
            if (distance < least) {
                least = distance;
                nearest = handle;
            }
        }
    }
    return nearest;
}

/* The angle that the mouse has just swept about the centre, as a turn about `axis`. */
static double swept_angle(const Viewport *view, Vec3d axis, Vec2 before, Vec2 now) {
    Vec2 centre;
    viewport_project(view, view->gizmo.centre, &centre);
    const double clockwise =
        atan2f(now.y - centre.y, now.x - centre.x) - atan2f(before.y - centre.y, before.x - centre.x);
    const Pose view_from_world = view->camera.view_from_world;
    const double away = vec3d_dot(mat3d_apply(view_from_world.rotation, axis),
                                  pose_apply(view_from_world, view->gizmo.centre));
    return remainder(clockwise, 2 * PI) * (away >= 0 ? 1 : -1);
}

void gizmo_drag(Viewport *view) {
    Gizmo *gizmo = &view->gizmo;
    const Input *input = ui_input();
    const Vec2 before = gizmo->is_previewed
                            ? vec2(input->mouse.x - input->motion.x, input->mouse.y - input->motion.y)
                            : view->pressed_at;
    const Vec3d axis = world_axis(axis_of(gizmo->handle));
    if (is_ring(gizmo->handle)) {
        gizmo->amount += swept_angle(view, axis, before, input->mouse);
        const Mat3d turn = mat3d_rotation(vec3d_scale(axis, gizmo->amount));
        gizmo->moved_from_world = (Pose){turn, vec3d_sub(gizmo->centre, mat3d_apply(turn, gizmo->centre))};
    } else {
        const HandleShape arrow = shape_of(view, gizmo->handle);
        if (arrow.count > 0) {
            const float share = share_along(arrow.points[0], arrow.points[1], input->mouse) -
                                share_along(arrow.points[0], arrow.points[1], before);
            gizmo->amount += share * ARROW_LENGTH * length_per_point(view, shown_centre(gizmo));
        }
        gizmo->moved_from_world = (Pose){mat3d_identity(), vec3d_scale(axis, gizmo->amount)};
    }
    gizmo->is_previewed = true;
}

void gizmo_release(Gui *gui) {
    Gizmo *gizmo = &gui->viewport.gizmo;
    if (gizmo->is_previewed) {
        studio_move(gui->studio, target_scans(gui), gizmo->moved_from_world);
        gizmo->centre = shown_centre(gizmo);
        gizmo->requests_done = gui->state->requests_done;
    }
    gizmo->handle = 0;
}

static void draw_handle(const Viewport *view, int handle, bool is_lit) {
    const HandleShape shape = shape_of(view, handle);
    if (shape.count == 0) {
        return;
    }
    const Ink ink = is_lit ? INK_WHITE : AXIS_INKS[axis_of(handle)];
    ui_path(shape.points, shape.count, INK_SHADE, is_ring(handle) ? 4 : 5);
    ui_path(shape.points, shape.count, ink, is_ring(handle) ? 2 : 3);
    if (!is_ring(handle)) {
        const Rect tip = rect_around(shape.points[1], 16, 16);
        ui_disc(shape.points[1], 8, ink);
        label_centered(tip, FONT_SMALL, INK_SEAM, (char[]){(char)('X' + axis_of(handle)), 0});
        ui_describe("control", phrase("Move along %c", 'X' + axis_of(handle)).text, tip);
    }
}

void draw_gizmo(Gui *gui) {
    Viewport *view = &gui->viewport;
    Gizmo *gizmo = &view->gizmo;
    if (!gizmo->is_placed) {
        ViewCamera fitted = view->camera;
        gizmo->is_placed = view->viewer && viewer_fit(view->viewer, &fitted);
        gizmo->centre = fitted.pivot;
    }
    const Vec2 mouse = ui_input()->mouse;
    const int lit = gizmo->handle || view->has_dragged ? gizmo->handle : gizmo_handle_at(view, mouse);
    for (int handle = HANDLE_COUNT; handle >= 1; handle--) {
        draw_handle(view, handle, handle == lit);
    }
    if (gizmo->handle) {
        const Phrase amount = is_ring(gizmo->handle)
                                  ? phrase("%.1f°", gizmo->amount * 180 / PI)
                                  : phrase("%s %s", phrase_amount(gizmo->amount).text, length_unit(gui));
        tag(vec2(mouse.x, mouse.y - 24), INK_TEXT, amount.text);
    }
}
