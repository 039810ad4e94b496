/* What the handheld mode remembers between frames. */
#pragma once

#include "app/studio/rigging.h"
#include "app/studio/roaming.h"

typedef struct {
    bool is_open; /* In the place of the scanner's panel. */
    int method;   /* 0 with a board, 1 from Kalibr. */
    char board[SETUP_WORD_CAPACITY];
    WavingPlan waving; /* Its pair serves Kalibr's chain too, */
    KalibrChoice kalibr;
    bool is_outside_chain; /* if the scanner is not in that. */
} RigPage;

/* Start from {0}. */
typedef struct {
    bool is_on;
    bool replays; /* Otherwise the source is the Scanner tab's. */
    HandheldChoice choice;
    RigPage rig;

    uint64_t known_runs;
    bool was_running;
    bool is_steered; /* By the operator. Until then the view follows the scanner. */
    bool hides_unseen;
} HandheldPanel;
