/* Studio's calls for a turntable. They work as those of studio.h do, on the table that goes with the source.
 * Where the operator is needed, the snapshot has a request, and the work waits for studio_go_on. */
#pragma once

#include "app/studio/studio.h"
#include "scanner/turntable/turntable.h"

const TableSetup *state_table(const StudioState *state);

/* It is kept for the next start, as is a calibrated axis. */
void studio_set_table(Studio *studio, const TableSetup *table);
void studio_calibrate_axis(Studio *studio, const AxisPlan *plan);

/* Adds a scan at each stop, less the table and the background, and aligns them. With `turns_over` it first
 * has the part turned over, and joins them to the views before. Whatever goes wrong, the scans so far stay.
 */
void studio_scan_round(Studio *studio, uint32_t stops, bool turns_over);

/* Says that the request has been met. It acts at once. */
void studio_go_on(Studio *studio);
