/* A plane that slides through the scan, and the drawing of its cut. */
#include "app/gui/commands.h"
#include "app/gui/panels/hardware.h"
#include "app/gui/panels/measure/measure.h"
#include "app/gui/panels/viewport.h"

enum {
    DRAWING_HEIGHT = 170
};

/* A plane right at an end would cut nothing. */
static const float END_MARGIN = 1e-3f;

static const FileType SECTION_TYPES[] = {
    {"SVG drawing", ".svg"}, {"DXF drawing", ".dxf"}, {"CSV points", ".csv"}, {0}};

static void draw_plane_choice(Gui *gui, Rect *column, const MeasuredScan *measured) {
    static const char *const AXES[] = {"Off", "X", "Y", "Z", NULL};
    MeasurePanel *panel = &gui->measure;
    SectionChoice *choice = &panel->section;
    if (studio_is_done(gui->studio, gui->state)) {
        *choice = gui->state->measurements->section;
    }
    int shown = choice->axis + 1;
    const bool is_turned =
        segments(form_row(column, "Across", "The axis that the plane is at right angles to."), AXES, &shown);
    choice->axis = shown - 1;
    const double low = vec3d_dot(measured->low, world_axis(choice->axis));
    const double span = vec3d_dot(measured->high, world_axis(choice->axis)) - low;
    if (is_turned) {
        choice->position = low + 0.5 * span;
        studio_set_section(gui->studio, *choice, false);
    }
    if (choice->axis == NO_SECTION) {
        return;
    }
    const double before = choice->position;
    float share = span > 0.0 ? (float)((before - low) / span) : 0.5f;
    const bool is_held =
        slider(cut_top(column, ROW_HEIGHT), "Section position", &share, END_MARGIN, 1.0f - END_MARGIN);
    if (is_held) {
        const double step = pow(10.0, floor(log10(fmax(span, 1e-9))) - 3.0);
        choice->position = round((low + share * span) / step) * step;
    }
    cut_top(column, GAP);
    number_row(gui, column, "Position", "Of the plane, along that axis.", &choice->position);
    if (choice->position != before) {
        studio_set_section(gui->studio, *choice, panel->is_sliding);
    }
    panel->is_sliding = is_held && (panel->is_sliding || choice->position != before);
}

typedef struct {
    Vec3d right, up;
    Vec3d middle;
    Vec2 centre;
    double scale;
} Drawing;

static bool place_on_drawing(const void *context, Vec3d place, Vec2 *point) {
    const Drawing *drawing = context;
    const Vec3d offset = vec3d_scale(vec3d_sub(place, drawing->middle), drawing->scale);
    *point = vec2(drawing->centre.x + (float)vec3d_dot(offset, drawing->right),
                  drawing->centre.y - (float)vec3d_dot(offset, drawing->up));
    return true;
}

/* To the scale of the whole scan, so that it does not jump as the plane slides. */
static void draw_drawing(Rect area, const MeasuredScan *measured) {
    const Section *section = &measured->section;
    const Vec3d extent = vec3d_sub(measured->high, measured->low);
    /* Upright as in the 3D view, where y points down. */
    const Vec3d right = world_axis(measured->cut_at.axis == 0 ? 2 : 0);
    const Vec3d up = measured->cut_at.axis == 1 ? vec3d(0, 0, 1) : vec3d(0, -1, 0);
    const Rect room = rect_inset(area, 12, 12);
    const Drawing drawing = {
        right, up, vec3d_add(measured->low, vec3d_scale(extent, 0.5)), rect_middle(area),
        fmin(room.width / fabs(vec3d_dot(extent, right)), room.height / fabs(vec3d_dot(extent, up)))};
    ui_fill(area, INK_FIELD, ROUNDING);
    draw_section_lines(section, place_on_drawing, &drawing, SECTION_INK, 1.5f);
}

static void take_export(void *gui, const char *path, int type) {
    (void)type;
    studio_export_section(((Gui *)gui)->studio, path);
}

static void draw_figures(const Gui *gui, Rect *column, const Section *section) {
    uint32_t open = 0;
    for (uint32_t i = 0; i < section->line_count; i++) {
        open += !section->lines[i].is_closed;
    }
    figure_row(column, "Lines", phrase("%u closed, %u open", section->line_count - open, open).text);
    figure_row(column, "Length", with_unit(gui, phrase("%.6g", section->length), "").text);
    figure_row(column, "Enclosed area", with_unit(gui, phrase("%.6g", section->area), "²").text);
    if (section->filled_length > 0.0) {
        figure_row(column, "Across filled surface",
                   phrase("%.3g%%", 100.0 * section->filled_length / section->length).text);
    }
}

void draw_section_page(Gui *gui, Rect *column) {
    const MeasuredScan *measured = shown_measures(gui);
    if (!measured || isnan(measured->low.x)) {
        return;
    }
    heading(column, "Cutting plane");
    draw_plane_choice(gui, column, measured);
    if (measured->cut_at.axis == NO_SECTION) {
        return;
    }
    draw_drawing(cut_top(column, DRAWING_HEIGHT), measured);
    cut_top(column, GAP);
    draw_figures(gui, column, &measured->section);
    cut_top(column, GAP);
    ui_begin_disabled(measured->section.line_count == 0);
    if (button(cut_top(column, ROW_HEIGHT), ICON_EXPORT, "Export section…", LOOK_PLAIN)) {
        ask_for_path(gui, PICK_NEW_FILE, "Export the section", SECTION_TYPES, "section", take_export);
    }
    ui_end_disabled();
}
