/* A handheld run's input in a folder, from which it can be run again. docs/handheld.md describes the files.
 */
#pragma once

#include "app/handheld/source.h"

/* Wraps `source`, so that each event is written as it passes, into a folder that exists and is empty. A run
 * that is cut short can be replayed up to there. On failure the source is as it was. */
bool handheld_record(HandheldSource *source, const char *folder, Error *error);

/* On failure there is nothing to close. */
bool handheld_replay(const char *folder, HandheldSource *source, Error *error);
