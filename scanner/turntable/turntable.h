/* A turntable before a scanner, whoever turns it: the operator, a motor or the simulator.
 *
 *   turntable = turntable_open(&setup, scanner, attendant, error);
 *   turntable_load(turntable, LOAD_PART, ...);
 *   for each stop: turntable_turn_to(turntable, degrees, ...), scan, and space_keep_part
 *   turntable_place(views, ...)    see placing.h
 *
 * Under a simulated scanner the scene follows the table, also one that is turned by hand or by a motor. */
#pragma once

#include "scanner/live/scanner.h"
#include "scanner/turntable/axis.h"

enum {
    MIN_TABLE_STOPS = 3,
    MAX_TABLE_STOPS = 128, /* So that both sides can be aligned at once. */
    USUAL_TABLE_STOPS = 12,
};

/* The front's side of the work. */
typedef struct {
    /* Shows a request, which has no full stop, and returns once the operator has met it. */
    bool (*ask)(void *context, const char *request, Error *error);
    void (*on_stop)(void *context, int stop, int count); /* From 0, before the table goes there. */
    bool (*should_stop)(void *context);                  /* May be NULL. */
    void *context;
} Attendant;

typedef enum {
    LOAD_NOTHING,
    LOAD_BOARD,
    LOAD_PART,
    LOAD_PART_TURNED_OVER,
} TableLoad;

typedef struct Turntable Turntable;

/* The scanner outlives it. NULL on failure. */
Turntable *turntable_open(const TableSetup *setup, Scanner *scanner, Attendant attendant, Error *error);
/* Accepts NULL. */
void turntable_close(Turntable *turntable);

/* Has the operator put this on the table, and counts angles from 0 again. What comes first, a board or the
 * part, is taken to be there already. `board` is for LOAD_BOARD. */
bool turntable_load(Turntable *turntable, TableLoad load, const Board *board, Error *error);
/* Call it before each scan, the first too. */
bool turntable_turn_to(Turntable *turntable, double degrees, Error *error);

typedef struct {
    Board board;
    uint32_t stops;
    double arc_degrees;
    bool has_dial; /* A table that is turned by hand stops at the very angles asked for. */
} AxisPlan;

#define AXIS_PLAN_DEFAULTS \
    { .stops = 7, .arc_degrees = 90.0 }

/* Fails with an ERROR_USAGE. */
bool axis_plan_check(const AxisPlan *plan, Error *error);

/* Sights the board at each stop, fits the axis, and scans the empty table. On success `setup` has the axis
 * and the space, and a motor's units per degree are corrected if they were clearly wrong. The scanner's
 * capture may have other buffers afterwards. `device` is for the reconstruction. */
bool turntable_calibrate(Scanner *scanner, Device *device, const AxisPlan *plan, Attendant attendant,
                         TableSetup *setup, AxisFit *fit, Warnings *warnings, Error *error);
