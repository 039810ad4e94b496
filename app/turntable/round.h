/* Scanning all round, into a folder of views. */
#pragma once

#include "app/turntable/view_folder.h"
#include "scanner/turntable/turntable.h"

typedef struct {
    uint32_t stops;
    bool turns_over;
    ScanSettings scan;
} RoundPlan;

/* Fills the folder and `views`, which hold the scans so far after a failure too. While all views have poses
 * in one frame, the folder has those as well. */
bool scan_rounds(Job *job, Scanner *scanner, const TableSetup *table, const RoundPlan *plan,
                 Attendant attendant, ViewFolder *folder, TableViews *views, Error *error);
