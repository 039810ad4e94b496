#include "app/gui/gui.h"

static int find_id(const uint32_t *ids, int count, uint32_t id) {
    for (int i = 0; i < count; i++) {
        if (ids[i] == id) {
            return i;
        }
    }
    return -1;
}

bool is_chosen(const Gui *gui, uint32_t scan) {
    return find_id(gui->chosen, gui->chosen_count, scan) >= 0;
}

void choose_scan(Gui *gui, uint32_t scan, bool joins) {
    gui->chosen_count = joins ? gui->chosen_count : 0;
    const int place = find_id(gui->chosen, gui->chosen_count, scan);
    if (place >= 0) {
        gui->chosen_count--;
        memmove(gui->chosen + place, gui->chosen + place + 1, (gui->chosen_count - place) * sizeof scan);
    } else if (gui->chosen_count < MAX_SCANS) {
        gui->chosen[gui->chosen_count++] = scan;
    }
}

void follow_scans(Gui *gui) {
    const StudioState *state = gui->state;
    for (int i = gui->chosen_count - 1; i >= 0; i--) {
        if (!state_find_scan(state, gui->chosen[i])) {
            choose_scan(gui, gui->chosen[i], true);
        }
    }
    for (int i = 0; i < state->scan_count; i++) {
        const StudioScan *scan = &state->scans[i];
        const bool is_known = (i < gui->known_count && gui->known[i] == scan->id) ||
                              find_id(gui->known, gui->known_count, scan->id) >= 0;
        if (!is_known) {
            choose_scan(gui, scan->id, false);
            /* A further scan leaves the view as the operator set it. */
            gui->viewport.needs_fit |= gui->known_count == 0 || !scan->is_live;
        }
    }
    gui->known_count = MIN(state->scan_count, MAX_SCANS);
    for (int i = 0; i < gui->known_count; i++) {
        gui->known[i] = state->scans[i].id;
    }
}

ScanIds target_scans(const Gui *gui) {
    return gui->chosen_count > 0 ? (ScanIds){gui->chosen, gui->chosen_count} : VISIBLE_SCANS;
}

bool is_target(const Gui *gui, const StudioScan *scan) {
    return gui->chosen_count > 0 ? is_chosen(gui, scan->id) : !scan->is_hidden;
}

const StudioScan *first_target(const Gui *gui) {
    for (int i = 0; i < gui->state->scan_count; i++) {
        if (is_target(gui, &gui->state->scans[i])) {
            return &gui->state->scans[i];
        }
    }
    return NULL;
}

Phrase name_targets(const Gui *gui) {
    int count = 0;
    for (int i = 0; i < gui->state->scan_count; i++) {
        count += is_target(gui, &gui->state->scans[i]);
    }
    return count == 1 ? phrase("%s", first_target(gui)->name) : phrase("%d scans", count);
}

uint64_t count_selected_points(const Gui *gui) {
    uint64_t count = 0;
    for (int i = 0; i < gui->state->scan_count; i++) {
        count += gui->state->scans[i].is_hidden ? 0 : gui->state->scans[i].selected;
    }
    return count;
}

const char *length_unit(const Gui *gui) {
    for (int i = 0; i < gui->state->scan_count; i++) {
        if (gui->state->scans[i].is_in_mm) {
            return "mm";
        }
    }
    return gui->state->scan_count > 0 ? "units" : "mm";
}
