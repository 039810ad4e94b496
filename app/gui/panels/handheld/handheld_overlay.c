/* A run in the 3D view. The operator looks at the part and only glances here, so all of it is large. */
#include "app/gui/panels/handheld/handheld.h"
#include "app/gui/panels/viewport.h"

#include <ctype.h>

enum {
    BANNER_WIDTH = 420,
    BANNER_HEIGHT = 62,
    ALARM_HEIGHT = 120,
    ALARM_BORDER = 6,
};

static const Color MODEL_COLOR = {150, 190, 235, 255};
static const Color UNSEEN_COLOR = {242, 150, 60, 255};

/* As shares of the scanner's distance from the model's origin: */
static const double BEHIND = 0.7;
static const double ABOVE = 0.22;
static const double FRUSTUM_LENGTH = 0.07;

static void add_item(Viewport *view, GrowingCloud grown, Color tint, bool is_hidden) {
    if (grown.cloud) {
        view->item_scans[view->item_count] = 0;
        view->items[view->item_count++] =
            (ViewerItem){grown.cloud, grown.version, WORLD_FROM_HANDHELD, tint, .is_hidden = is_hidden};
    }
}

void show_handheld_clouds(Gui *gui) {
    const HandheldView *run = &gui->state->handheld;
    if (run->is_running) {
        gui->viewport.item_count = 0;
        add_item(&gui->viewport, run->model, MODEL_COLOR, false);
        add_item(&gui->viewport, run->unseen, UNSEEN_COLOR, gui->handheld.hides_unseen);
    }
}

static Pose in_world(Pose model_from_scanner) {
    return pose_multiply(WORLD_FROM_HANDHELD, model_from_scanner);
}

void follow_scanner(Gui *gui) {
    const HandheldView *run = &gui->state->handheld;
    Viewport *view = &gui->viewport;
    gui->handheld.is_steered |= view->has_dragged || (view->has_hover && ui_input()->wheel != 0);
    if (!run->is_running || !run->model.cloud || gui->handheld.is_steered) {
        return;
    }
    const Pose world_from_scanner = in_world(run->status.model_from_scanner);
    const double distance = vec3d_length(world_from_scanner.translation);
    const Pose scanner_from_view = {mat3d_rotation(vec3d(-ABOVE / (1 + BEHIND), 0, 0)),
                                    vec3d(0, -ABOVE * distance, -BEHIND * distance)};
    view->camera.view_from_world = pose_inverse(pose_multiply(world_from_scanner, scanner_from_view));
    view->camera.pivot = pose_apply(world_from_scanner, vec3d(0, 0, distance));
}

static Ink handheld_ink(HandheldState state) {
    return state == HANDHELD_TRACKING                             ? INK_GOOD
           : state == HANDHELD_LOST || state == HANDHELD_COASTING ? INK_ERROR
                                                                  : INK_WARNING;
}

/* False if it is not in sight. */
static bool draw_frustum(const Viewport *view, Pose world_from_scanner, Ink ink, Vec2 *apex) {
    const double length = FRUSTUM_LENGTH * vec3d_length(world_from_scanner.translation);
    Vec2 corners[5];
    bool is_ahead = viewport_project(view, world_from_scanner.translation, apex);
    for (int i = 0; i < 5; i++) {
        const Vec3d corner = vec3d(i % 4 < 2 ? -0.35 : 0.35, (i + 1) % 4 < 2 ? -0.28 : 0.28, 1);
        is_ahead &=
            viewport_project(view, pose_apply(world_from_scanner, vec3d_scale(corner, length)), &corners[i]);
    }
    if (!is_ahead || !rect_holds(view->area, *apex)) {
        return false;
    }
    for (int i = 0; i < 4; i++) {
        line(*apex, corners[i], ink, 1.5f);
    }
    ui_path(corners, 5, ink, 2);
    ui_disc(*apex, 4, ink);
    return true;
}

/* An arrow near the view's edge, the way that the scanner should go. */
static void draw_way(const Viewport *view, Vec3d step, const char *text) {
    const Vec3d seen = mat3d_apply(view->camera.view_from_world.rotation, step);
    const float angle = (float)atan2(seen.y, seen.x);
    const Vec2 middle = rect_middle(view->area);
    const Vec2 tip = vec2(middle.x + 0.4f * view->area.width * cosf(angle),
                          middle.y + 20 + 0.28f * view->area.height * sinf(angle));
    for (int side = -1; side <= 1; side++) {
        const float length = side ? 18 : 40;
        const float back = angle + 0.6f * (float)side;
        line(tip, vec2(tip.x - length * cosf(back), tip.y - length * sinf(back)), INK_ACCENT_TEXT, 4);
    }
    tag(vec2(tip.x - 84 * cosf(angle), tip.y - 56 * sinf(angle)), INK_ACCENT_TEXT, text);
}

static void draw_poses(const Viewport *view, const HandheldStatus *status) {
    const Pose scanner = in_world(status->model_from_scanner);
    Vec2 apex;
    draw_frustum(view, scanner, status->is_shooting ? INK_WHITE : handheld_ink(status->state), &apex);
    if (!status->next_view.has_view || status->state != HANDHELD_TRACKING) {
        return;
    }
    const Pose next = in_world(status->next_view.model_from_scanner);
    if (draw_frustum(view, next, INK_ACCENT_TEXT, &apex)) {
        tag(vec2(apex.x, apex.y + 20), INK_ACCENT_TEXT, "Next view");
    } else {
        draw_way(view, vec3d_sub(next.translation, scanner.translation), "Next view");
    }
}

static void draw_steadiness(Rect area, const HandheldStatus *status) {
    label(cut_left(&area, 76), FONT_SMALL, INK_MUTED, "Steadiness");
    const Rect bar = rect_band(area, 8);
    ui_fill(bar, INK_CONTROL, 4);
    ui_fill(rect(bar.x, bar.y, bar.width * (float)status->steadiness, bar.height),
            status->is_steady ? INK_GOOD : INK_WARNING, 4);
    ui_fill(rect(bar.x + bar.width * (float)STEADY_ENOUGH - 1, bar.y - 3, 2, 14), INK_TEXT, 0);
}

static void draw_banner(Rect view, const HandheldStatus *status) {
    const float width = MIN(BANNER_WIDTH, view.width - 20);
    Rect card = rect(roundf(rect_middle(view).x - width / 2), view.y + 10, width, BANNER_HEIGHT);
    ui_fill(card, INK_CARD, 6);
    card = rect_inset(card, MARGIN, 8);
    Rect row = cut_top(&card, 26);
    const Phrase state = phrase_title(handheld_state_name(status->state));
    ui_disc(rect_middle(cut_left(&row, 12)), 6, handheld_ink(status->state));
    cut_left(&row, 8);
    label(cut_left(&row, text_width(FONT_TITLE, state.text) + MARGIN), FONT_TITLE,
          handheld_ink(status->state), state.text);
    label_right(row, FONT_BODY, INK_TEXT, handheld_advice(status));
    draw_steadiness(card, status);
}

static void draw_alarm(Rect view, const HandheldStatus *status) {
    const bool is_lost = status->state != HANDHELD_RECOVERING;
    const Ink ground = is_lost ? 0xB3261EF0U : 0x8A5A00F0U;
    Rect rest = view;
    Rect band = cut_top(&rest, MIN(ALARM_HEIGHT, view.height / 4));
    ui_fill(band, ground, 0);
    ui_fill(cut_left(&rest, ALARM_BORDER), ground, 0);
    ui_fill(cut_right(&rest, ALARM_BORDER), ground, 0);
    ui_fill(cut_bottom(&rest, ALARM_BORDER), ground, 0);
    band = rect_band(band, 66);
    label_centered(cut_top(&band, 42), FONT_ALARM, INK_WHITE,
                   is_lost ? "Tracking lost" : "Finding the model");
    const char *advice = handheld_advice(status);
    const char *colon = strchr(advice, ':');
    label_centered(band, FONT_TITLE, INK_WHITE,
                   colon ? phrase("%c%s", toupper((unsigned char)colon[2]), colon + 3).text : advice);
}

void draw_handheld_overlay(Gui *gui) {
    const HandheldView *run = &gui->state->handheld;
    const Viewport *view = &gui->viewport;
    const HandheldState state = run->status.state;
    ui_begin_clip(view->area);
    if (run->model.cloud) {
        draw_poses(view, &run->status);
    }
    if (run->unseen.cloud && !gui->handheld.hides_unseen) {
        draw_key_legend(view->area, "Surface", (Color[]){MODEL_COLOR, UNSEEN_COLOR},
                        (Phrase[]){{"Scanned"}, {"Still unseen"}}, 2);
    }
    (state == HANDHELD_STARTING || state == HANDHELD_TRACKING ? draw_banner : draw_alarm)(view->area,
                                                                                          &run->status);
    ui_end_clip();
}
