#include "scanner/turntable/turntable.h"

#include "scanner/live/simulated.h"
#include "scanner/simulator/casting.h"
#include "scanner/turntable/gcode.h"

#include <stdlib.h>

/* The most by which the simulated table misses a stop, so that refinement has something to do. */
static const double SIMULATED_MOTOR_ERROR_DEGREES = 0.05;
static const double SIMULATED_HAND_ERROR_DEGREES = 2.0;
static const float SIMULATED_INK = 0.15f;

struct Turntable {
    TableSetup setup;
    Attendant attendant;
    GcodeTable *motor;
    TableLoad load;
    double degrees;
    bool has_turned;

    SimulatedScanner *simulated; /* NULL under a real scanner; the rest is for this. */
    Device *cpu;
    Cloud part;
    PrintedBoard print;
};

Turntable *turntable_open(const TableSetup *setup, Scanner *scanner, Attendant attendant, Error *error) {
    Turntable *turntable = calloc(1, sizeof *turntable);
    if (!turntable) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    turntable->setup = *setup;
    turntable->attendant = attendant;
    turntable->simulated = scanner_simulated(scanner);
    bool is_open = table_setup_check_scanner(setup, turntable->simulated != NULL, error);
    if (is_open && setup->drive.kind == DRIVE_GCODE) {
        turntable->motor = gcode_open(&setup->drive, attendant.should_stop, attendant.context, error);
        is_open = turntable->motor != NULL;
    }
    if (is_open && turntable->simulated) {
        turntable->cpu = device_open(DEVICE_CPU, error);
        is_open = turntable->cpu && casting_create(&turntable->part, turntable->cpu, error);
    }
    if (!is_open) {
        turntable_close(turntable);
        return NULL;
    }
    return turntable;
}

void turntable_close(Turntable *turntable) {
    if (turntable) {
        gcode_close(turntable->motor);
        cloud_free(&turntable->part);
        device_close(turntable->cpu);
        free(turntable);
    }
}

bool turntable_load(Turntable *turntable, TableLoad load, const Board *board, Error *error) {
    turntable->load = load;
    turntable->degrees = 0.0;
    turntable->has_turned = false;
    if (board) {
        turntable->print = (PrintedBoard){.board = *board, .ink = SIMULATED_INK};
    }
    const bool needs_hands = !turntable->simulated || turntable->setup.drive.kind == DRIVE_HAND;
    if (!needs_hands || load == LOAD_BOARD || load == LOAD_PART) {
        return true;
    }
    return turntable->attendant.ask(
        turntable->attendant.context,
        load == LOAD_NOTHING ? "Take the board and its stand off the table" : "Turn the part over", error);
}

static bool ask_for_turn(const Turntable *turntable, double degrees, Error *error) {
    const TableSetup *setup = &turntable->setup;
    const bool is_clockwise = (!setup->is_calibrated || table_turns_clockwise(setup)) == (degrees > 0.0);
    char request[128];
    snprintf(request, sizeof request, "Turn the table by %.4g degrees, %s seen from above", fabs(degrees),
             is_clockwise ? "clockwise" : "anticlockwise");
    return turntable->attendant.ask(turntable->attendant.context, request, error);
}

static bool move_scene(const Turntable *turntable, Error *error) {
    const double most_error = turntable->setup.drive.kind == DRIVE_HAND ? SIMULATED_HAND_ERROR_DEGREES
                                                                        : SIMULATED_MOTOR_ERROR_DEGREES;
    const TableLoad load = turntable->load;
    const TurntableScene scene = {
        .degrees = turntable->degrees + most_error * sin(turntable->degrees),
        .print = load == LOAD_BOARD ? &turntable->print : NULL,
        .part = load == LOAD_PART || load == LOAD_PART_TURNED_OVER ? &turntable->part : NULL,
        .is_turned_over = load == LOAD_PART_TURNED_OVER,
    };
    return simulated_show_turntable(turntable->simulated, &scene, error);
}

/* A first move backwards goes too far and returns, so that the gears' play is taken up as at later stops. */
static bool drive_motor(const Turntable *turntable, double degrees, Error *error) {
    const double play_degrees = degrees < 0.0 && !turntable->has_turned ? 3.0 : 0.0;
    return gcode_turn(turntable->motor, degrees - play_degrees, error) &&
           (play_degrees == 0.0 || gcode_turn(turntable->motor, play_degrees, error));
}

bool turntable_turn_to(Turntable *turntable, double degrees, Error *error) {
    const Attendant *attendant = &turntable->attendant;
    const double turn = degrees - turntable->degrees;
    if (attendant->should_stop && attendant->should_stop(attendant->context)) {
        return FAIL(error, "cancelled");
    }
    if (turn != 0.0 && turntable->setup.drive.kind != DRIVE_SIMULATED) {
        if (!(turntable->motor ? drive_motor : ask_for_turn)(turntable, turn, error)) {
            return false;
        }
        turntable->has_turned = true;
    }
    turntable->degrees = degrees;
    return !turntable->simulated || move_scene(turntable, error);
}
