/* The Part panel, where scans are cleaned, aligned and fused; and what it draws elsewhere. */
#pragma once

#include "app/gui/panels/panels.h"

/* part_panel.c */

/* What the panel acts on: the chosen scans if there are several, and else all that are visible. */
typedef struct {
    uint32_t ids[MAX_SCANS];
    int count;
    bool have_poses; /* All but one have been moved, by alignment, a turntable or hand. */
} PartScans;

PartScans part_scans(const Gui *gui);
bool has_part_scans(const Gui *gui);
bool can_align(const Gui *gui);
/* Opens the panel, and the 3D view. */
void show_part_panel(Gui *gui);
void remove_table(Gui *gui);
void align_scans(Gui *gui);
void refine_scans(Gui *gui);
/* Shows an alignment that has just been made. Call it in every frame. */
void follow_part(Gui *gui);
void draw_part_panel(Gui *gui, Rect *column);
/* An icon, and a text that may take several lines. */
void remark(Rect *column, const char *icon, Ink ink, const char *text);

/* fuse_section.c */

void fuse_scans(Gui *gui);
void draw_fuse_section(Gui *gui, Rect *column, const PartScans *scans);
/* What the last fusion gave, if that is in sight. */
void draw_fused(Gui *gui, Rect *column);

/* pair_table.c */

void draw_pair_table(Gui *gui, Rect area);

/* picking.c */

void begin_picking(Gui *gui);
void end_picking(Gui *gui);
/* Moves and hides the viewport's items. */
void arrange_for_picking(Gui *gui);
/* False unless points are being picked. */
bool click_to_pick(Gui *gui);
void draw_picking_overlay(Gui *gui);
void draw_picking_page(Gui *gui, Rect *column);
