/* A tracked path and its camera in 3D, over a grid that lies level below it. */
#include "app/gui/panels/tracking.h"

#include <GLFW/glfw3.h>

enum {
    GRID_LINES = 4 /* On either side of the middle. */
};

/* Kept in sight about the path, so that the jitter of a camera at rest does not fill the view. */
static const double MARGIN_M = 0.12;

typedef struct {
    const ViewCamera *camera;
    Rect area;
} Canvas;

typedef struct {
    Vec3d low, high;
} Extent;

/* A ViewCamera's world has y down, and odometry's has z up. */
static Vec3d staged(Vec3d place) {
    return vec3d(-place.y, -place.z, place.x);
}

PathView path_view(void) {
    PathView view = {.camera = view_camera(1, 1)};
    view_go_round(&view.camera, 0.5, 0.45);
    return view;
}

static bool project(const Canvas *canvas, Vec3d place, Vec2 *point) {
    const float far_outside = 1e5f;
    Vec2 pixel = {0};
    const bool is_ahead = view_project(canvas->camera, staged(place), &pixel);
    *point = vec2(canvas->area.x + pixel.x, canvas->area.y + pixel.y);
    return is_ahead && fabsf(pixel.x) + fabsf(pixel.y) < far_outside;
}

static void draw_segment(const Canvas *canvas, Vec3d from, Vec3d to, Ink ink, float width) {
    Vec2 ends[2];
    if (project(canvas, from, &ends[0]) && project(canvas, to, &ends[1])) {
        line(ends[0], ends[1], ink, width);
    }
}

static Extent measure_trail(const PlayerView *view) {
    const Vec3d last = view->summary.last_pose.world_from_imu.translation;
    Extent extent = {last, last};
    for (uint32_t i = 0; i < view->trail_count; i++) {
        const Vec3d p = vec3_widen(view->trail[i].position);
        extent.low = vec3d(fmin(extent.low.x, p.x), fmin(extent.low.y, p.y), fmin(extent.low.z, p.z));
        extent.high = vec3d(fmax(extent.high.x, p.x), fmax(extent.high.y, p.y), fmax(extent.high.z, p.z));
    }
    const Vec3d margin = vec3d(MARGIN_M, MARGIN_M, MARGIN_M);
    return (Extent){vec3d_sub(extent.low, margin), vec3d_add(extent.high, margin)};
}

static void steer(PathView *path, Extent extent, Rect area) {
    const Input *input = ui_input();
    const Touch touch = ui_touch_surface("Path in 3D", area);
    ViewCamera *camera = &path->camera;
    camera->width = (uint32_t)MAX(area.width, 1);
    camera->height = (uint32_t)MAX(area.height, 1);
    if (touch.is_held && input->buttons[BUTTON_LEFT] && !(input->modifiers & GLFW_MOD_SHIFT)) {
        view_orbit(camera, input->motion.x, input->motion.y);
    } else if (touch.is_held) {
        view_pan(camera, input->motion.x, input->motion.y);
        path->is_steered = true;
    } else if (touch.is_hovered && input->wheel != 0) {
        view_zoom(camera, vec2(input->mouse.x - area.x, input->mouse.y - area.y), pow(1.2, input->wheel));
        path->is_steered = true;
    }
    path->is_steered &= !touch.was_double_clicked && !is_key_struck(GLFW_KEY_F);
    if (!path->is_steered) {
        Vec3d corners[8];
        for (int i = 0; i < 8; i++) {
            corners[i] =
                staged(vec3d(i & 1 ? extent.high.x : extent.low.x, i & 2 ? extent.high.y : extent.low.y,
                             i & 4 ? extent.high.z : extent.low.z));
        }
        view_frame(camera, corners, COUNT_OF(corners));
    }
}

/* Returns its spacing: 1, 2 or 5 times a power of ten. */
static double draw_grid(const Canvas *canvas, Extent extent) {
    const double least =
        fmax(extent.high.x - extent.low.x, extent.high.y - extent.low.y) / (2 * GRID_LINES - 1);
    const double decade = pow(10.0, floor(log10(least)));
    const double step = decade * (least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
    const Vec3d middle = vec3d(step * round(0.5 * (extent.low.x + extent.high.x) / step),
                               step * round(0.5 * (extent.low.y + extent.high.y) / step), extent.low.z);
    const double reach = GRID_LINES * step;
    for (int i = -GRID_LINES; i <= GRID_LINES; i++) {
        draw_segment(canvas, vec3d_add(middle, vec3d(i * step, -reach, 0)),
                     vec3d_add(middle, vec3d(i * step, reach, 0)), INK_LINE, 1);
        draw_segment(canvas, vec3d_add(middle, vec3d(-reach, i * step, 0)),
                     vec3d_add(middle, vec3d(reach, i * step, 0)), INK_LINE, 1);
    }
    return step;
}

static void draw_trail(const Canvas *canvas, const PlayerView *view) {
    const Pose from_truth = pose_inverse(view->summary.error.truth_from_estimate);
    const TrailPoint *trail = view->trail;
    for (uint32_t i = 1; i < view->trail_count; i++) {
        draw_segment(canvas, pose_apply(from_truth, vec3_widen(trail[i - 1].truth)),
                     pose_apply(from_truth, vec3_widen(trail[i].truth)), INK_FAINT, 1);
    }
    for (uint32_t i = 1; i < view->trail_count; i++) {
        if (trail[i].restarts == trail[i - 1].restarts) {
            draw_segment(canvas, vec3_widen(trail[i - 1].position), vec3_widen(trail[i].position),
                         INK_ACCENT_TEXT, 1.5f);
        }
    }
}

/* As the pyramid of its view, with a line down to the grid. */
static void draw_camera(const Canvas *canvas, const PlayerView *view, double floor_z) {
    const Pose world_from_imu = view->summary.last_pose.world_from_imu;
    const Pose world_from_camera = pose_multiply(world_from_imu, view->summary.rig.imu_from_camera);
    const Vec3d apex = world_from_camera.translation;
    const double size = 26.0 * view_pixel_size(canvas->camera, staged(apex));
    const Ink ink = tracking_state_ink(view->motion.state);
    const Vec3d corners[] = {{-0.8, -0.5, 1}, {0.8, -0.5, 1}, {0.8, 0.5, 1}, {-0.8, 0.5, 1}};
    draw_segment(canvas, apex, vec3d(apex.x, apex.y, floor_z), INK_LINE, 1);
    draw_segment(canvas, apex, world_from_imu.translation, ink, 1);
    for (int i = 0; i < 4; i++) {
        const Vec3d corner = pose_apply(world_from_camera, vec3d_scale(corners[i], size));
        draw_segment(canvas, apex, corner, ink, 1.5f);
        draw_segment(canvas, corner, pose_apply(world_from_camera, vec3d_scale(corners[(i + 1) % 4], size)),
                     ink, 1.5f);
    }
}

void draw_path_view(PathView *path, const PlayerView *view, Rect area) {
    ui_fill(area, INK_FIELD, ROUNDING);
    if (view->summary.poses == 0) {
        label_centered(area, FONT_SMALL, INK_FAINT, "No pose yet");
        return;
    }
    const Extent extent = measure_trail(view);
    steer(path, extent, area);
    const Canvas canvas = {&path->camera, area};
    ui_begin_clip(area);
    const double step = draw_grid(&canvas, extent);
    draw_trail(&canvas, view);
    draw_camera(&canvas, view, extent.low.z);
    ui_end_clip();
    area = rect_inset(area, 8, 2);
    label(cut_bottom(&area, LINE_HEIGHT), FONT_SMALL, INK_FAINT, phrase("Grid %g m", step).text);
}
