/* What the handheld mode remembers between frames. */
#pragma once

#include "app/studio/roaming.h"

/* Start from {0}. */
typedef struct {
    bool is_on;
    bool replays; /* Otherwise the source is the Scanner tab's. */
    HandheldChoice choice;

    uint64_t known_runs;
    bool was_running;
    bool is_steered; /* By the operator. Until then the view follows the scanner. */
    bool hides_unseen;
} HandheldPanel;
