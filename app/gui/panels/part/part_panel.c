/* The steps from scans to a part, from the top down. The one that is due has the bright button. */
#include "app/gui/commands.h"
#include "app/gui/panels/part/part.h"
#include "app/studio/json.h"

PartScans part_scans(const Gui *gui) {
    PartScans scans = {.count = 0};
    if (gui->state->handheld.is_running) {
        return scans;
    }
    int unmoved = 0;
    for (int i = 0; i < MIN(gui->state->scan_count, MAX_SCANS); i++) {
        const StudioScan *scan = &gui->state->scans[i];
        if (!scan->is_live && (gui->chosen_count > 1 ? is_chosen(gui, scan->id) : !scan->is_hidden)) {
            scans.ids[scans.count++] = scan->id;
            unmoved += pose_is_identity(scan->world_from_cloud);
        }
    }
    scans.have_poses = unmoved <= 1;
    return scans;
}

bool has_part_scans(const Gui *gui) {
    return part_scans(gui).count > 0;
}

bool can_align(const Gui *gui) {
    return part_scans(gui).count > 1;
}

void show_part_panel(Gui *gui) {
    dismiss_notice(gui);
    end_picking(gui);
    gui->side_tab = SIDE_PART;
    gui->picture.choice.kind = PICTURE_NONE;
    gui->shows_tracking = gui->hardware.live.is_on = false;
}

static void request(Gui *gui, void (*call)(Studio *, ScanIds)) {
    const PartScans scans = part_scans(gui);
    show_part_panel(gui);
    call(gui->studio, (ScanIds){scans.ids, scans.count});
}

void remove_table(Gui *gui) {
    request(gui, studio_remove_table);
}

void align_scans(Gui *gui) {
    request(gui, studio_align);
}

void refine_scans(Gui *gui) {
    request(gui, studio_refine);
}

/* A scan that fits nowhere would spoil the fusion, so the others become the chosen ones. */
static void choose_placed(Gui *gui, const AlignOutcome *aligned) {
    gui->chosen_count = 0;
    for (int i = 0; i < aligned->scan_count; i++) {
        if (aligned->scans[i].is_placed) {
            choose_scan(gui, aligned->scans[i].id, true);
        }
    }
}

void follow_part(Gui *gui) {
    const AlignOutcome *aligned = gui->state->aligned;
    if (gui->part.known_alignments != gui->state->alignments && aligned) {
        if (gui->part.picking.is_on) {
            gui->chosen_count = 0;
        } else if (aligned->placed_count < aligned->scan_count) {
            choose_placed(gui, aligned);
        }
        end_picking(gui);
        gui->bottom_tab = BOTTOM_PAIRS;
        /* Scans that fit well show as a fine speckle of their colours. */
        Coloring *coloring = &gui->viewport.style.coloring;
        *coloring = *coloring == COLOR_BY_TEXTURE ? COLOR_BY_TINT : *coloring;
        gui->viewport.needs_fit = true;
    }
    gui->part.known_alignments = gui->state->alignments;
    if (gui->side_tab != SIDE_PART) {
        end_picking(gui);
    }
}

void remark(Rect *column, const char *icon, Ink ink, const char *text) {
    label(rect(column->x, column->y, 20, 17), FONT_BODY, ink, icon);
    Rect rest = rect(column->x + 22, column->y, column->width - 22, column->height);
    paragraph(&rest, FONT_BODY, INK_TEXT, text);
    cut_top(column, rest.y - column->y);
}

static Phrase name_unplaced(const Gui *gui, const AlignOutcome *aligned) {
    Phrase names = {""};
    for (int i = 0; i < aligned->scan_count; i++) {
        const StudioScan *scan = state_find_scan(gui->state, aligned->scans[i].id);
        if (scan && !aligned->scans[i].is_placed) {
            names = phrase("%s%s%s", names.text, names.text[0] ? ", " : "", scan->name);
        }
    }
    return names;
}

static void draw_verdict(const Gui *gui, Rect *column, const AlignOutcome *aligned) {
    double worst = 0.0;
    for (int i = 0; i < aligned->pair_count; i++) {
        worst = fmax(worst, aligned->pairs[i].rms);
    }
    remark(column, ICON_CHECK, INK_GOOD,
           phrase("%d scans fit, within %s %s RMS", aligned->placed_count, phrase_amount(worst).text,
                  length_unit(gui))
               .text);
    if (aligned->doubt_count > 0) {
        remark(column, ICON_WARNING, INK_WARNING, "Some poses are unsure: see Pairs.");
    }
    const Phrase unplaced = name_unplaced(gui, aligned);
    if (unplaced.text[0]) {
        remark(column, ICON_WARNING, INK_WARNING, phrase("No place for %s", unplaced.text).text);
    }
}

static void draw_align_section(Gui *gui, Rect *column, const PartScans *scans) {
    const AlignOutcome *aligned = gui->state->aligned;
    heading(column, "Align");
    command_button(gui, cut_top(column, ROW_HEIGHT + 2), DO_ALIGN,
                   phrase("Align %d scans", scans->count).text,
                   scans->have_poses ? LOOK_PLAIN : LOOK_PRIMARY);
    cut_top(column, GAP);
    Rect row = cut_top(column, ROW_HEIGHT);
    command_button(gui, cut_left(&row, (row.width - GAP) / 2), DO_REFINE, "Refine", LOOK_PLAIN);
    cut_left(&row, GAP);
    command_button(gui, row, DO_PICK_POINTS, "Pick points…", LOOK_PLAIN);
    cut_top(column, 10);
    if (aligned) {
        draw_verdict(gui, column, aligned);
    }
}

void draw_part_panel(Gui *gui, Rect *column) {
    if (gui->part.picking.is_on) {
        draw_picking_page(gui, column);
        return;
    }
    const PartScans scans = part_scans(gui);
    if (scans.count == 0) {
        cut_top(column, GAP);
        paragraph(
            column, FONT_BODY, INK_MUTED,
            "Scan a part from all sides, so that neighbouring scans share a third of their surface. Then "
            "align and fuse them here.");
        return;
    }
    draw_fused(gui, column);
    const Cloud *first = state_find_scan(gui->state, scans.ids[0])->cloud;
    if (scans.count > 1 || !first || first->triangle_count == 0) {
        heading(column, "Clean");
        command_button(gui, cut_top(column, ROW_HEIGHT), DO_REMOVE_TABLE, "Remove the table", LOOK_PLAIN);
        cut_top(column, GAP);
    }
    if (scans.count > 1) {
        draw_align_section(gui, column, &scans);
    }
    draw_fuse_section(gui, column, &scans);
}
