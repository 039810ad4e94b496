/* What the operations that make a cloud of frames share. */
#pragma once

#include "app/parameter.h"
#include "app/report.h"
#include "scanner/diagnosis/diagnosis.h"

/* The Parameters for the members `bool organized` and `ScanSettings scan` of a settings struct. */
// clang-format off
#define SCAN_PARAMETERS(Settings)                                                                        \
    {"organized", FIELD(Settings, organized),                                                            \
     .help = "Keep the first camera's pixel grid: a pixel without a point has NaN, and says why in the " \
             "column \"reason\"."},                                                                      \
    {"min-contrast", FIELD(Settings, scan.min_contrast_percent), .unit = "PERCENT", .max = 50,           \
     .help = "Drop pixels whose fringe amplitude is less of full scale."},                               \
    {"max-sigma", FIELD(Settings, scan.max_sigma_mm), .unit = "MM", POSITIVE,                            \
     .help = "Drop points that are less certain."},                                                      \
    {"max-slope", FIELD(Settings, scan.max_slope_degrees), .unit = "DEGREES", .min = 1, .max = 90,       \
     .help = "Drop flying pixels: those with a steeper step to both sides. 90 keeps them."},             \
    {"min-island", FIELD(Settings, scan.min_island_mm2), .unit = "MM2", .max = 1e9,                      \
     .help = "Drop connected patches of less area. 0 keeps them."},                                      \
    {"min-depth", FIELD(Settings, scan.min_depth_mm), .unit = "MM", .max = 1e9,                          \
     .help = "Drop points of smaller z."},                                                               \
    {"max-depth", FIELD(Settings, scan.max_depth_mm), .unit = "MM", POSITIVE,                            \
     .help = "Drop points of larger z."},                                                                \
    {"smooth", FIELD(Settings, scan.smoothing_mm), .unit = "MM", .max = 1000,                            \
     .help = "Smooth the depth over this radius, up to 32 pixels, but not across edges."}
// clang-format on

/* Fails with an ERROR_USAGE. */
bool check_scan_settings(const ScanSettings *settings, Error *error);

/* Makes a cloud of a whole capture. The caller frees it whatever the outcome. */
bool reconstruct_and_diagnose(Reconstructor *reconstructor, const Capture *capture,
                              const ScanSettings *settings, Cloud *cloud, Diagnosis *diagnosis,
                              Warnings *warnings, Error *error);

void report_scan(Report *report, const Diagnosis *diagnosis, const Cloud *cloud);

/* Leaves only the pixels that have a point. */
bool compact_scan(Cloud *cloud, Error *error);
