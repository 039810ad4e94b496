/* A table whose motor is one axis of a GRBL or Marlin controller on a serial port. */
#pragma once

#include "scanner/turntable/table_setup.h"

typedef struct GcodeTable GcodeTable;

/* Waits for the controller, which opening its port may have restarted. `should_stop` may be NULL; it is asked
 * twenty times a second during every wait, and a yes fails it. NULL on failure. */
GcodeTable *gcode_open(const TableDrive *drive, bool (*should_stop)(void *context), void *context,
                       Error *error);
/* Accepts NULL. */
void gcode_close(GcodeTable *table);

/* Returns once the table stands and has settled. After a failure its angle is unknown: close it. */
bool gcode_turn(GcodeTable *table, double degrees, Error *error);
