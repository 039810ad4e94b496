/* The interface's lifetime, and its frames. */
#include "app/gui/ui/imgui_bridge.h"

#include <backends/imgui_impl_opengl3.h>

UiState ui;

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
        apply_theme();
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
