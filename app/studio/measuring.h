/* Studio's calls for measuring, which work as those of studio.h do. What changes the snapshot's
 * `measurements` can be undone. Places are in the world. */
#pragma once

#include "app/studio/measurements.h"
#include "app/studio/studio.h"

/* The snapshot's `measured` is of this scan from now on, and follows changes. 0 saves that work. */
void studio_show_measures(Studio *studio, uint32_t scan);

/* A request without a seed fits the scan's selected points. */
void studio_fit_feature(Studio *studio, uint32_t scan, FeatureRequest request);
/* Adds the scan's main features, less those that it has already. */
void studio_find_features(Studio *studio, uint32_t scan);
/* 0 removes all. */
void studio_remove_feature(Studio *studio, uint32_t number);
void studio_keep_pair(Studio *studio, KeptPair pair, bool is_kept);

/* Of such requests in a row only the last is done. `amends` is as for studio_set_settings. */
void studio_set_section(Studio *studio, SectionChoice choice, bool amends);
/* That of the snapshot's `measured`. */
void studio_export_section(Studio *studio, const char *path);

/* Adds a coloured copy of the scan, and hides the scan and its reference. That is the file at `path`, or if
 * that is NULL another scan. */
void studio_compare(Studio *studio, uint32_t scan, uint32_t reference, const char *path,
                    const ComparisonSettings *settings);
