/* Dear ImGui works in pixels here: points are converted on the way in and out. */
#include "app/gui/ui/ui.h"

#include "app/gui/ui/icons.h"
extern "C" {
#include "app/gui/ui/fonts.h"
}

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_opengl3.h>
#include <imgui.h>
#include <imgui_internal.h>

static const double TOOLTIP_DELAY_S = 0.45;
static const float TOOLTIP_WIDTH = 300;
static const float COLUMN_HEIGHT = 1e7f; /* More than any rows take. */
static const ImGuiWindowFlags PLAIN =
    ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove;

static struct {
    Input input;
    ImFont *fonts[FONT_COUNT];
    double sleep_s;
    double resting_since_s;
    Cursor cursor;
    ImU32 frame_hash, picture_hash;
    UiListener listener;
    void *listener_context;
} ui;

static float pixels(float points) {
    return roundf(points * ui.input.scale);
}

static ImVec2 pixels(Vec2 point) {
    return {pixels(point.x), pixels(point.y)};
}

static ImRect pixels(Rect area) {
    return {pixels(area.x), pixels(area.y), pixels(rect_right(area)), pixels(rect_bottom(area))};
}

static float hairline() {
    return MAX(floorf(ui.input.scale), 1.0f);
}

static ImVec4 shade(Ink ink) {
    return ImGui::ColorConvertU32ToFloat4(__builtin_bswap32(ink));
}

static ImU32 color(Ink ink) {
    return ImGui::GetColorU32(shade(ink));
}

/* Setting up */

static ImFont *add_font(const unsigned char *file, const unsigned char *end, float size, float icon_size) {
    /* Latin, Greek, Cyrillic, the figure space, punctuation and the minus sign. */
    static const ImWchar letters[] = {0x20,   0x17F,  0x386,  0x3CE,  0x400,  0x45F, 0x2007,
                                      0x2007, 0x2013, 0x2026, 0x2212, 0x2212, 0};
    static ImVector<ImWchar> icons;
    if (icons.empty()) {
        ImFontGlyphRangesBuilder builder;
        builder.AddText(ALL_ICONS);
        builder.BuildRanges(&icons);
    }
    ImFontAtlas *atlas = ImGui::GetIO().Fonts;
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.RasterizerMultiply = 1.15f; /* Light text on a dark ground looks thin otherwise. */
    ImFont *font = atlas->AddFontFromMemoryTTF((void *)file, end - file, pixels(size), &config, letters);
    config.MergeMode = config.PixelSnapH = true;
    config.OversampleH = 1;
    atlas->AddFontFromMemoryTTF((void *)icon_font, icon_font_end - icon_font, pixels(icon_size), &config,
                                icons.Data);
    return font;
}

static void load_fonts() {
    ImGui_ImplOpenGL3_DestroyDeviceObjects();
    ImGui::GetIO().Fonts->Clear();
    ui.fonts[FONT_BODY] = add_font(regular_font, regular_font_end, 16, 14);
    ui.fonts[FONT_STRONG] = add_font(medium_font, medium_font_end, 16, 14);
    ui.fonts[FONT_SMALL] = add_font(regular_font, regular_font_end, 14, 12);
    ui.fonts[FONT_TITLE] = add_font(medium_font, medium_font_end, 20, 16);
    ui.fonts[FONT_ALARM] = add_font(medium_font, medium_font_end, 40, 16);
}

static void set_style() {
    ImGuiStyle &style = ImGui::GetStyle();
    style.WindowPadding = style.ItemSpacing = {0, 0};
    style.WindowMinSize = {1, 1};
    style.WindowBorderSize = style.ChildBorderSize = 0;
    style.PopupBorderSize = hairline();
    style.WindowRounding = style.PopupRounding = style.ScrollbarRounding = pixels(6);
    style.ScrollbarSize = pixels(10);
    style.DisabledAlpha = 0.38f;
    const struct {
        ImGuiCol role;
        Ink ink;
    } inks[] = {
        {ImGuiCol_Text, INK_TEXT},
        {ImGuiCol_TextDisabled, INK_FAINT},
        {ImGuiCol_TextSelectedBg, ink_faded(INK_ACCENT, 0xA0)},
        {ImGuiCol_FrameBg, INK_NONE},
        {ImGuiCol_PopupBg, INK_POPUP},
        {ImGuiCol_Border, INK_LINE},
        {ImGuiCol_ScrollbarBg, INK_NONE},
        {ImGuiCol_ScrollbarGrab, ink_faded(INK_FAINT, 0x80)},
        {ImGuiCol_ScrollbarGrabHovered, INK_FAINT},
        {ImGuiCol_ScrollbarGrabActive, INK_MUTED},
        {ImGuiCol_ModalWindowDimBg, INK_SHADE},
    };
    for (const auto &entry : inks) {
        style.Colors[entry.role] = shade(entry.ink);
    }
}

bool ui_create(void) {
    ImGui::CreateContext();
    ImGuiIO &io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.ConfigInputTextCursorBlink = false; /* Blinking would keep an idle window drawing. */
    io.GetClipboardTextFn = [](void *) { return glfwGetClipboardString(nullptr); };
    io.SetClipboardTextFn = [](void *, const char *text) { glfwSetClipboardString(nullptr, text); };
    const int keys[][2] = {
        {ImGuiKey_Tab, GLFW_KEY_TAB},
        {ImGuiKey_LeftArrow, GLFW_KEY_LEFT},
        {ImGuiKey_RightArrow, GLFW_KEY_RIGHT},
        {ImGuiKey_Home, GLFW_KEY_HOME},
        {ImGuiKey_End, GLFW_KEY_END},
        {ImGuiKey_Delete, GLFW_KEY_DELETE},
        {ImGuiKey_Backspace, GLFW_KEY_BACKSPACE},
        {ImGuiKey_Enter, GLFW_KEY_ENTER},
        {ImGuiKey_Escape, GLFW_KEY_ESCAPE},
        {ImGuiKey_A, GLFW_KEY_A},
        {ImGuiKey_C, GLFW_KEY_C},
        {ImGuiKey_V, GLFW_KEY_V},
        {ImGuiKey_X, GLFW_KEY_X},
        {ImGuiKey_Y, GLFW_KEY_Y},
        {ImGuiKey_Z, GLFW_KEY_Z},
        {ImGuiKey_Space, GLFW_KEY_SPACE},
    };
    for (const auto &key : keys) {
        io.KeyMap[key[0]] = key[1];
    }
    if (!ImGui_ImplOpenGL3_Init("#version 330 core")) {
        ImGui::DestroyContext();
        return false;
    }
    return true;
}

void ui_destroy(void) {
    if (ImGui::GetCurrentContext()) {
        ImGui_ImplOpenGL3_Shutdown();
        ImGui::DestroyContext();
    }
}

void ui_listen(UiListener listener, void *context) {
    ui.listener = listener;
    ui.listener_context = context;
}

void ui_describe(const char *role, const char *name, Rect area) {
    if (ui.listener && ui_is_visible(area) && !ImGui::GetCurrentWindowRead()->Hidden) {
        ImRect box = pixels(area);
        box.ClipWith(ImGui::GetCurrentWindowRead()->ClipRect);
        const bool is_disabled = GImGui->CurrentItemFlags & ImGuiItemFlags_Disabled;
        ui.listener(ui.listener_context, is_disabled ? "disabled" : role, name,
                    rect(box.Min.x, box.Min.y, box.GetWidth(), box.GetHeight()));
    }
}

/* Frames */

static void feed(const Input *input, double elapsed_s) {
    ImGuiIO &io = ImGui::GetIO();
    io.DisplaySize = {input->window_px.x, input->window_px.y};
    io.DeltaTime = MAX((float)elapsed_s, 1e-4f);
    io.MousePos = pixels(input->mouse);
    io.MouseWheel = input->wheel;
    memcpy(io.MouseDown, input->buttons, sizeof input->buttons);
    io.KeyCtrl = input->modifiers & GLFW_MOD_CONTROL;
    io.KeyShift = input->modifiers & GLFW_MOD_SHIFT;
    io.KeyAlt = input->modifiers & GLFW_MOD_ALT;
    /* A key is down for one frame, and counts as struck anew though it was down in the last. */
    memset(io.KeysDown, 0, sizeof io.KeysDown);
    io.KeysDown[input->key] = input->key != 0;
    io.KeysDownDuration[input->key] = -1;
    for (int i = 0; i < input->character_count; i++) {
        io.AddInputCharacter(input->characters[i]);
    }
}

Rect ui_begin_frame(const Input *input) {
    const Input last = ui.input;
    ui.input = *input;
    if (input->scale != last.scale) {
        load_fonts();
        set_style();
    }
    if (input->motion.x != 0 || input->motion.y != 0) {
        ui.resting_since_s = input->time_s;
    }
    if (input->key || input->wheel != 0 || input->buttons[BUTTON_LEFT] || input->buttons[BUTTON_RIGHT]) {
        ui.resting_since_s = INFINITY;
    }
    ui.sleep_s = INFINITY;
    ui.cursor = CURSOR_ARROW;
    ui.picture_hash = 0;
    feed(input, input->time_s - last.time_s);
    ImGui_ImplOpenGL3_NewFrame();
    ImGui::NewFrame();
    GImGui->DimBgRatio = ImGui::GetTopMostPopupModal() ? 1 : 0; /* No fading in. */
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
    ImGui::Begin("window", nullptr,
                 PLAIN | ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoScrollbar |
                     ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoBringToFrontOnFocus);
    return rect(0, 0, input->window_px.x / input->scale, input->window_px.y / input->scale);
}

bool ui_end_frame(void) {
    const ImGuiWindow *dialog = ImGui::GetTopMostPopupModal();
    if (dialog && !dialog->Active) {
        ImGui::ClosePopupToLevel(0, true);
    }
    ImGui::End();
    ImGui::Render();
    const ImDrawData *data = ImGui::GetDrawData();
    ImU32 hash = ui.picture_hash;
    for (int i = 0; i < data->CmdListsCount; i++) {
        const ImVector<ImDrawVert> &vertices = data->CmdLists[i]->VtxBuffer;
        hash = ImHashData(vertices.Data, vertices.size_in_bytes(), hash);
    }
    const bool has_changed = hash != ui.frame_hash;
    ui.frame_hash = hash;
    return has_changed;
}

void ui_render(void) {
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

const Input *ui_input(void) {
    return &ui.input;
}

void ui_wake_after(double seconds) {
    ui.sleep_s = MIN(ui.sleep_s, seconds);
}

double ui_sleep_seconds(void) {
    return ui.sleep_s;
}

void ui_set_cursor(Cursor cursor) {
    ui.cursor = cursor;
}

Cursor ui_cursor(void) {
    return ImGui::GetMouseCursor() == ImGuiMouseCursor_TextInput ? CURSOR_TEXT : ui.cursor;
}

/* Drawing */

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

/* The mouse and the keyboard */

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

/* Panes and popups */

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
