#include "base/timing.h"

#include "base/platform.h"

#include <stdbool.h>
#include <string.h>

/* Adds its duration to the last of the first `count` stages that has its name, if one has. */
static bool fold_stage(Timeline *timeline, int count, Stage stage) {
    for (int i = count - 1; i >= 0; i--) {
        if (strcmp(timeline->stages[i].name, stage.name) == 0) {
            timeline->stages[i].duration_ms += stage.duration_ms;
            return true;
        }
    }
    return false;
}

void timeline_add(Timeline *timeline, Stage stage) {
    if (timeline->count == MAX_STAGES && fold_stage(timeline, MAX_STAGES, stage)) {
        return;
    }
    for (int i = MAX_STAGES - 1; i > 0 && timeline->count == MAX_STAGES; i--) {
        Stage *repeat = &timeline->stages[i];
        if (fold_stage(timeline, i, *repeat)) {
            memmove(repeat, repeat + 1, (size_t)(--timeline->count - i) * sizeof *repeat);
        }
    }
    if (timeline->count < MAX_STAGES) {
        timeline->stages[timeline->count++] = stage;
    }
}

void timeline_add_since(Timeline *timeline, const char *name, double start_ms) {
    const Stage stage = {.name = name, .start_ms = start_ms, .duration_ms = platform_clock_ms() - start_ms};
    timeline_add(timeline, stage);
}

double timeline_total_ms(const Timeline *timeline, const char *name) {
    double total = 0.0;
    for (int i = 0; i < timeline->count; i++) {
        if (strcmp(timeline->stages[i].name, name) == 0) {
            total += timeline->stages[i].duration_ms;
        }
    }
    return total;
}
