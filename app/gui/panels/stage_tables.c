/* The timing report in numbers. */
#include "app/gui/commands.h"
#include "app/gui/panels/panels.h"

enum {
    NAME_WIDTH = 130,
    CELL_WIDTH = 84,
    BAR_WIDTH = 240,
    TABLE_WIDTH = NAME_WIDTH + 5 * CELL_WIDTH,
};

/* Returns what is left of the row. */
static Rect draw_row(Rect *column, Ink swatch, Ink ink, const char *name, const Phrase *cells, int count) {
    Rect row = cut_top(column, LINE_HEIGHT);
    const float cell_width = MIN(CELL_WIDTH, (row.width - NAME_WIDTH) / (float)count);
    Rect first = cut_left(&row, NAME_WIDTH);
    ui_fill(rect_band(cut_left(&first, 8), 8), swatch, 2);
    label(rect_inset(first, 8, 0), FONT_SMALL, ink, phrase_title(name).text);
    for (int i = 0; i < count; i++) {
        label_right(cut_left(&row, cell_width), FONT_SMALL, ink, cells[i].text);
    }
    return row;
}

static void draw_times(Rect *column, const TimingReport *timing, const char *title, const StageTimes *times,
                       int count) {
    if (count == 0) {
        return;
    }
    draw_row(column, INK_NONE, INK_FAINT, title,
             (Phrase[]){{"Last, ms"}, {"Median"}, {"95th pct."}, {"Warm-up"}, {"Runs"}}, 5);
    ui_fill(rect(column->x, column->y, MIN(column->width, TABLE_WIDTH), 1), INK_LINE, 0);
    cut_top(column, 3);
    for (const StageTimes *stage = times; stage < times + count; stage++) {
        const Phrase cells[] = {phrase_amount(stage->last_ms), phrase_amount(stage->median_ms),
                                phrase_amount(stage->p95_ms), phrase_amount(stage->warm_up_ms),
                                phrase_count(stage->runs)};
        const Ink swatch = times == timing->stages ? stage_ink(timing, stage->name) : INK_NONE;
        draw_row(column, swatch, strcmp(stage->name, "total") == 0 ? INK_ACCENT_TEXT : INK_TEXT, stage->name,
                 cells, COUNT_OF(cells));
    }
    cut_top(column, GAP);
}

void draw_stage_table(const TimingReport *timing, bool is_of_frames, Rect area) {
    Rect column = rect_inset(ui_begin_pane("stages", area), MARGIN, GAP);
    const bool has_room_beside = column.width >= 2 * TABLE_WIDTH + 40 && timing->stage_count > 0;
    Rect beside = cut_right(&column, has_room_beside ? column.width - TABLE_WIDTH - 40 : 0);
    draw_times(&column, timing, is_of_frames ? "Stage of a frame" : "Stage of a scan", timing->stages,
               timing->stage_count);
    draw_times(has_room_beside ? &beside : &column, timing, "Other work", timing->tools, timing->tool_count);
    ui_end_pane(beside.y > column.y ? beside : column);
}

/* The CPU reads the frames where they lie, so the upload has no counterpart. It counts in the total. */
static double speed_up_of(const StageComparison *stage) {
    return strcmp(stage->name, "upload") == 0 ? NAN : stage->cpu_ms / stage->gpu_ms;
}

static void draw_comparison(const TimingReport *timing, Rect area) {
    Rect column = rect_inset(ui_begin_pane("comparison", area), MARGIN, GAP);
    double most = 1;
    for (int i = 0; i < timing->comparison_count; i++) {
        const double speed_up = speed_up_of(&timing->comparison[i]);
        most = isfinite(speed_up) ? MAX(most, speed_up) : most;
    }
    draw_row(&column, INK_NONE, INK_FAINT, "Stage", (Phrase[]){{"GPU, ms"}, {"CPU, ms"}, {"Speed-up"}}, 3);
    /* The total comes last in the report, and first here. */
    for (int i = 0; i < timing->comparison_count; i++) {
        const StageComparison *stage =
            &timing->comparison[(i + timing->comparison_count - 1) % timing->comparison_count];
        const double speed_up = speed_up_of(stage);
        const Phrase cells[] = {phrase_amount(stage->gpu_ms), phrase_amount(stage->cpu_ms),
                                phrase("%s%s", phrase_amount(speed_up).text, isfinite(speed_up) ? "×" : "")};
        Rect bar = draw_row(&column, stage_ink(timing, stage->name), i == 0 ? INK_ACCENT_TEXT : INK_TEXT,
                            stage->name, cells, COUNT_OF(cells));
        bar = rect_band(rect_inset(bar, MARGIN, 0), 8);
        bar.width = isfinite(speed_up) ? MIN(bar.width, BAR_WIDTH) * (float)(speed_up / most) : 0;
        ui_fill(bar, INK_ACCENT, 2);
    }
    ui_end_pane(column);
}

void draw_speed_up(Gui *gui, Rect area) {
    const StudioState *state = gui->state;
    if (state->device.kind != DEVICE_CUDA) {
        label_centered(area, FONT_BODY, INK_FAINT,
                       "Scans run on the CPU here, so there is no GPU to compare it with.");
        return;
    }
    Rect column = rect_inset(cut_left(&area, 180), MARGIN, 10);
    ui_begin_disabled(state->timing.stage_count == 0);
    if (button(cut_top(&column, ROW_HEIGHT), ICON_BOLT, "Compare", LOOK_PLAIN)) {
        studio_compare_with_cpu(gui->studio);
    }
    ui_end_disabled();
    cut_top(&column, 8);
    paragraph(&column, FONT_SMALL, INK_FAINT,
              "Reconstructs the newest scan several times on each device, and takes the medians.");
    if (state->timing.comparison_count > 0) {
        draw_comparison(&state->timing, area);
    }
}
