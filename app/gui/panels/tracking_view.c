#include "app/gui/commands.h"
#include "app/gui/panels/panels.h"
#include "app/gui/panels/tracking.h"

enum {
    CAPTION_HEIGHT = 24,
    MATURE_AGE = 10, /* In frames. Younger features are drawn in another ink. */
};

typedef enum {
    WISH_NONE,
    WISH_RESTART,
    WISH_CLOSE,
} Wish;

Ink tracking_state_ink(TrackingState state) {
    static const Ink INKS[] = {INK_ACCENT_TEXT, INK_GOOD, INK_WARNING, INK_ERROR};
    return INKS[state];
}

static Wish draw_controls(Gui *gui, Rect row) {
    Tracking *tracking = gui->tracking;
    const PlayerView *view = tracking->view;
    const bool is_over = view->phase >= PLAYER_ENDED;
    const bool offers_play = tracking->is_paused || is_over;
    Wish wish = WISH_NONE;
    const Rect play = cut_left(&row, 84);
    if (button(play, offers_play ? ICON_PLAY : ICON_PAUSE, offers_play ? "Play" : "Pause", LOOK_PLAIN) ||
        is_key_struck(GLFW_KEY_SPACE)) {
        tracking->is_paused = !tracking->is_paused;
        wish = is_over ? WISH_RESTART : wish;
    }
    ui_tooltip(play, "Play or pause (Space)");
    cut_left(&row, GAP);
    wish = icon_button(cut_left(&row, ROW_HEIGHT), ICON_RESTART, "Restart", LOOK_QUIET) ? WISH_RESTART : wish;
    tracking->hurries ^= icon_button(cut_left(&row, ROW_HEIGHT), ICON_BOLT, "Full speed",
                                     tracking->hurries ? LOOK_CHOSEN : LOOK_QUIET);
    player_set_pace(tracking->player, tracking->is_paused, tracking->hurries);

    wish = icon_button(cut_right(&row, ROW_HEIGHT), ICON_CLOSE, "Close the recording", LOOK_QUIET)
               ? WISH_CLOSE
               : wish;
    command_button(gui, cut_right(&row, button_width(ICON_EXPORT, "Trajectory")), DO_EXPORT_TRAJECTORY,
                   "Trajectory", LOOK_QUIET);
    const Phrase time = phrase("%.1f of %.1f s", view->time_s, view->duration_s);
    label_right(rect_inset(cut_right(&row, 120), GAP, 0), FONT_BODY, INK_MUTED, time.text);
    progress_bar(rect_band(rect_inset(row, GAP, 0), 4), (float)(view->time_s / fmax(view->duration_s, 1e-9)));
    return wish;
}

static void draw_features(const PlayerView *view, Rect picture) {
    const float scale = picture.width / (float)view->width;
    const Vec2 first = vec2(picture.x + 0.5f * scale, picture.y + 0.5f * scale);
    for (uint32_t i = 0; i < view->features.count; i++) {
        const Feature *feature = &view->features.features[i];
        const Vec2 now = vec2(first.x + scale * feature->pixel.x, first.y + scale * feature->pixel.y);
        const Vec2 before =
            vec2(first.x + scale * view->earlier_pixels[i].x, first.y + scale * view->earlier_pixels[i].y);
        const Ink ink = feature->age < MATURE_AGE ? INK_WARNING : INK_GOOD;
        line(before, now, ink, 1);
        ui_disc(now, 3, INK_SEAM);
        ui_disc(now, 2, ink);
    }
}

static void draw_frame(Gui *gui, Rect area) {
    Tracking *tracking = gui->tracking;
    const PlayerView *view = tracking->view;
    if (tracking->uploaded_version != view->version) {
        tracking->uploaded_version = view->version;
        upload_colors(&gui->tracking_texture, view->width, view->height, view->picture);
    }
    const Rect title = cut_top(&area, CAPTION_HEIGHT);
    const Rect caption = cut_bottom(&area, CAPTION_HEIGHT);
    const Phrase state = phrase_title(tracking_state_name(view->motion.state));
    const Ink ink = tracking_state_ink(view->motion.state);
    const Rect badge = rect_band(rect(rect_right(title) - 80, title.y - 2, 80, title.height), 20);
    ui_fill(badge, ink_faded(ink, 0x22), 10);
    label_centered(badge, FONT_SMALL, ink, state.text);
    label(rect(title.x, title.y, title.width - 86, title.height), FONT_STRONG, INK_TEXT,
          tracking->path.text[0] ? path_name(tracking->path.text) : "Simulated walk");

    const float scale = MIN(area.width / (float)view->width, area.height / (float)view->height);
    const Rect picture =
        rect_around(rect_middle(area), scale * (float)view->width, scale * (float)view->height);
    ui_fill(area, INK_FIELD, ROUNDING);
    ui_picture(picture, gui->tracking_texture, rect(0, 0, 1, 1), view->version);
    ui_describe("control", "Tracked frame", picture);
    draw_features(view, picture);
    label(
        caption, FONT_SMALL, INK_MUTED,
        phrase("Frame %s, %u features", phrase_count(view->summary.frames).text, view->features.count).text);
    label_right(caption, FONT_SMALL, INK_MUTED,
                phrase("Time offset %.1f ms", 1e3 * view->summary.rig.time_offset_s).text);
    ui_tooltip(caption,
               "Amber features are new. The time offset is added to a frame's stamp to give the IMU's time.");
}

static void draw_path(Tracking *tracking, Rect area) {
    const PlayerView *view = tracking->view;
    const ReplaySummary *summary = &view->summary;
    const Rect title = cut_top(&area, CAPTION_HEIGHT);
    const Rect caption = cut_bottom(&area, CAPTION_HEIGHT);
    label(title, FONT_STRONG, INK_TEXT, "Path");
    if (motion_has_pose(&view->motion)) {
        const double(*covariance)[6] = view->motion.covariance;
        const double sigma_mm = 1e3 * sqrt(covariance[0][0] + covariance[1][1] + covariance[2][2]);
        label_right(
            title, FONT_SMALL, INK_MUTED,
            phrase("%.2f m/s, position ± %.0f mm", vec3d_length(view->motion.velocity_m_s), sigma_mm).text);
    }
    draw_path_view(&tracking->path_view, view, area);
    label(caption, FONT_SMALL, INK_MUTED,
          phrase("%s poses, %.2f m", phrase_count(summary->poses).text, summary->distance_m).text);
    if (summary->compared_poses > 2) {
        label_right(caption, FONT_SMALL, INK_MUTED,
                    phrase("%.1f mm from the truth", 1e3 * summary->error.ate_m).text);
        ui_tooltip(caption, "The RMS distance from the true path, drawn in grey, after a rigid alignment.");
    }
}

void draw_tracking_view(Gui *gui, Rect area) {
    Tracking *tracking = gui->tracking;
    const PlayerView *view = tracking->view;
    ui_fill(area, INK_BAR, 0);
    area = rect_inset(area, MARGIN, GAP);
    const Wish wish = draw_controls(gui, cut_bottom(&area, ROW_HEIGHT));
    cut_bottom(&area, GAP);
    if (view->picture) {
        draw_path(tracking, cut_right(&area, roundf(0.42f * area.width)));
        cut_right(&area, MARGIN);
        draw_frame(gui, area);
    } else if (view->phase == PLAYER_FAILED) {
        Rect column = rect_around(rect_middle(area), MIN(area.width, 480), 140);
        paragraph(&column, FONT_TITLE, INK_TEXT, "This cannot be tracked");
        paragraph(&column, FONT_BODY, INK_MUTED, view->failure.message);
    } else {
        label_centered(area, FONT_BODY, INK_FAINT, "Opening the recording…");
    }
    if (wish == WISH_RESTART) {
        open_tracking(gui, tracking->path.text);
    } else if (wish == WISH_CLOSE) {
        close_tracking(gui);
    }
}
