#include "app/studio/timing_log.h"

#include "base/portable.h"
#include "base/statistics.h"

enum {
    LINK_BYTES = 32 << 20, /* As much as a scan's frames, so that the start of a copy does not count. */
    LINK_RUNS = 5,
};

void timing_restart_scans(TimingReport *report) {
    report->last_scan.count = report->stage_count = report->recent_count = report->comparison_count = 0;
    report->points_per_second = report->upload_gb_per_s = NAN;
}

TimingReport timing_report_empty(void) {
    TimingReport report = {.link_gb_per_s = NAN};
    timing_restart_scans(&report);
    return report;
}

const StageTimes *timing_find(const StageTimes *rows, int count, const char *name) {
    for (int i = 0; i < count; i++) {
        if (strcmp(rows[i].name, name) == 0) {
            return &rows[i];
        }
    }
    return NULL;
}

/* A name that finds no room is left out. */
static void add_run(StageTimes *rows, int *count, double (*rings)[RECENT_RUNS], const char *name,
                    double duration_ms) {
    const StageTimes *known = timing_find(rows, *count, name);
    if (!known) {
        if (*count < MAX_TIMED_STAGES) {
            rows[(*count)++] = (StageTimes){name, duration_ms, duration_ms, NAN, NAN, 1};
        }
        return;
    }
    const ptrdiff_t index = known - rows;
    StageTimes *row = &rows[index];
    rings[index][(row->runs - 1) % RECENT_RUNS] = row->last_ms = duration_ms;
    const size_t held = MIN(row->runs, RECENT_RUNS);
    row->runs++;
    double recent[RECENT_RUNS];
    memcpy(recent, rings[index], held * sizeof *recent);
    row->median_ms = quantile(recent, held, 0.5);
    row->p95_ms = quantile(recent, held, 0.95);
}

static bool is_first_of_its_name(const Timeline *timeline, int index) {
    int first = 0;
    while (strcmp(timeline->stages[first].name, timeline->stages[index].name) != 0) {
        first++;
    }
    return first == index;
}

/* Puts the stages in order of their starts, the first at 0. Returns when the last one ends. */
static double align_timeline(Timeline *timeline) {
    Stage *stages = timeline->stages;
    for (int i = 1; i < timeline->count; i++) {
        for (int k = i; k > 0 && stages[k].start_ms < stages[k - 1].start_ms; k--) {
            const Stage later = stages[k - 1];
            stages[k - 1] = stages[k];
            stages[k] = later;
        }
    }
    double end_ms = 0.0;
    for (int i = timeline->count - 1; i >= 0; i--) {
        stages[i].start_ms -= stages[0].start_ms;
        end_ms = MAX(end_ms, stages[i].start_ms + stages[i].duration_ms);
    }
    return end_ms;
}

static void add_recent(TimingReport *report, double total_ms) {
    if (report->recent_count == RECENT_RUNS) {
        memmove(report->recent_ms, report->recent_ms + 1, (size_t)--report->recent_count * sizeof(float));
    }
    report->recent_ms[report->recent_count++] = (float)total_ms;
}

/* A stage may first run long after the total got its row. */
static void keep_total_last(TimingLog *log, TimingReport *report) {
    for (int i = 0; i + 1 < report->stage_count; i++) {
        if (strcmp(report->stages[i].name, TOTAL_STAGE) == 0) {
            const StageTimes total = report->stages[i];
            double ring[RECENT_RUNS];
            memcpy(ring, log->stages_ms[i], sizeof ring);
            report->stages[i] = report->stages[i + 1];
            memcpy(log->stages_ms[i], log->stages_ms[i + 1], sizeof ring);
            report->stages[i + 1] = total;
            memcpy(log->stages_ms[i + 1], ring, sizeof ring);
        }
    }
}

void timing_add_scan(TimingLog *log, TimingReport *report, const Timeline *timeline, uint32_t points,
                     size_t uploaded_bytes) {
    Timeline *scan = &report->last_scan;
    *scan = *timeline;
    const double total_ms = align_timeline(scan);
    if (report->stage_count > 0) {
        add_recent(report, total_ms);
    }
    for (int i = 0; i < scan->count; i++) {
        const char *name = scan->stages[i].name;
        if (is_first_of_its_name(scan, i)) {
            add_run(report->stages, &report->stage_count, log->stages_ms, name,
                    timeline_total_ms(scan, name));
        }
    }
    add_run(report->stages, &report->stage_count, log->stages_ms, TOTAL_STAGE, total_ms);
    keep_total_last(log, report);
    const double upload_ms = timeline_total_ms(scan, "upload");
    report->points_per_second = total_ms > 0.0 ? 1e3 * points / total_ms : NAN;
    report->upload_gb_per_s =
        uploaded_bytes > 0 && upload_ms > 0.0 ? 1e-6 * (double)uploaded_bytes / upload_ms : NAN;
}

void timing_add_tool(TimingLog *log, TimingReport *report, const char *name, double duration_ms) {
    add_run(report->tools, &report->tool_count, log->tools_ms, name, duration_ms);
}

double measure_link(Device *gpu) {
    void *host = device_alloc_pinned(gpu, LINK_BYTES);
    void *memory = device_alloc(gpu, LINK_BYTES);
    Timeline timeline = {0};
    for (int run = 0; run < LINK_RUNS; run++) {
        device_stage(gpu, "upload");
        device_upload(gpu, memory, host, LINK_BYTES);
    }
    device_stage(gpu, NULL);
    device_take_stages(gpu, &timeline);
    device_free(gpu, host);
    device_free(gpu, memory);
    device_trim(gpu);
    double fastest_ms = INFINITY;
    for (int i = 0; i < timeline.count; i++) {
        fastest_ms = MIN(fastest_ms, timeline.stages[i].duration_ms);
    }
    return timeline.count > 0 && fastest_ms > 0.0 ? 1e-6 * LINK_BYTES / fastest_ms : NAN;
}
