/* Gives Dear ImGui the fonts and the colours. */
#include "app/gui/ui/icons.h"
#include "app/gui/ui/imgui_bridge.h"
extern "C" {
#include "app/gui/ui/fonts.h"
}

#include <backends/imgui_impl_opengl3.h>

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

void apply_theme() {
    load_fonts();
    set_style();
}
