/* The lines of a recording's log: a word, and then numbers. */
#pragma once

#include "app/handheld/source.h"
#include "base/path.h"

#include <stdio.h>

#define LOG_NAME "handheld.log"

/* Each of these writes whole lines. */
void log_put_head(FILE *stream, const HandheldSource *source);
/* `stamp_count` is that of a shot. Events that change nothing are left out. */
void log_put_event(FILE *stream, const SourceEvent *event, uint32_t stamp_count);

enum {
    LOG_HEAD_LINES = 2
};

/* `number` counts from 0. Fills the rig and `is_simulated`. Messages name neither the file nor the line. */
bool log_parse_head(const char *line, int number, HandheldSource *source, Error *error);

typedef struct {
    SourceEvent event; /* Without its pointers. An empty line is SOURCE_IDLE. */
    int64_t stamps_ns[MAX_FRAMES];
    uint32_t stamp_count;
} LogLine;

bool log_parse_event(const char *line, LogLine *parsed, Error *error);

/* Of the file of a tracking frame, or the folder of a shot. Both count from 1. */
Path log_frame_path(const char *folder, uint64_t number);
Path log_shot_path(const char *folder, uint64_t number);
