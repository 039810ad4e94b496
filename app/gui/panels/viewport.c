#include "app/gui/panels/viewport.h"

#include "app/gui/panels/handheld/handheld.h"
#include "app/gui/panels/part/part.h"

static bool create_viewer(Viewport *view, DeviceKind kind, Error *error) {
    viewport_close(view);
    view->device = device_open(kind, error);
    view->viewer = view->device ? viewer_create(view->device, (GlLoader)glfwGetProcAddress, error) : NULL;
    return view->viewer;
}

static bool start_viewer(Viewport *view, Error *error) {
    return (view->device_choice != CHOOSE_CPU && create_viewer(view, DEVICE_CUDA, error)) ||
           (view->device_choice != CHOOSE_CUDA && create_viewer(view, DEVICE_CPU, error));
}

bool viewport_open(Viewport *view, DeviceChoice device, Error *error) {
    view->camera = view_camera(1, 1);
    view_turn_to(&view->camera, VIEW_OBLIQUE);
    view->style = DEFAULT_VIEWER_STYLE;
    view->device_choice = device;
    return start_viewer(view, error);
}

void viewport_close(Viewport *view) {
    viewer_destroy(view->viewer);
    device_close(view->device);
    view->viewer = NULL;
    view->device = NULL;
    view->frame = (ViewerFrame){0};
    view->has_hover = false;
}

/* The scans are the model's, so a failure here costs only the picture. */
static void recover(Gui *gui, const Error *error) {
    Viewport *view = &gui->viewport;
    Error failure = *error;
    if (error->kind == ERROR_GPU && device_is_cuda(view->device) &&
        create_viewer(view, DEVICE_CPU, &failure)) {
        studio_leave_gpu(gui->studio, error->message);
    } else {
        viewport_close(view);
        studio_tell(gui->studio, SEVERITY_ERROR, phrase("The 3D view has stopped: %s", failure.message).text);
    }
}

static uint64_t hash_more(uint64_t hash, const void *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) {
        hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001B3U;
    }
    return hash;
}

static void gather_items(Gui *gui) {
    Viewport *view = &gui->viewport;
    Gizmo *gizmo = &view->gizmo;
    const StudioState *state = gui->state;
    gizmo->is_previewed &= gizmo->handle != 0 || state->requests_done == gizmo->requests_done;
    view->item_count = 0;
    for (int i = 0; i < MIN(state->scan_count, MAX_SCANS); i++) {
        const StudioScan *scan = &state->scans[i];
        if (!scan->cloud) {
            continue;
        }
        view->item_scans[view->item_count] = scan->id;
        ViewerItem *item = &view->items[view->item_count++];
        item->cloud = scan->cloud;
        item->version = scan->version;
        item->world_from_cloud = gizmo->is_previewed && is_target(gui, scan)
                                     ? pose_multiply(gizmo->moved_from_world, scan->world_from_cloud)
                                     : scan->world_from_cloud;
        item->tint = scan->tint;
        item->is_hidden = scan->is_hidden;
        item->has_camera_colors = scan->is_in_mm;
        item->voxel_size = scan->voxel_size;
    }
}

void viewport_show_scans(Gui *gui) {
    Viewport *view = &gui->viewport;
    gather_items(gui);
    arrange_for_picking(gui);
    show_handheld_clouds(gui);
    Error error;
    while (view->viewer && !viewer_show(view->viewer, view->items, view->item_count, &error)) {
        recover(gui, &error);
    }
}

void viewport_set_mode(Gui *gui, MouseMode mode) {
    Viewport *view = &gui->viewport;
    view->mode = mode;
    view->end_count = view->outline_count = 0;
    view->gizmo.is_placed = false;
    view->gizmo.handle = 0;
}

/* Counts up the picture's version whenever it may look different. */
static void render(Gui *gui) {
    Viewport *view = &gui->viewport;
    uint64_t hash = hash_more(0, view->items, view->item_count * sizeof(ViewerItem));
    hash = hash_more(hash_more(hash, &view->camera, sizeof view->camera), &view->style, sizeof view->style);
    const bool was_final = view->frame.is_final;
    Error error;
    if (!viewer_render(view->viewer, &view->camera, &view->style, &view->frame, &error)) {
        recover(gui, &error);
    }
    view->picture_version += hash != view->subject_hash || view->frame.is_final != was_final;
    view->subject_hash = hash;
    if (!view->frame.is_final) {
        ui_wake_after(0);
    }
}

static bool is_loading_visible_scan(const Gui *gui) {
    for (int i = 0; gui->state->activity[0] && i < gui->state->scan_count; i++) {
        if (!gui->state->scans[i].is_hidden && !gui->state->scans[i].cloud) {
            return true;
        }
    }
    return false;
}

static void draw_failure(Gui *gui, Rect area) {
    ui_fill(area, INK_FIELD, 0);
    draw_placeholder(gui, area, "The 3D view has stopped",
                     "Your scans are safe, and can be saved and exported.");
    Error error;
    const Vec2 middle = rect_middle(area);
    if (button(rect_around(vec2(middle.x, middle.y + 60), 110, ROW_HEIGHT), NULL, "Try again", LOOK_PLAIN) &&
        !start_viewer(&gui->viewport, &error)) {
        studio_tell(gui->studio, SEVERITY_ERROR, error.message);
    }
}

static bool has_visible_items(const Viewport *view) {
    for (int i = 0; i < view->item_count; i++) {
        if (!view->items[i].is_hidden) {
            return true;
        }
    }
    return false;
}

void draw_viewport(Gui *gui, Rect area) {
    Viewport *view = &gui->viewport;
    if (!view->viewer) {
        draw_failure(gui, area);
        return;
    }
    const float scale = ui_input()->scale;
    view->area = area;
    view->camera.width =
        (uint32_t)CLAMP(roundf(rect_right(area) * scale) - roundf(area.x * scale), 1, MAX_VIEWER_SIDE);
    view->camera.height =
        (uint32_t)CLAMP(roundf(rect_bottom(area) * scale) - roundf(area.y * scale), 1, MAX_VIEWER_SIDE);
    if (view->fits_when_done && studio_is_done(gui->studio, gui->state)) {
        view->fits_when_done = false;
        view->needs_fit = true;
    }
    if (view->needs_fit) {
        view->needs_fit = !viewer_fit(view->viewer, &view->camera) || is_loading_visible_scan(gui);
    }
    viewport_follow_mouse(gui);
    follow_scanner(gui);
    render(gui);
    if (view->frame.texture) {
        ui_picture(area, view->frame.texture, rect(0, 0, 1, 1), view->picture_version);
    }
    if (gui->state->handheld.is_running) {
        draw_handheld_overlay(gui);
    } else if (has_visible_items(view)) {
        ui_begin_clip(area);
        draw_viewport_overlays(gui);
        ui_end_clip();
        draw_viewport_controls(gui);
    } else if (view->item_count > 0) {
        draw_placeholder(gui, area, "Every scan is hidden", "The eye beside a scan's name shows it again.");
    } else if (gui->state->scanner.calibration.is_open) {
        draw_placeholder(gui, area, "A calibration is under way", "The Live tab shows the board.");
    } else if (gui->source.kind == SOURCE_SCANNER && gui->source.scanner.camera_count == 0) {
        draw_placeholder(gui, area, "Choose the scanner's cameras",
                         "Press All to find industrial cameras, or rehearse with simulated ones.");
    } else {
        draw_placeholder(gui, area,
                         gui->handheld.is_on ? "Press Start or F5 to begin" : "Press Scan or F5 to begin",
                         "Or drop a cloud, a capture or a project on this window.");
    }
}
