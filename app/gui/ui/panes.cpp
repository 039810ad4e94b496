/* Scrolling panes, popups and dialogs. */
#include "app/gui/ui/imgui_bridge.h"

static const float COLUMN_HEIGHT = 1e7f; /* More than any rows take. */

static Rect window_column(float width) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    return rect(corner.x / ui.input.scale, corner.y / ui.input.scale, width, COLUMN_HEIGHT);
}

static void end_column(Rect rest) {
    ImGui::GetCurrentWindow()->DC.CursorMaxPos.y = floorf(rest.y * ui.input.scale);
}

Rect ui_begin_pane(const char *name, Rect area) {
    ImGui::SetCursorScreenPos(pixels(area).Min);
    ImGui::BeginChild(name, ImMax(pixels(area).GetSize(), {1, 1}), false,
                      ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoMove);
    return window_column(area.width);
}

void ui_end_pane(Rect rest) {
    end_column(rest);
    ImGui::EndChild();
}

void ui_scroll_to(float y) {
    ImGui::SetScrollFromPosY(pixels(y) - ImGui::GetWindowPos().y, 1);
}

void ui_open_popup(const char *name) {
    ImGui::OpenPopup(name);
}

bool ui_begin_popup(const char *name, Rect anchor, float width, Rect *column) {
    const ImVec2 window = ImGui::GetIO().DisplaySize;
    const ImRect box = pixels(rect_inset(anchor, 0, -2));
    const bool is_low = box.Max.y > window.y * 0.6f;
    ImGui::SetNextWindowPos({MIN(box.Min.x, window.x - pixels(width + GAP)), is_low ? box.Min.y : box.Max.y},
                            ImGuiCond_Always, {0, is_low ? 1.0f : 0.0f});
    ImGui::SetNextWindowSizeConstraints({pixels(width), 0},
                                        {pixels(width), is_low ? box.Min.y : window.y - box.Max.y});
    if (!ImGui::BeginPopup(name, PLAIN)) {
        return false;
    }
    if (ui.input.key == GLFW_KEY_ESCAPE) {
        ui.input.key = 0; /* It is not meant for a dialog below. */
        ImGui::CloseCurrentPopup();
    }
    *column = window_column(width);
    return true;
}

bool ui_begin_dialog(const char *name, float width, Rect *column) {
    const ImVec2 window = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({window.x / 2, window.y / 2}, ImGuiCond_Always, {0.5f, 0.5f});
    ImGui::SetNextWindowSizeConstraints({pixels(width), 0}, {pixels(width), window.y});
    if (!ImGui::BeginPopupModal(name, nullptr, PLAIN | ImGuiWindowFlags_AlwaysAutoResize)) {
        return false;
    }
    *column = window_column(width);
    return true;
}

void ui_end_popup(Rect rest) {
    end_column(rest);
    ImGui::EndPopup();
}

void ui_close_popup(void) {
    ImGui::CloseCurrentPopup();
}

bool ui_is_popup_open(const char *name) {
    return ImGui::IsPopupOpen(name);
}

bool ui_has_popup(void) {
    return ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
}
