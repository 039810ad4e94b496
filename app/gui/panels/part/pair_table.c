/* How each two scans fit. */
#include "app/gui/panels/part/part.h"

enum {
    PAIR_HEIGHT = 22,
    FIGURE_WIDTH = 68,
    GRADE_WIDTH = 84,
    WIDEST_NAMES = 300,
};

typedef struct {
    Rect names, overlap, rms, grade, remark;
} Cells;

static Cells cut_cells(Rect row) {
    Cells cells;
    cells.names = cut_left(&row, MIN(0.3f * row.width, WIDEST_NAMES));
    cells.overlap = cut_left(&row, FIGURE_WIDTH);
    cells.rms = cut_left(&row, FIGURE_WIDTH + MARGIN);
    cut_left(&row, 2 * MARGIN);
    cells.grade = cut_left(&row, GRADE_WIDTH);
    cells.remark = row;
    return cells;
}

static Phrase doubt_of(const ScanPair *pair) {
    if (pair->grade == GRADE_REFUSED) {
        return phrase("They contradict each other");
    }
    if (pair->slide_count > 0) {
        return phrase("Can slide in %d of 6 ways", pair->slide_count);
    }
    return phrase("%s", pair->is_ambiguous ? "Fits in more than one pose" : "");
}

static void draw_pair(Gui *gui, Rect row, const ScanPair *pair) {
    static const Ink INKS[] = {[GRADE_REFUSED] = INK_ERROR,
                               [GRADE_POOR] = INK_WARNING,
                               [GRADE_FAIR] = INK_MUTED,
                               [GRADE_GOOD] = INK_GOOD};
    const Phrase names = phrase("%s and %s", state_find_scan(gui->state, pair->fixed)->name,
                                state_find_scan(gui->state, pair->moving)->name);
    const Touch touch = ui_touch(names.text, row);
    const bool is_marked =
        gui->chosen_count == 2 && is_chosen(gui, pair->fixed) && is_chosen(gui, pair->moving);
    ui_fill(rect_inset(row, -GAP, 0),
            is_marked          ? INK_CHOSEN
            : touch.is_hovered ? INK_HOVER
                               : INK_NONE,
            ROUNDING);
    if (touch.was_clicked) {
        choose_scan(gui, pair->fixed, false);
        choose_scan(gui, pair->moving, true);
    }
    const Cells cells = cut_cells(row);
    label(cells.names, FONT_BODY, INK_TEXT, names.text);
    label_right(cells.overlap, FONT_BODY, INK_TEXT, phrase("%.0f%%", 100.0 * pair->overlap).text);
    label_right(cells.rms, FONT_BODY, INK_TEXT, phrase_amount(pair->rms).text);
    label(cells.grade, FONT_BODY, INKS[pair->grade], phrase_title(align_grade_name(pair->grade)).text);
    label(cells.remark, FONT_BODY, INK_WARNING, doubt_of(pair).text);
}

static void draw_unplaced(const Gui *gui, Rect *column, const AlignOutcome *aligned) {
    for (int i = 0; i < aligned->scan_count; i++) {
        const StudioScan *scan = state_find_scan(gui->state, aligned->scans[i].id);
        if (scan && !aligned->scans[i].is_placed) {
            const Cells cells = cut_cells(cut_top(column, PAIR_HEIGHT));
            label(cells.names, FONT_BODY, INK_TEXT, scan->name);
            label(cells.grade, FONT_BODY, INK_ERROR, "Refused");
            label(cells.remark, FONT_BODY, INK_WARNING, "Fits nowhere, and was not moved");
        }
    }
}

void draw_pair_table(Gui *gui, Rect area) {
    const AlignOutcome *aligned = gui->state->aligned;
    const Cells titles = cut_cells(rect_inset(cut_top(&area, ROW_HEIGHT), MARGIN, 0));
    label(titles.names, FONT_SMALL, INK_FAINT, "Scans");
    label_right(titles.overlap, FONT_SMALL, INK_FAINT, "Overlap");
    label_right(titles.rms, FONT_SMALL, INK_FAINT, phrase("RMS, %s", length_unit(gui)).text);
    label(titles.grade, FONT_SMALL, INK_FAINT, "Grade");
    Rect column = rect_inset(ui_begin_pane("pairs", area), MARGIN, 0);
    column.width = area.width - 2 * MARGIN;
    draw_unplaced(gui, &column, aligned);
    /* Weak pairs are usual between scans that are not neighbours, so they lead only if a pose rests on one.
     */
    for (int pass = 0; pass <= GRADE_GOOD; pass++) {
        const int grade = aligned->doubt_count > 0 ? pass : GRADE_GOOD - pass;
        for (int i = 0; i < aligned->pair_count; i++) {
            const Rect row =
                (int)aligned->pairs[i].grade == grade ? cut_top(&column, PAIR_HEIGHT) : (Rect){0};
            if (row.height > 0 && ui_is_visible(row)) {
                ui_begin_scope(i);
                draw_pair(gui, row, &aligned->pairs[i]);
                ui_end_scope();
            }
        }
    }
    ui_end_pane(column);
}
