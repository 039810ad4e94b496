/* A section as a drawing or a table. */
#pragma once

#include "pointcloud/measure/section.h"

/* ".svg", ".dxf" and ".csv", then NULL. */
extern const char *const SECTION_FORMATS[];

/* The extension picks the format. SVG and DXF are flat drawings, and SVG prints at 1:1 if the unit is
 * millimetres. CSV has a row for each point, in space. */
bool section_write(const char *path, const Section *section, Error *error);
