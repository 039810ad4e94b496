/* What the commands that make a mesh have in common. */
#pragma once

#include "app/job.h"

#define TRIANGLES_PARAMETER(Settings, member)                                                           \
    {                                                                                                   \
        "triangles", FIELD(Settings, member), .min = 4, .max = MAX_POINTS, .unit = "N",                 \
                                              .help = "Simplify the mesh to at most so many triangles." \
    }

#define WATERTIGHT_PARAMETER(Settings, member)                                \
    {                                                                         \
        "watertight", FIELD(Settings, member),                                \
            .help = "Close every hole, and mark the added surface as filled." \
    }

#define MESH_FIELDS_HELP                                                                                  \
    "vertices, triangles, area, closed, and for a closed mesh volume and filled_share, the share of its " \
    "area that no scan saw"

/* Reports the counts and the size of job->cloud, and drops columns that the output has no use for. */
bool report_mesh(Job *job, Error *error);
