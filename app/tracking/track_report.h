/* What `nonius track` tells of a run. */
#pragma once

#include "app/report.h"
#include "vio/recording/recording.h"
#include "vio/replay/replay.h"

#include <stdio.h>

void track_report(Report *report, const char *output, const ReplaySummary *summary,
                  const RecordingSurvey *survey);

/* A table with a row for each frame. */
void states_put_header(FILE *stream);
void states_put_row(FILE *stream, const FeatureFrame *frame, const Motion *motion);
