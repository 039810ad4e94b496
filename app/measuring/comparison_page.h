/* A comparison as one HTML page: figures, pictures of the colour map, its legend and a histogram. */
#pragma once

#include "app/measuring/comparison.h"
#include "app/viewer/viewer.h"
#include "base/html.h"

typedef struct {
    const Comparison *comparison;
    const Cloud *colored;                   /* As compare_with_reference leaves the scan. */
    const char *scan_name, *reference_name; /* Text. */
    double least_share;                     /* Within the tolerance, to pass; NaN for no verdict. */
    const char *title, *note;               /* Text, or NULL. */
    /* A program with a window gives its own, showing that cloud alone: OpenGL's functions are loaded once for
     * all threads. With NULL, one is opened without a window. */
    Viewer *viewer;
    /* Adds to the page's end, unless it is NULL. */
    void (*write_more)(FILE *out, const void *context);
    const void *context;
} ComparisonPage;

/* Where there is no OpenGL the page has no pictures, and that is a warning. The page shows all the warnings.
 */
bool comparison_page_write(const char *path, const ComparisonPage *page, Warnings *warnings, Error *error);
