#include "app/gui/panels/hardware.h"
#include "base/number.h"
#include "base/words.h"

bool text_row(Gui *gui, Rect *column, const char *name, const char *tooltip, const char *hint, char *text,
              size_t capacity) {
    HardwarePanels *panels = &gui->hardware;
    const bool is_typed = panels->typed_name && strcmp(panels->typed_name, name) == 0;
    Phrase shown = is_typed ? panels->typed : phrase("%s", text);
    const Edit edit = text_field(form_row(column, name, tooltip), name, shown.text, capacity, hint);
    if (edit.is_active) {
        panels->typed_name = name;
        panels->typed = shown;
    } else if (is_typed) {
        panels->typed_name = NULL;
    }
    if (!edit.is_done || strcmp(shown.text, text) == 0) {
        return false;
    }
    snprintf(text, capacity, "%s", shown.text);
    return true;
}

/* 0 if the text is anything else, or has too many. */
static uint32_t parse_numbers(const char *text, double *values, uint32_t most) {
    for (uint32_t count = 0; count < most; text++) {
        text = skip_blanks(text);
        text = most == 1 ? number_parse_with_comma(text, values) : number_parse(text, &values[count]);
        if (!text || !isfinite(values[count++])) {
            return 0;
        }
        text = skip_blanks(text);
        /* Without the blank, "16,7" could be one number or two. */
        if (text[0] != ',' || text[1] != ' ') {
            return *text ? 0 : count;
        }
    }
    return 0;
}

bool numbers_row(Gui *gui, Rect *column, const char *name, const char *tooltip, double *values,
                 uint32_t *count, uint32_t most) {
    Phrase list = {0};
    for (uint32_t i = 0; i < *count; i++) {
        const int digits = values[i] == floor(values[i]) ? 10 : 5; /* A baud rate is shown in full. */
        list = phrase("%s%s%.*g", list.text, i > 0 ? ", " : "", digits, values[i]);
    }
    if (!text_row(gui, column, name, tooltip, "", list.text, sizeof list.text)) {
        return false;
    }
    double typed[MAX_EXPOSURES];
    const uint32_t typed_count = parse_numbers(list.text, typed, MIN(most, MAX_EXPOSURES));
    if (typed_count == 0) {
        const Phrase wanted =
            most == 1 ? phrase("a number") : phrase("1 to %u numbers such as 16.67, 50", most);
        studio_tell(gui->studio, SEVERITY_ERROR,
                    phrase("%s takes %s, not \"%s\"", name, wanted.text, list.text).text);
        return false;
    }
    memcpy(values, typed, typed_count * sizeof *values);
    *count = typed_count;
    return true;
}

bool number_row(Gui *gui, Rect *column, const char *name, const char *tooltip, double *value) {
    return numbers_row(gui, column, name, tooltip, value, &(uint32_t){1}, 1);
}

bool shared_button(Rect *row, int count, const char *text, const char *tooltip) {
    const Rect area = cut_left(row, (row->width - (float)(count - 1) * GAP) / (float)count);
    cut_left(row, GAP);
    const bool was_clicked = button(area, NULL, text, LOOK_PLAIN);
    ui_tooltip(area, tooltip);
    return was_clicked;
}
