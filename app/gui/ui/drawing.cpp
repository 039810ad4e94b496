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

void ui_text(Vec2 corner, Font font, Ink ink, const char *text, float wrap_width) {
    ImGui::GetWindowDrawList()->AddText(ui.fonts[font], ui.fonts[font]->FontSize, pixels(corner), color(ink),
                                        text, nullptr, pixels(wrap_width));
}

Vec2 ui_text_size(Font font, const char *text, float wrap_width) {
    const ImVec2 size =
        ui.fonts[font]->CalcTextSizeA(ui.fonts[font]->FontSize, FLT_MAX, pixels(wrap_width), text);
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
