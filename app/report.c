#include "app/report.h"

#include "base/number.h"
#include "base/printable.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void report_free(Report *report) {
    cJSON_Delete(report->fields);
    free(report->text);
    *report = (Report){0};
}

void report_set(Report *report, const char *name, cJSON *value) {
    if (!report->fields) {
        report->fields = cJSON_CreateObject();
    }
    cJSON_DeleteItemFromObjectCaseSensitive(report->fields, name);
    if (!cJSON_AddItemToObject(report->fields, name, value)) {
        cJSON_Delete(value);
        warnings_add(&report->warnings, "out of memory: \"%s\" is missing from the report", name);
    }
}

void report_number(Report *report, const char *name, double value) {
    report_set(report, name, cJSON_CreateNumber(value));
}

static bool reserve_text(Report *report, size_t more) {
    if (report->text_length + more <= report->text_capacity) {
        return true;
    }
    const size_t capacity = 2 * report->text_capacity + more;
    char *text = realloc(report->text, capacity);
    if (!text) {
        warnings_add(&report->warnings, "out of memory: lines are missing from the report");
        return false;
    }
    report->text = text;
    report->text_capacity = capacity;
    return true;
}

void report_line(Report *report, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (reserve_text(report, length + sizeof "\n")) {
        char *line = report->text + report->text_length;
        va_start(arguments, format);
        vsnprintf(line, length + 1, format, arguments);
        va_end(arguments);
        memcpy(line + length, "\n", sizeof "\n");
        report->text_length += length + 1;
    }
}

void report_pair(Report *report, uint32_t first, uint32_t second) {
    if (reserve_text(report, sizeof "4294967295,4294967295\n")) {
        char *text = number_format_unsigned(report->text + report->text_length, first);
        *text++ = ',';
        text = number_format_unsigned(text, second);
        memcpy(text, "\n", sizeof "\n");
        report->text_length = (size_t)(text + 1 - report->text);
    }
}

char *report_to_json(Report *report, const Error *error) {
    cJSON *warnings = cJSON_CreateArray();
    for (int i = 0; i < report->warnings.count; i++) {
        cJSON_AddItemToArray(warnings, cJSON_CreateString(report->warnings.messages[i]));
    }
    if (!cJSON_HasObjectItem(report->fields, "device")) {
        report_set(report, "device", cJSON_CreateNull());
    }
    report_set(report, "warnings", warnings);
    report_set(report, "timing_ms", json_timeline(&report->timeline));
    if (error) {
        report_set(report, "error", cJSON_CreateString(error->message));
    }
    char *text = cJSON_PrintUnformatted(report->fields);
    if (text) {
        make_printable(text);
    }
    return text;
}

cJSON *json_vector(Vec3d vector) {
    return cJSON_CreateDoubleArray((const double[]){vector.x, vector.y, vector.z}, 3);
}

cJSON *json_timeline(const Timeline *timeline) {
    cJSON *stages = cJSON_CreateObject();
    for (int i = 0; i < timeline->count; i++) {
        const char *name = timeline->stages[i].name;
        if (!cJSON_HasObjectItem(stages, name)) {
            cJSON_AddNumberToObject(stages, name, round(timeline_total_ms(timeline, name) * 1e4) / 1e4);
        }
    }
    return stages;
}
