#include "app/gui/commands.h"
#include "app/gui/panels/panels.h"

static void draw_fact(Rect *row, Ink ink, const char *text, const char *tooltip) {
    const Rect area = cut_right(row, text_width(FONT_SMALL, text));
    label(area, FONT_SMALL, ink, text);
    ui_tooltip(area, tooltip);
    cut_right(row, 20);
}

static void draw_machine(const Gui *gui, Rect *row) {
    const StudioState *state = gui->state;
    if (gui->viewport.viewer) {
        const ViewerInfo *info = viewer_info(gui->viewport.viewer);
        const char *how =
            info->has_interop
                ? "The GPU's kernels draw straight into OpenGL's memory."
                : "Each picture is copied to OpenGL, as interop needs CUDA and OpenGL on one GPU.";
        draw_fact(row, info->has_interop ? INK_GOOD : INK_FAINT,
                  info->has_interop ? "Interop active" : "Interop off",
                  phrase("%s\nOpenGL: %s", how, info->renderer).text);
    }
    if (state->device.kind == DEVICE_CUDA) {
        draw_fact(row, INK_MUTED, phrase("%s free", phrase_bytes((double)state->free_bytes).text).text,
                  phrase("Of %s on the GPU", phrase_bytes((double)state->device.memory_bytes).text).text);
        draw_fact(row, INK_MUTED, phrase(ICON_CHIP "  %s", state->device.name).text,
                  "Scans and tools run on this GPU.");
    } else if (state->device.name[0]) {
        draw_fact(row, INK_MUTED,
                  phrase(ICON_CHIP "  CPU, %d thread%s", state->device.processors,
                         state->device.processors == 1 ? "" : "s")
                      .text,
                  state->device.name);
    }
}

static void draw_work(Gui *gui, Rect row) {
    const StudioState *state = gui->state;
    if (state->is_continuous) {
        ui_disc(rect_middle(cut_left(&row, 10)), 4, INK_ERROR);
        cut_left(&row, GAP);
        label(row, FONT_SMALL, INK_TEXT,
              phrase("Scanning continuously: %s taken, %s dropped", phrase_count(state->scans_taken).text,
                     phrase_count(state->scans_dropped).text)
                  .text);
    } else if (state->activity[0]) {
        progress_bar(rect_band(cut_left(&row, 120), 4), state->progress);
        cut_left(&row, GAP);
        const Rect cancel = rect_band(cut_left(&row, 72), 22);
        command_button(gui, cancel, DO_CANCEL, "Cancel", LOOK_QUIET);
        cut_left(&row, GAP);
        label(row, FONT_SMALL, INK_TEXT, phrase("%s…", state->activity).text);
    } else if (state->handheld.is_running) {
        label(row, FONT_SMALL, INK_TEXT, "Scanning by hand. F5 stops, and keeps the model.");
    } else {
        const int count = state->message_count;
        label(row, FONT_SMALL, INK_MUTED, count > 0 ? state->messages[count - 1].text : "Ready");
    }
}

void draw_status_bar(Gui *gui, Rect area) {
    Rect row = rect_inset(area, MARGIN, 0);
    draw_machine(gui, &row);
    const ViewerFrame *frame = &gui->viewport.frame;
    if (gui->picture.choice.kind == PICTURE_NONE && frame->points_total > 0) {
        const int percent = (int)(100 * MIN(frame->points_drawn, frame->points_total) / frame->points_total);
        const Phrase text = frame->is_final ? phrase("Full detail") : phrase("%d%% drawn", percent);
        draw_fact(&row, INK_FAINT, text.text,
                  phrase("%s of %s points and faces are drawn. A moving view may draw fewer.",
                         phrase_count(frame->points_drawn).text, phrase_count(frame->points_total).text)
                      .text);
    }
    draw_work(gui, row);
}
