/* The file of a handheld rig. docs/handheld-rig.md describes it. */
#pragma once

#include "app/handheld/rig.h"
#include "base/file.h"

enum {
    HANDHELD_RIG_FORMAT = 1
};

bool handheld_rig_read(const char *path, HandheldRig *rig, Error *error);
bool handheld_rig_write(const char *path, const HandheldRig *rig, Error *error);

/* As handheld_rig_read. Overwrites `text`. Messages name the line, but not the file. */
bool handheld_rig_parse(Bytes text, HandheldRig *rig, Error *error);

/* The rig of a scanner whose first camera tracks. */
HandheldRig handheld_rig_sharing(const SensorRig *sensors);
