/* What nonius_scan and nonius_reconstruct share. */
#pragma once

#include "app/reconstruct_settings.h"
#include "app/scan_steps.h"
#include "app/sdk/context.h"

typedef struct {
    bool organized;
    ScanSettings scan;
} ScanOptions;

/* `words` is NULL, or options of the command reconstruct and then NULL. */
bool scan_options_parse(const char *const *words, ScanOptions *options, Error *error);

/* Reports on a new scan, and gives it to the caller. Takes over the cloud, also on failure. */
bool scan_hand_over(const Call *call, const ScanOptions *options, const Diagnosis *diagnosis, Cloud *cloud,
                    NoniusCloud **handle);
