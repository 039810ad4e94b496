/* What the C++ files behind ui.h share. Dear ImGui works in pixels: points are converted on the way in and
 * out. */
#pragma once

#include "app/gui/ui/ui.h"

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_internal.h>

struct UiState {
    Input input;
    ImFont *fonts[FONT_COUNT];
    double sleep_s;
    double resting_since_s;
    Cursor cursor;
    ImU32 frame_hash, picture_hash;
    UiListener listener;
    void *listener_context;
};

extern UiState ui;

static const ImGuiWindowFlags PLAIN =
    ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove;

/* Loads the fonts and sets the style, at the input's scale. */
void apply_theme();

static inline float pixels(float points) {
    return roundf(points * ui.input.scale);
}

static inline ImVec2 pixels(Vec2 point) {
    return {pixels(point.x), pixels(point.y)};
}

static inline ImRect pixels(Rect area) {
    return {pixels(area.x), pixels(area.y), pixels(rect_right(area)), pixels(rect_bottom(area))};
}

static inline float hairline() {
    return MAX(floorf(ui.input.scale), 1.0f);
}

static inline ImVec4 shade(Ink ink) {
    return ImGui::ColorConvertU32ToFloat4(__builtin_bswap32(ink));
}

static inline ImU32 color(Ink ink) {
    return ImGui::GetColorU32(shade(ink));
}
