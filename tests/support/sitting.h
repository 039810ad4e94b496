/* A sitting at Studio without its window, on a small simulated scanner. One is open at a time. */
#pragma once

#include "app/studio/studio.h"
#include "tests/support/testing.h"

enum {
    SITTING_WIDTH = 160,
    SITTING_HEIGHT = 128,
};

/* Spheres on a board. */
SourceSettings small_source(void);

/* `home` is a name in the scratch folder; what `options` leaves out is the CPU and the small source. */
Studio *sitting_open_with(const char *home, StudioOptions options);
Studio *sitting_open(const char *home);
void sitting_close(void);
/* The same, for cmocka_unit_test_teardown; it also returns to the system's GPU driver. */
int sitting_teardown(void **state);
#define SITTING_TEST(function) cmocka_unit_test_teardown(function, sitting_teardown)
/* Twice; in it, sitting_choice(state) is the CPU and then the GPU. */
#define SITTING_ON_BOTH(function)                                     \
    {#function " (cpu)", function, NULL, sitting_teardown, NULL}, {   \
#function " (cuda)", function, NULL, sitting_teardown, "cuda" \
    }
StudioOptions sitting_choice(void **state);

/* These wait for all requests. The first fails the test on any new error message; the second wants just one.
 */
const StudioState *settled(void);
const StudioState *settled_with_error(const char *part);
int count_messages(const StudioState *state, const char *part);
/* Updates until `holds` is true of a snapshot. */
const StudioState *await_state(bool (*holds)(const StudioState *state));
void sleep_ms(double milliseconds);

/* Options are names and values in turn: RUN_TOOL(scans, "cluster", "tolerance", "3"). */
#define RUN_TOOL(scans, ...) run_tool(scans, NULL, NULL, (const char *const[]){__VA_ARGS__, NULL})
void run_tool(ScanIds scans, const char *input, const char *output, const char *const *name_and_options);

/* Selects by the world's x and y, as a camera far out along z would. */
void select_box(ScanIds scans, Vec2 low, Vec2 high, SelectMode mode);
/* Clicks on a point with this label, in the first scan. */
void select_label(uint32_t label, SelectMode mode);

/* A checksum of all columns. */
uint64_t scan_fingerprint(const StudioScan *scan);
/* On test_cpu(); the caller frees it. */
Cloud scan_on_host(const StudioScan *scan);
Cloud read_export(Path path);

/* A PLY file of `side` x `side` points, 1 apart at z = 0, from (`x`, 0). */
Path write_lattice(const char *name, uint32_t side, float x);
bool same_file_content(Path first, Path second);
size_t count_entries(Path folder);
