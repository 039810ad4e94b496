/* The parts of the Measure panel, and what it draws in the 3D view. */
#pragma once

#include "app/gui/panels/panels.h"

/* measure_panel.c */

void draw_measure_panel(Gui *gui, Rect *column);
/* Tells the model whose measures are looked at. Call it in every frame. */
void follow_measures(Gui *gui);
/* The snapshot's, if they are of the chosen scan; else NULL. */
const MeasuredScan *shown_measures(const Gui *gui);
/* A name, and a figure at the right. */
void figure_row(Rect *column, const char *name, const char *figure);
/* With enough decimals for micrometres on a part of this size, and no unit. */
Phrase phrase_length(double length, double size);
/* With the unit, if it is known: `power` is "", "²" or "³". */
Phrase with_unit(const Gui *gui, Phrase figure, const char *power);

/* features_page.c */

void draw_features_page(Gui *gui, Rect *column);
/* A click in the 3D view picks a label, or fits the surface. False if this page is not open. */
bool click_to_measure(Gui *gui);
bool is_picked(const MeasurePanel *panel, uint32_t number);
/* "Bore 3". */
Phrase name_feature(const KeptFeature *kept);
/* The diameter, or else empty. */
Phrase size_feature(const PartFeature *feature);
/* The distance, the angle, or both. */
Phrase phrase_relation(const Gui *gui, const PartFeature *first, const PartFeature *second);

/* squaring.c */

void draw_square_button(Gui *gui, Rect *column);

/* section_page.c */

void draw_section_page(Gui *gui, Rect *column);

/* compare_page.c */

void draw_compare_page(Gui *gui, Rect *column);
/* The colour scale with its ends, in `area`, which is two lines high. */
void draw_deviation_scale(Rect area, DeviationScale scale);

/* measure_overlay.c */

void draw_measure_overlay(Gui *gui);
/* The legend of a colour map or of filled surface, if one is in view. */
bool draw_measure_legend(const Gui *gui);
Ink feature_ink(const KeptFeature *kept);

#define SECTION_INK 0xFFD24DFFU
/* Finds where a place is drawn. False if it is not. */
typedef bool Placer(const void *context, Vec3d place, Vec2 *point);
void draw_section_lines(const Section *section, Placer *place, const void *context, Ink ink, float width);
