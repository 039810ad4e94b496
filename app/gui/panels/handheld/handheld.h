/* The handheld mode: its form in the Scanner tab, and what a run draws in the 3D view. */
#pragma once

#include "app/gui/panels/panels.h"

/* handheld_panel.c */

/* Starts a run, or stops it. */
void toggle_handheld_run(Gui *gui);
/* Call it in every frame. */
void follow_handheld(Gui *gui);
/* The switch for the mode. True if it is on. */
bool draw_handheld_switch(Gui *gui, Rect *column);
void draw_handheld_panel(Gui *gui, Rect *column);
/* In place of the top bar's buttons. */
void draw_handheld_button(Gui *gui, Rect area);

/* rig_page.c */

void draw_rig_opener(Gui *gui, Rect *column);
void draw_rig_page(Gui *gui, Rect *column);

/* handheld_overlay.c */

/* During a run, its clouds take the place of the viewport's items. */
void show_handheld_clouds(Gui *gui);
/* Moves the camera behind the scanner, unless the operator has taken it over. */
void follow_scanner(Gui *gui);
void draw_handheld_overlay(Gui *gui);
