#include "pointcloud/search.h"
#include "app/job.h"
#include "base/number.h"

#include <stdlib.h>

enum {
    MAX_REPORTED_POINTS = 20000000 /* A report takes up to 200 bytes for each. */
};

typedef struct {
    const char *queries;
    uint32_t neighbors;
    double radius;
    Vec3d box;
    bool list;
} SearchSettings;

static const SearchSettings defaults = {.radius = NAN, .box = {NAN, NAN, NAN}};

static const Parameter parameters[] = {
    {"queries", FIELD(SearchSettings, queries), .unit = "CLOUD", .required = true,
     .help = "The places to search from."},
    {"neighbors", FIELD(SearchSettings, neighbors), .unit = "K", .min = 1, .max = MAX_REPORTED_POINTS,
     .help = "Find the K points nearest to each query."},
    {"radius", FIELD(SearchSettings, radius), .unit = "R", POSITIVE,
     .help = "Count the points no farther than this from each query."},
    {"box", FIELD(SearchSettings, box), .unit = "X,Y,Z", POSITIVE, .one_for_all = true,
     .help = "Count the points in a box of this size, centred on each query."},
    {"list", FIELD(SearchSettings, list), .help = "With --radius or --box, give the points' indices too."},
    {0},
};

static bool check(const void *untyped, Error *error) {
    const SearchSettings *settings = untyped;
    const int kinds = (settings->neighbors > 0) + !isnan(settings->radius) + !isnan(settings->box.x);
    return kinds == 1 || FAIL_USAGE(error, "give one of --neighbors, --radius and --box");
}

static const void *fetch(Job *job, Scratch *host, const void *from, size_t bytes) {
    void *copy = scratch_alloc(host, bytes);
    if (copy) {
        device_download(job->device, copy, from, bytes);
    }
    return copy;
}

/* As ready-made text: a JSON node for each number would take longer than the search. NULL without memory. */
static cJSON *json_indices(const uint32_t *indices, uint32_t count) {
    char *list = malloc(count * sizeof "4294967295" + NUMBER_CAPACITY);
    if (!list) {
        return NULL;
    }
    char *text = list;
    *text++ = '[';
    for (uint32_t i = 0; i < count; i++) {
        if (i > 0) {
            *text++ = ',';
        }
        text = number_format_unsigned(text, indices[i]);
    }
    memcpy(text, "]", sizeof "]");
    cJSON *json = cJSON_CreateRaw(list);
    free(list);
    return json;
}

static void print_nearest(Report *report, NearestPoints nearest, uint32_t query_count) {
    report_line(report, "query,index,distance");
    for (size_t i = 0; i < (size_t)query_count * nearest.per_query; i++) {
        if (nearest.indices[i] != NO_POINT) {
            report_line(report, "%u,%u,%.9g", (uint32_t)(i / nearest.per_query), nearest.indices[i],
                        nearest.distances[i]);
        }
    }
}

static void report_nearest(Report *report, NearestPoints nearest, uint32_t query_count) {
    cJSON *indices = cJSON_CreateArray();
    cJSON *distances = cJSON_CreateArray();
    for (size_t query = 0; query < query_count; query++) {
        const size_t first = query * nearest.per_query;
        const uint32_t found =
            nearest.per_query > 0 && nearest.indices[first] != NO_POINT ? nearest.per_query : 0;
        cJSON_AddItemToArray(indices, json_indices(nearest.indices + first, found));
        cJSON_AddItemToArray(distances, cJSON_CreateDoubleArray(nearest.distances + first, (int)found));
    }
    report_set(report, "indices", indices);
    report_set(report, "distances", distances);
}

static bool find_nearest(Job *job, Scratch *scratch, Scratch *host, Octree tree, Queries queries,
                         uint32_t wanted, Error *error) {
    if (wanted > tree.count) {
        warnings_add(&job->report->warnings, "%u neighbours were asked for, but the cloud has only %u points",
                     wanted, tree.count);
    }
    const size_t listed = (size_t)queries.count * MIN(wanted, tree.count);
    if (listed > MAX_REPORTED_POINTS) {
        return FAIL(error,
                    "%u neighbours of %u queries are more than the %d that a report holds; use fewer "
                    "queries at a time",
                    wanted, queries.count, MAX_REPORTED_POINTS);
    }
    NearestPoints nearest;
    if (!search_nearest(scratch, tree, queries, wanted, &nearest, error)) {
        return false;
    }
    device_stage(job->device, "report");
    nearest.indices = fetch(job, host, nearest.indices, listed * sizeof(uint32_t));
    nearest.distances = fetch(job, host, nearest.distances, listed * sizeof(double));
    if (!nearest.indices || !nearest.distances) {
        return FAIL_MEMORY(error);
    }
    (job->request->json ? report_nearest : print_nearest)(job->report, nearest, queries.count);
    return true;
}

static void print_within(Report *report, PointsWithin within, uint32_t query_count) {
    report_line(report, within.indices ? "query,index" : "query,count");
    for (uint32_t query = 0; query < query_count; query++) {
        if (!within.indices) {
            report_pair(report, query, within.counts[query]);
        }
        for (uint32_t i = 0; within.indices && i < within.counts[query]; i++) {
            report_pair(report, query, *within.indices++);
        }
    }
}

static void report_within(Report *report, PointsWithin within, uint32_t query_count) {
    report_set(report, "counts", json_indices(within.counts, query_count));
    if (within.indices) {
        cJSON *lists = cJSON_CreateArray();
        for (uint32_t query = 0; query < query_count; query++) {
            cJSON_AddItemToArray(lists, json_indices(within.indices, within.counts[query]));
            within.indices += within.counts[query];
        }
        report_set(report, "indices", lists);
    }
}

static bool find_within(Job *job, Scratch *scratch, Scratch *host, Octree tree, Queries queries,
                        const SearchSettings *settings, Error *error) {
    const uint32_t most_listed = settings->list ? MAX_REPORTED_POINTS : 0;
    PointsWithin within;
    const bool found =
        isnan(settings->radius)
            ? search_box(scratch, tree, queries, settings->box, most_listed, &within, error)
            : search_radius(scratch, tree, queries, settings->radius, most_listed, &within, error);
    if (!found) {
        return false;
    }
    device_stage(job->device, "report");
    within.counts = fetch(job, host, within.counts, queries.count * sizeof(uint32_t));
    within.indices =
        settings->list ? fetch(job, host, within.indices, within.listed * sizeof(uint32_t)) : NULL;
    if (!within.counts || (settings->list && !within.indices)) {
        return FAIL_MEMORY(error);
    }
    (job->request->json ? report_within : print_within)(job->report, within, queries.count);
    return true;
}

static bool run(Job *job, const void *untyped, Error *error) {
    const SearchSettings *settings = untyped;
    Scratch scratch = {.device = job->device};
    Scratch host = {.device = job->cpu};
    Cloud places = {0};
    Octree tree;
    device_stage(job->device, NULL);
    bool done =
        job_read_cloud(job, settings->queries, &places, error) && cloud_move(&places, job->device, error);
    device_stage(job->device, "octree");
    done = done && octree_build(&scratch, &job->cloud, &tree, error);
    if (done) {
        const Queries queries = queries_from_cloud(&places, &job->cloud);
        device_stage(job->device, "search");
        done = settings->neighbors
                   ? find_nearest(job, &scratch, &host, tree, queries, settings->neighbors, error)
                   : find_within(job, &scratch, &host, tree, queries, settings, error);
    }
    cloud_free(&places);
    scratch_release(&host);
    scratch_release(&scratch);
    return done;
}

const Operation search_operation = {
    .name = "search",
    .topic = TOPIC_TOOLS,
    .summary = "Find the points nearest to each query, or those within a radius or a box.",
    .details =
        "The answers are exact. Indices count from 0 in file order, missing points included. Of points at "
        "one distance, the lower index comes first. A missing query finds nothing. Without --json the "
        "result is printed as CSV.\n\n"
        "JSON, with an entry for each query: indices and distances, nearest first, for --neighbors; "
        "otherwise counts, and with --list indices, ascending.",
    .example = "search scan.ply --queries probes.xyz --neighbors 3 --json",
    .input = INPUT_CLOUD,
    .parameters = parameters,
    DEFAULTS(defaults),
    .cpu_ns_per_point = 100,
    .check = check,
    .run = run,
};
