#include "app/gui/panels/hardware.h"
#include "app/gui/panels/measure/measure.h"
#include "app/gui/panels/part/part.h"

void draw_side_panel(Gui *gui, Rect area) {
    static const char *const TABS[] = {
        [SIDE_SCANNER] = "Scanner", [SIDE_TOOLS] = "Tools",  [SIDE_PART] = "Part",
        [SIDE_MEASURE] = "Measure", [SIDE_VIEW] = "Display", NULL};
    static void (*const PANELS[])(Gui *, Rect *) = {draw_scanner_panel, draw_tools_panel, draw_part_panel,
                                                    draw_measure_panel, draw_display_panel};
    follow_turntable(gui);
    const int shown = gui->side_tab;
    Rect strip = cut_top(&area, STRIP_HEIGHT);
    ui_fill(rect(area.x, area.y - 1, area.width, 1), INK_SEAM, 0);
    if (tabs(&strip, TABS, &gui->side_tab) && shown == SIDE_TOOLS && gui->side_tab == SIDE_TOOLS) {
        gui->tools.open = NULL;
    }
    follow_measures(gui);
    /* Each has its own pane, and so keeps its own place when scrolled. */
    const char *name = shown == SIDE_TOOLS && gui->tools.open ? gui->tools.open->name : TABS[shown];
    name = shown == SIDE_SCANNER && gui->turntable.is_open ? "turntable" : name;
    name = shown == SIDE_SCANNER && gui->state->scanner.calibration.is_open ? "wizard" : name;
    Rect column = rect_inset(ui_begin_pane(name, area), MARGIN, GAP);
    PANELS[shown](gui, &column);
    cut_top(&column, GAP);
    ui_end_pane(column);
}
