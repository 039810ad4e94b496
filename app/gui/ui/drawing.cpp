/* Shapes, pictures and text. */
#include "app/gui/ui/imgui_bridge.h"

void ui_fill(Rect area, Ink ink, float rounding) {
    const ImRect box = pixels(area);
    ImGui::GetWindowDrawList()->AddRectFilled(box.Min, box.Max, color(ink), pixels(rounding));
}

void ui_outline(Rect area, Ink ink, float rounding) {
    ImRect box = pixels(area);
    box.Expand((1 - hairline()) / 2);
    ImGui::GetWindowDrawList()->AddRect(box.Min, box.Max, color(ink), pixels(rounding), 0, hairline());
}

void ui_disc(Vec2 middle, float radius, Ink ink) {
    ImGui::GetWindowDrawList()->AddCircleFilled(pixels(middle), radius * ui.input.scale, color(ink), 24);
}

void ui_path(const Vec2 *points, int count, Ink ink, float width) {
    ImDrawList *list = ImGui::GetWindowDrawList();
    for (int i = 0; i < count; i++) {
        list->PathLineTo({points[i].x * ui.input.scale, points[i].y * ui.input.scale});
    }
    list->PathStroke(color(ink), 0, width * ui.input.scale);
}

void ui_picture(Rect area, uint32_t texture, Rect part, uint64_t version) {
    const ImRect box = pixels(area);
    ImGui::GetWindowDrawList()->AddImage((ImTextureID)(uintptr_t)texture, box.Min, box.Max, {part.x, part.y},
                                         {rect_right(part), rect_bottom(part)});
    ui.picture_hash = ImHashData(&version, sizeof version, ui.picture_hash + texture);
}

/* At the last space that fits, or within a word that is longer than a line. Dear ImGui's own wrapping also
 * breaks after points and commas, which splits numbers and file names. */
static const char *line_end(const ImFont *font, const char *text, float wrap_width) {
    const char *last = text + strcspn(text, "\n");
    const char *end = last;
    if (wrap_width > 0) {
        const float room = MAX(pixels(wrap_width), 2 * font->FontSize) + 1; /* Any one character fits. */
        font->CalcTextSizeA(font->FontSize, room, 0, text, last, &end);
    }
    for (const char *space = end; end < last && space > text; space--) {
        if (*space == ' ') {
            return space;
        }
    }
    return end;
}

static const char *next_line(const char *end) {
    return *end == ' ' || *end == '\n' ? end + 1 : end;
}

void ui_text(Vec2 corner, Font font, Ink ink, const char *text, float wrap_width) {
    const ImFont *face = ui.fonts[font];
    for (ImVec2 place = pixels(corner); *text; place.y += face->FontSize) {
        const char *end = line_end(face, text, wrap_width);
        ImGui::GetWindowDrawList()->AddText(face, face->FontSize, place, color(ink), text, end);
        text = next_line(end);
    }
}

Vec2 ui_text_size(Font font, const char *text, float wrap_width) {
    const ImFont *face = ui.fonts[font];
    ImVec2 size;
    do {
        const char *end = line_end(face, text, wrap_width);
        size.x = fmaxf(size.x, face->CalcTextSizeA(face->FontSize, FLT_MAX, 0, text, end).x);
        size.y += face->FontSize;
        text = next_line(end);
    } while (*text);
    return vec2(ceilf(size.x / ui.input.scale), size.y / ui.input.scale);
}

size_t ui_text_fit(Font font, const char *text, float width) {
    const char *end = text;
    ui.fonts[font]->CalcTextSizeA(ui.fonts[font]->FontSize, pixels(width) + 1, 0, text, nullptr, &end);
    return end - text;
}

void ui_begin_clip(Rect area) {
    ImGui::PushClipRect(pixels(area).Min, pixels(area).Max, true);
}

void ui_end_clip(void) {
    ImGui::PopClipRect();
}

bool ui_is_visible(Rect area) {
    return ImGui::IsRectVisible(pixels(area).Min, pixels(area).Max);
}
