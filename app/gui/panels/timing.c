/* The last scan at a glance: its figures, its stages on their streams, and the scans before it. */
#include "app/gui/panels/panels.h"

enum {
    FIGURES_HEIGHT = 42,
    LANE_NAME_WIDTH = 64,
    AXIS_HEIGHT = 16,
    NARROWEST_NAMED_BAR = 56,
};

static const char *const LANE_NAMES[STREAM_COUNT] = {"Compute", "Transfer", "Side"};

Ink stage_ink(const TimingReport *timing, const char *name) {
    static const Ink INKS[] = {0x5B9BE6FFU, 0x58BFA8FFU, 0xD9A856FFU, 0xA88BE0FFU,
                               0xDE8080FFU, 0x8FBF66FFU, 0x62B6D6FFU, 0xD68CBCFFU};
    for (int i = 0; i < timing->stage_count - 1; i++) {
        if (strcmp(timing->stages[i].name, name) == 0) {
            return INKS[i % COUNT_OF(INKS)];
        }
    }
    return INK_NONE;
}

static void draw_figure(Rect *row, float width, const char *value, const char *name, const char *tooltip) {
    Rect area = cut_left(row, width);
    ui_tooltip(area, tooltip);
    cut_right(&area, GAP);
    label(cut_top(&area, 22), FONT_TITLE, INK_TEXT, value);
    label(cut_top(&area, 16), FONT_SMALL, INK_FAINT, name);
}

static Phrase phrase_rate(double rate) {
    return rate >= 1e9   ? phrase("%s billion", phrase_amount(rate / 1e9).text)
           : rate >= 1e6 ? phrase("%s million", phrase_amount(rate / 1e6).text)
                         : phrase("%s thousand", phrase_amount(rate / 1e3).text);
}

static void draw_figures(const TimingReport *timing, Rect row) {
    const StageTimes *total = &timing->stages[timing->stage_count - 1];
    const bool has_link = isfinite(timing->upload_gb_per_s);
    const float width = MIN(row.width / (has_link ? 5 : 4), 170);
    draw_figure(&row, width, phrase("%s ms", phrase_amount(total->last_ms).text).text,
                total->runs > 1 ? "Last scan" : "First scan (warm-up)",
                "From the first frame's upload to the finished cloud, without the time to take the frames.");
    draw_figure(&row, width,
                isfinite(total->median_ms) ? phrase("%s ms", phrase_amount(total->median_ms).text).text : "–",
                "Median", "Of the recent scans, without the first.");
    draw_figure(&row, width, phrase_rate(timing->points_per_second).text, "Points a second",
                "The last scan's points, over its time.");
    if (has_link) {
        draw_figure(&row, width, phrase("%s GB/s", phrase_amount(timing->upload_gb_per_s).text).text,
                    phrase("Upload; link %s", phrase_amount(timing->link_gb_per_s).text).text,
                    "How fast the frames reached the GPU, beside a plain copy over the same link, in "
                    "gigabytes a second.");
    }
    draw_figure(
        &row, width, phrase_bytes((double)timing->held_bytes).text, "Device memory",
        phrase("Held now. The peak was %s.", phrase_bytes((double)timing->peak_held_bytes).text).text);
}

static void draw_frame_figures(const TimingReport *timing, Rect row) {
    const StageTimes *total = &timing->stages[timing->stage_count - 1];
    const float width = MIN(row.width / 4, 170);
    draw_figure(&row, width, phrase("%s ms", phrase_amount(total->last_ms).text).text, "Last frame",
                "Tracking it, and solving the one before; without the time to read it.");
    if (isfinite(total->median_ms)) {
        draw_figure(&row, width, phrase("%s ms", phrase_amount(total->median_ms).text).text, "Median",
                    "Of the recent frames.");
        draw_figure(&row, width, phrase("%s ms", phrase_amount(total->p95_ms).text).text, "95th percentile",
                    "One recent frame in twenty took longer.");
    }
    draw_figure(&row, width, phrase_bytes((double)timing->held_bytes).text, "Device memory", "Held now.");
}

static void draw_lane(const TimingReport *timing, int lane, Rect track, double span_ms) {
    label(cut_left(&track, LANE_NAME_WIDTH), FONT_SMALL, INK_MUTED, LANE_NAMES[lane]);
    ui_fill(track, INK_FIELD, 3);
    for (int i = 0; i < timing->last_scan.count; i++) {
        const Stage *stage = &timing->last_scan.stages[i];
        if (stage->lane != lane) {
            continue;
        }
        const Rect bar = rect(track.x + track.width * (float)(stage->start_ms / span_ms), track.y,
                              MAX(track.width * (float)(stage->duration_ms / span_ms) - 1, 1), track.height);
        const Ink ink = stage_ink(timing, stage->name);
        ui_fill(bar, ink ? ink : INK_FAINT, 2);
        ui_describe("stage", stage->name, bar);
        const Phrase name = phrase_title(stage->name);
        if (bar.width > MIN(text_width(FONT_SMALL, name.text) + 4, NARROWEST_NAMED_BAR)) {
            label_centered(rect_inset(bar, 2, 0), FONT_SMALL, INK_SEAM, name.text);
        }
        if (ui_is_under_mouse(bar)) {
            ui_tooltip(bar, phrase("%s: %s ms, from %s ms", name.text, phrase_amount(stage->duration_ms).text,
                                   phrase_amount(stage->start_ms).text)
                                .text);
        }
    }
}

static void draw_timeline(const TimingReport *timing, Rect area) {
    bool is_used[STREAM_COUNT] = {false};
    int lane_count = 0;
    double span_ms = 1e-6;
    for (int i = 0; i < timing->last_scan.count; i++) {
        const Stage *stage = &timing->last_scan.stages[i];
        span_ms = MAX(span_ms, stage->start_ms + stage->duration_ms);
        lane_count += !is_used[stage->lane];
        is_used[stage->lane] = true;
    }
    const float height = floorf(MIN((area.height - AXIS_HEIGHT) / (float)MAX(lane_count, 1), 36));
    static const Stream ORDER[] = {STREAM_TRANSFER, STREAM_COMPUTE, STREAM_SIDE};
    for (size_t i = 0; i < COUNT_OF(ORDER); i++) {
        if (is_used[ORDER[i]]) {
            draw_lane(timing, (int)ORDER[i], rect_inset(cut_top(&area, height), 0, 2), span_ms);
        }
    }
    Rect axis = cut_top(&area, AXIS_HEIGHT);
    cut_left(&axis, LANE_NAME_WIDTH);
    label(axis, FONT_SMALL, INK_FAINT, "0");
    label_centered(axis, FONT_SMALL, INK_FAINT, phrase_amount(span_ms / 2).text);
    label_right(axis, FONT_SMALL, INK_FAINT, phrase("%s ms", phrase_amount(span_ms).text).text);
}

static void draw_history(const TimingReport *timing, bool is_of_frames, Rect area) {
    const int count = timing->recent_count;
    float most = 0;
    for (int i = 0; i < count; i++) {
        most = MAX(most, timing->recent_ms[i]);
    }
    ui_fill(area, INK_FIELD, ROUNDING);
    area = rect_inset(area, 8, GAP);
    const Rect title = cut_top(&area, 18);
    label(title, FONT_SMALL, INK_FAINT, is_of_frames ? "Recent frames" : "Recent scans");
    if (!(most > 0)) {
        label_centered(area, FONT_SMALL, INK_FAINT, is_of_frames ? "" : "Needs two scans");
        return;
    }
    label_right(title, FONT_SMALL, INK_FAINT, phrase("%s ms", phrase_amount(most).text).text);
    const float step = MIN(area.width / (float)count, 8);
    for (int i = 0; i < count; i++) {
        const float height = (area.height - 2) * timing->recent_ms[i] / most;
        const Rect bar = rect(area.x + step * (float)i, rect_bottom(area) - height,
                              step > 3 ? step - 1 : MAX(step, 1), height);
        ui_fill(bar, i == count - 1 ? INK_ACCENT_TEXT : INK_ACCENT, 0);
    }
}

void draw_timing(const TimingReport *timing, bool is_of_frames, Rect area) {
    area = rect_inset(area, MARGIN, 10);
    if (area.width > 600) {
        draw_history(timing, is_of_frames, cut_right(&area, roundf(area.width * 0.22f)));
        cut_right(&area, MARGIN);
    }
    (is_of_frames ? draw_frame_figures : draw_figures)(timing, cut_top(&area, FIGURES_HEIGHT));
    cut_top(&area, GAP);
    draw_timeline(timing, area);
}
