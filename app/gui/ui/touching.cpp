/* What answers the mouse and the keyboard: touched areas, tooltips and edited text. */
#include "app/gui/ui/imgui_bridge.h"

static const double TOOLTIP_DELAY_S = 0.45;
static const float TOOLTIP_WIDTH = 300;

static Touch touch(const char *name, Rect area, ImGuiButtonFlags buttons) {
    Touch result = {};
    const ImGuiID id = ImGui::GetID(name);
    if (ImGui::GetCurrentWindowRead()->SkipItems || !ImGui::ItemAdd(pixels(area), id)) {
        return result;
    }
    ui_describe("control", name, area);
    result.was_clicked =
        ImGui::ButtonBehavior(pixels(area), id, &result.is_hovered, &result.is_held, buttons);
    result.was_pressed = ImGui::IsItemActivated();
    result.was_released = ImGui::IsItemDeactivated();
    result.was_double_clicked = result.is_hovered && ImGui::IsMouseDoubleClicked(BUTTON_LEFT);
    result.was_right_clicked = result.is_hovered && ImGui::IsMouseReleased(BUTTON_RIGHT);
    return result;
}

Touch ui_touch(const char *name, Rect area) {
    return touch(name, area, ImGuiButtonFlags_MouseButtonLeft);
}

Touch ui_touch_surface(const char *name, Rect area) {
    return touch(name, area, ImGuiButtonFlags_MouseButtonMask_);
}

void ui_begin_scope(int number) {
    ImGui::PushID(number);
}

void ui_end_scope(void) {
    ImGui::PopID();
}

void ui_begin_disabled(bool is_disabled) {
    ImGui::BeginDisabled(is_disabled);
}

void ui_end_disabled(void) {
    ImGui::EndDisabled();
}

bool ui_is_under_mouse(Rect area) {
    return ImGui::IsMouseHoveringRect(pixels(area).Min, pixels(area).Max);
}

void ui_tooltip(Rect area, const char *text) {
    if (!text || !*text || !ui_is_under_mouse(area) || !ImGui::IsWindowHovered()) {
        return;
    }
    const double wait_s = ui.resting_since_s + TOOLTIP_DELAY_S - ui.input.time_s;
    if (wait_s > 0) {
        ui_wake_after(wait_s);
        return;
    }
    const Vec2 size = ui_text_size(FONT_SMALL, text, TOOLTIP_WIDTH);
    ImGui::PushStyleVar(ImGuiStyleVar_Alpha, 1);
    ImGui::SetNextWindowSize(pixels(vec2(size.x + 20, size.y + 16)));
    ImGui::BeginTooltip();
    const Vec2 corner =
        vec2(ImGui::GetWindowPos().x / ui.input.scale + 10, ImGui::GetWindowPos().y / ui.input.scale + 8);
    ui_text(corner, FONT_SMALL, INK_TEXT, text, TOOLTIP_WIDTH);
    ui_describe("text", text, rect(corner.x, corner.y, size.x, size.y));
    if (ImGui::IsWindowAppearing()) {
        ui_wake_after(0);
    }
    ImGui::EndTooltip();
    ImGui::PopStyleVar();
}

Edit ui_edit(const char *name, Rect area, char *text, size_t capacity, const char *hint) {
    const ImRect box = pixels(area);
    ImGui::SetCursorScreenPos(box.Min);
    ImGui::SetNextItemWidth(box.GetWidth());
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding,
                        {pixels(8), floorf((box.GetHeight() - ImGui::GetFontSize()) / 2)});
    ImGui::PushID(name);
    Edit edit = {};
    edit.was_entered =
        ImGui::InputTextWithHint("##text", hint, text, capacity,
                                 ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
    edit.is_active = ImGui::IsItemActive();
    edit.has_changed = ImGui::IsItemEdited();
    edit.is_done = ImGui::IsItemDeactivatedAfterEdit();
    ImGui::PopID();
    ImGui::PopStyleVar();
    ui_describe(edit.is_active ? "focus" : "control", name, area);
    ui_describe("text", text, area);
    return edit;
}

void ui_focus_next_edit(void) {
    ImGui::SetKeyboardFocusHere();
}

void ui_stop_editing(void) {
    if (ui_is_editing()) {
        ImGui::ClearActiveID();
    }
}

bool ui_is_editing(void) {
    return GImGui->ActiveId != 0 && GImGui->ActiveId == GImGui->InputTextState.ID;
}
