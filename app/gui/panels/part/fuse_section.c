/* The form for fusing, and its result. One cloud alone is meshed with it, and one mesh simplified. */
#include "app/gui/commands.h"
#include "app/gui/panels/measure/measure.h"
#include "app/gui/panels/part/part.h"
#include "base/number.h"

enum {
    LEAST_TRIANGLES = 4
};

static const StudioScan *lone_mesh(const Gui *gui, const PartScans *scans) {
    const StudioScan *scan = scans->count == 1 ? state_find_scan(gui->state, scans->ids[0]) : NULL;
    return scan && scan->cloud && scan->cloud->triangle_count > 0 ? scan : NULL;
}

static bool read_voxel(const char *text, double *voxel) {
    const char *start = text + strspn(text, " ");
    const char *end = *start ? number_parse_with_comma(start, voxel) : start;
    return !*start || (end && !end[strspn(end, " ")] && *voxel >= 1e-18 && *voxel <= 1e18);
}

/* The digits may be in groups of three, as Studio itself shows them. */
static bool read_triangles(const char *text, uint32_t *triangles) {
    const char *digits = "0123456789";
    uint64_t count = 0;
    for (const char *at = text; *at && count <= MAX_POINTS; at++) {
        if (strchr(digits, *at)) {
            count = 10 * count + (uint64_t)(*at - '0');
        } else if (*at != ' ' && !(strchr(",.'", *at) && strspn(at + 1, digits) == 3)) {
            return false;
        }
    }
    *triangles = (uint32_t)count;
    return !text[strspn(text, " ")] || (count >= LEAST_TRIANGLES && count <= MAX_POINTS);
}

/* Returns what is wrong with the form, or NULL. */
static const char *read_form(const Gui *gui, const PartScans *scans, FuseSettings *settings) {
    const PartPanel *panel = &gui->part;
    const StudioScan *mesh = lone_mesh(gui, scans);
    *settings = (FuseSettings){.gives_cloud = !mesh && panel->result == FUSE_CLOUD,
                               .mesh.watertight = panel->result == FUSE_WATERTIGHT};
    if (!mesh && !read_voxel(panel->voxel, &settings->voxel)) {
        return "The voxel is a length above 0.";
    }
    if (!settings->gives_cloud && !read_triangles(panel->triangles, &settings->mesh.triangles)) {
        return "The triangles are a whole number from 4.";
    }
    if (mesh && settings->mesh.triangles == 0) {
        settings->mesh.triangles = MAX(mesh->cloud->triangle_count / 4, LEAST_TRIANGLES);
    }
    return NULL;
}

void fuse_scans(Gui *gui) {
    const PartScans scans = part_scans(gui);
    FuseSettings settings;
    show_part_panel(gui);
    if (!read_form(gui, &scans, &settings)) {
        studio_fuse(gui->studio, (ScanIds){scans.ids, scans.count}, &settings);
    }
}

static void draw_surface_rows(Gui *gui, Rect *column) {
    static const char *const RESULTS[] = {"Watertight", "Open", "Cloud", NULL};
    PartPanel *panel = &gui->part;
    const Rect results = cut_top(column, ROW_HEIGHT);
    segments(results, RESULTS, &panel->result);
    ui_tooltip(results,
               "Watertight: a mesh with every hole filled, which has a volume.\nOpen: a mesh of only what "
               "was seen.\nCloud: merged points.");
    cut_top(column, 8);
    const Phrase help = phrase("The finest detail, in %s. Left empty, it follows from the points' spacing.",
                               length_unit(gui));
    text_field(form_row(column, "Voxel", help.text), "Voxel", panel->voxel, sizeof panel->voxel, "Automatic");
}

void draw_fuse_section(Gui *gui, Rect *column, const PartScans *scans) {
    PartPanel *panel = &gui->part;
    const StudioScan *mesh = lone_mesh(gui, scans);
    heading(column, mesh ? "Simplify" : "Fuse");
    if (!mesh) {
        draw_surface_rows(gui, column);
    }
    if (mesh || panel->result != FUSE_CLOUD) {
        text_field(form_row(column, "Triangles", "Simplifies the mesh to at most so many."), "Triangles",
                   panel->triangles, sizeof panel->triangles, mesh ? "A quarter" : "No limit");
    }
    FuseSettings settings;
    const char *mistake = read_form(gui, scans, &settings);
    if (mistake) {
        paragraph(column, FONT_SMALL, INK_ERROR, mistake);
    }
    const Phrase deed = scans->count > 1 ? phrase("Fuse %d scans", scans->count)
                                         : phrase("%s %s", mesh ? "Simplify" : "Fuse",
                                                  state_find_scan(gui->state, scans->ids[0])->name);
    const bool is_due = !mesh && scans->have_poses;
    ui_begin_disabled(mistake || gui->state->activity[0]);
    command_button(gui, cut_top(column, ROW_HEIGHT + 2), DO_FUSE, deed.text,
                   is_due ? LOOK_PRIMARY : LOOK_PLAIN);
    ui_end_disabled();
}

static void draw_figures(const Gui *gui, Rect *column, const FuseOutcome *fused) {
    const MeshSize *size = &fused->size;
    if (fused->triangles == 0) {
        figure_row(column, "Points", phrase_count(fused->points).text);
    } else {
        figure_row(column, "Triangles", phrase_count(fused->triangles).text);
        figure_row(column, "Area", with_unit(gui, phrase("%.7g", size->area), "²").text);
        figure_row(column, "Volume",
                   size->is_closed ? with_unit(gui, phrase("%.7g", size->volume), "³").text
                                   : "None: it is open");
        figure_row(column, "Filled",
                   phrase("%.1f%% of the area", 100.0 * size->filled_area / size->area).text);
    }
    if (fused->voxel > 0.0) {
        figure_row(column, "Voxel", with_unit(gui, phrase_amount(fused->voxel), "").text);
    }
}

void draw_fused(Gui *gui, Rect *column) {
    const FuseOutcome *fused = &gui->state->fused;
    const StudioScan *scan = state_find_scan(gui->state, fused->scan);
    if (!scan || scan->is_hidden || !scan->cloud || scan->points != fused->points) {
        return;
    }
    heading(column, scan->name);
    draw_figures(gui, column, fused);
    cut_top(column, 10);
    Rect row = cut_top(column, ROW_HEIGHT + 2);
    if (button(cut_left(&row, (row.width - GAP) / 2), NULL, "Measure it", LOOK_PLAIN)) {
        choose_scan(gui, scan->id, false);
        gui->side_tab = SIDE_MEASURE;
    }
    cut_left(&row, GAP);
    if (button(row, ICON_EXPORT, "Export it…", fused->triangles ? LOOK_PRIMARY : LOOK_PLAIN)) {
        choose_scan(gui, scan->id, false);
        gui->command = &COMMANDS[DO_EXPORT];
    }
    cut_top(column, GAP);
}
