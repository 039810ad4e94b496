/* The parts of the 3D view. */
#pragma once

#include "app/gui/panels/panels.h"

/* Between the window's points and the picture's pixels. */
static inline Vec2 viewport_pixel(const Viewport *view, Vec2 point) {
    const float scale = ui_input()->scale;
    return vec2((point.x - view->area.x) * scale, (point.y - view->area.y) * scale);
}

/* False if the place is behind the camera. */
static inline bool viewport_project(const Viewport *view, Vec3d place, Vec2 *point) {
    Vec2 pixel = {0};
    const bool is_ahead = view_project(&view->camera, place, &pixel);
    *point = vec2(view->area.x + pixel.x / ui_input()->scale, view->area.y + pixel.y / ui_input()->scale);
    return is_ahead;
}

static inline Vec3d world_axis(int axis) {
    return vec3d(axis == 0, axis == 1, axis == 2);
}

extern const Ink AXIS_INKS[3];

/* viewport_mouse.c: moves the camera, and selects, measures or moves scans as the mode says. */
void viewport_follow_mouse(Gui *gui);
/* viewport_controls.c: the buttons that float over the picture. */
void draw_viewport_controls(Gui *gui);
/* viewport_overlays.c: axes, scale bar, legend, coordinates, the outline in hand and the distance. */
void draw_viewport_overlays(Gui *gui);
/* A card in the lower right corner of `view`. Returns the room below its title. */
Rect begin_legend(Rect view, const char *title, float width, float height);
/* A colour bar with its ends' values, in the lower right corner of `view`. */
void draw_scale_legend(Rect view, const char *title, float low, float high);
/* The same place, for `count` named colours. */
void draw_key_legend(Rect view, const char *title, const Color *colors, const Phrase *names, int count);

/* gizmo.c. The handle under the mouse, or 0. */
int gizmo_handle_at(const Viewport *view, Vec2 point);
void gizmo_drag(Viewport *view);
void gizmo_release(Gui *gui);
void draw_gizmo(Gui *gui);
