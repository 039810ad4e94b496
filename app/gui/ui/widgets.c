#include "app/gui/ui/widgets.h"

enum {
    BUTTON_PADDING = 12,
    ICON_WIDTH = 22,
    DIALOG_MARGIN = 22,
};

static const float FORM_LABEL_SHARE = 0.40f;
/* Slow enough to leave the processor to the work that it waits for. */
static const double PROGRESS_STEP_S = 0.2;

/* Draws a button's ground, and returns the ink of its text. */
static Ink draw_ground(Rect area, Touch touch, Look look) {
    static const Ink GROUNDS[] = {INK_CONTROL, INK_ACCENT, INK_NONE, INK_CHOSEN};
    static const Ink TEXTS[] = {INK_TEXT, INK_WHITE, INK_MUTED, INK_ACCENT_TEXT};
    ui_fill(area, GROUNDS[look], ROUNDING);
    if (touch.is_hovered) {
        ui_fill(area, touch.is_held ? ink_faded(INK_SHADE, 0x30) : INK_HOVER, ROUNDING);
    }
    return look == LOOK_QUIET && touch.is_hovered ? INK_TEXT : TEXTS[look];
}

float button_width(const char *icon, const char *text) {
    return text_width(FONT_STRONG, text) + (icon ? ICON_WIDTH : 0) + 2 * BUTTON_PADDING;
}

bool button(Rect area, const char *icon, const char *text, Look look) {
    const Touch touch = ui_touch(text, area);
    const Ink ink = draw_ground(area, touch, look);
    const Font font = look != LOOK_PRIMARY           ? FONT_BODY
                      : area.height > ROW_HEIGHT + 4 ? FONT_TITLE
                                                     : FONT_STRONG;
    const float icon_width = icon ? text_width(font, icon) + 8 : 0;
    Rect content = rect_around(rect_middle(area), MIN(icon_width + text_width(font, text), area.width - GAP),
                               area.height);
    if (icon) {
        label(cut_left(&content, icon_width), font, ink, icon);
    }
    label(content, font, ink, text);
    return touch.was_clicked;
}

bool icon_button(Rect area, const char *icon, const char *name, Look look) {
    const Touch touch = ui_touch(name, area);
    label_centered(area, FONT_BODY, draw_ground(area, touch, look), icon);
    ui_tooltip(area, name);
    return touch.was_clicked;
}

bool toggle(Rect area, const char *name, bool *is_on) {
    const Touch touch = ui_touch(name, area);
    *is_on ^= touch.was_clicked;
    const Rect track = rect_band(cut_right(&area, 32), 18);
    ui_fill(track, *is_on ? INK_ACCENT : ink_faded(INK_FAINT, 0x70), 9);
    ui_disc(vec2(*is_on ? rect_right(track) - 9 : track.x + 9, track.y + 9), 6.5f,
            *is_on || touch.is_hovered ? INK_WHITE : INK_MUTED);
    return touch.was_clicked;
}

bool slider(Rect area, const char *name, float *value, float low, float high) {
    const Touch touch = ui_touch(name, area);
    Rect track = rect_band(rect_inset(area, 7, 0), 4);
    if (touch.is_held) {
        *value = low + (high - low) * CLAMP((ui_input()->mouse.x - track.x) / track.width, 0.0f, 1.0f);
    }
    ui_fill(track, INK_CONTROL, 2);
    track.width *= CLAMP((*value - low) / (high - low), 0.0f, 1.0f);
    ui_fill(track, INK_ACCENT, 2);
    ui_disc(vec2(rect_right(track), track.y + 2), touch.is_hovered || touch.is_held ? 7 : 6, INK_TEXT);
    return touch.is_held;
}

Edit text_field(Rect area, const char *name, char *text, size_t capacity, const char *hint) {
    ui_fill(area, INK_FIELD, ROUNDING);
    const Edit edit = ui_edit(name, area, text, capacity, hint);
    ui_outline(area, edit.is_active ? INK_ACCENT : INK_LINE, ROUNDING);
    return edit;
}

void progress_bar(Rect area, float share) {
    ui_fill(area, INK_CONTROL, area.height / 2);
    if (share < 0) {
        const double step = floor(ui_input()->time_s / PROGRESS_STEP_S);
        area.width /= 4;
        area.x += area.width * 3 * (float)(fabs(fmod(step, 16) - 8) / 8);
    } else {
        area.width *= MIN(share, 1.0f);
    }
    ui_fill(area, INK_ACCENT, area.height / 2);
    ui_wake_after(PROGRESS_STEP_S);
}

static int count_names(const char *const *names) {
    int count = 0;
    while (names[count]) {
        count++;
    }
    return count;
}

bool tabs(Rect *strip, const char *const *names, int *chosen) {
    int clicked = -1;
    float spare = strip->width;
    for (int i = 0; names[i]; i++) {
        spare -= text_width(FONT_STRONG, names[i]);
    }
    const float margin = CLAMP(floorf(spare / (float)(2 * count_names(names))), GAP, MARGIN);
    ui_begin_scope(count_names(names));
    for (int i = 0; names[i]; i++) {
        Rect tab = cut_left(strip, text_width(FONT_STRONG, names[i]) + 2 * margin);
        const Touch touch = ui_touch(names[i], tab);
        const bool is_chosen = i == *chosen;
        label_centered(tab, FONT_STRONG, is_chosen || touch.is_hovered ? INK_TEXT : INK_FAINT, names[i]);
        if (is_chosen) {
            ui_fill(rect_inset(cut_bottom(&tab, 2), margin - 4, 0), INK_ACCENT, 0);
        }
        clicked = touch.was_clicked ? i : clicked;
    }
    ui_end_scope();
    *chosen = clicked >= 0 ? clicked : *chosen;
    return clicked >= 0;
}

bool segments(Rect area, const char *const *names, int *chosen) {
    const int before = *chosen;
    ui_fill(area, INK_FIELD, ROUNDING);
    area = rect_inset(area, 2, 2);
    const float width = area.width / (float)count_names(names);
    for (int i = 0; names[i]; i++) {
        if (button(cut_left(&area, width), NULL, names[i], i == before ? LOOK_PLAIN : LOOK_QUIET)) {
            *chosen = i;
        }
    }
    return *chosen != before;
}

bool dropdown(Rect area, const char *name, const char *const *names, int *chosen) {
    const int before = *chosen;
    const Touch touch = ui_touch(name, area);
    draw_ground(area, touch, LOOK_PLAIN);
    Rect content = rect_inset(area, 8, 0);
    label_right(cut_right(&content, 14), FONT_BODY, INK_MUTED, ICON_ANGLE_DOWN);
    const bool is_known = before >= 0 && before < count_names(names);
    label(content, FONT_BODY, is_known ? INK_TEXT : INK_MUTED,
          is_known ? phrase_title(names[before]).text : "Choose");
    if (touch.was_clicked) {
        ui_open_popup(name);
    }
    Rect column;
    if (menu_begin(name, area, MAX(area.width, 190), &column)) {
        for (int i = 0; names[i]; i++) {
            if (menu_item(&column, i == before ? ICON_CHECK : NULL, phrase_title(names[i]).text, NULL)) {
                *chosen = i;
            }
        }
        menu_end(column);
    }
    return *chosen != before;
}

Rect form_row(Rect *column, const char *name, const char *tooltip) {
    Rect row = cut_top(column, ROW_HEIGHT);
    cut_top(column, GAP);
    label(cut_left(&row, roundf(row.width * FORM_LABEL_SHARE) - GAP), FONT_BODY, INK_MUTED, name);
    cut_left(&row, GAP);
    ui_tooltip(rect(column->x, row.y, column->width, row.height), tooltip);
    return row;
}

Rect card_begin(const char *name, Rect area) {
    ui_begin_pane(name, area);
    ui_fill(area, INK_CARD, 6);
    return rect_inset(area, CARD_PADDING, CARD_PADDING);
}

void card_end(void) {
    ui_end_pane(rect(0, 0, 0, 0));
}

bool is_key_struck(int key) {
    return ui_input()->key == key && ui_input()->modifiers == 0 && !ui_has_popup() && !ui_is_editing();
}

bool menu_begin(const char *name, Rect anchor, float width, Rect *column) {
    if (!ui_begin_popup(name, anchor, width, column)) {
        return false;
    }
    *column = rect_inset(*column, 5, 5);
    return true;
}

Touch list_item(Rect *column, const char *icon, const char *text, const char *note, bool is_chosen) {
    Rect row = cut_top(column, ROW_HEIGHT);
    const Touch touch = ui_touch(text, row);
    draw_ground(row, touch, is_chosen ? LOOK_CHOSEN : LOOK_QUIET);
    label_centered(cut_left(&row, 30), FONT_SMALL, INK_MUTED, icon ? icon : "");
    cut_right(&row, 10);
    if (note) {
        label_right(cut_right(&row, text_width(FONT_SMALL, note) + GAP), FONT_SMALL, INK_FAINT, note);
    }
    label(row, FONT_BODY, INK_TEXT, text);
    return touch;
}

bool menu_item(Rect *column, const char *icon, const char *text, const char *note) {
    const Touch touch = list_item(column, icon, text, note, false);
    if (touch.was_clicked) {
        ui_close_popup();
    }
    return touch.was_clicked;
}

void menu_separator(Rect *column) {
    ui_fill(rect_band(cut_top(column, 9), 1), INK_LINE, 0);
}

void menu_end(Rect column) {
    cut_top(&column, 5);
    ui_end_popup(column);
}

bool dialog_begin(const char *title, float width, Rect *column) {
    if (!ui_is_popup_open(title)) {
        ui_open_popup(title);
    }
    if (!ui_begin_dialog(title, width, column)) {
        return false;
    }
    *column = rect_inset(*column, DIALOG_MARGIN, DIALOG_MARGIN - 4);
    label(cut_top(column, ROW_HEIGHT), FONT_TITLE, INK_TEXT, title);
    cut_top(column, 10);
    return true;
}

bool dialog_button(Rect *row, const char *text, Look look) {
    const Rect area = cut_right(row, MAX(button_width(NULL, text), 88));
    cut_right(row, 8);
    return button(area, NULL, text, look);
}

void dialog_end(Rect column) {
    cut_top(&column, DIALOG_MARGIN);
    ui_end_popup(column);
}
