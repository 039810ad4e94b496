/* Aiming, focusing and tuning a scanner, with what its cameras see. These change no set-up: put what they
 * find into one, and give that to scanner_change. */
#pragma once

#include "scanner/calibration/sighting.h"
#include "scanner/live/scanner.h"

typedef enum {
    LIGHT_WHITE,
    LIGHT_BLACK,
    LIGHT_FRINGES, /* The finest of the patterns: for focusing, and as bright as a scan gets. */
} ViewLight;

/* One frame of each camera, for a live view. An exposure of 0 is the set-up's first. The images are the
 * scanner's, and last until it is next used; the capture is untouched. A projector of stored patterns shows
 * whatever it shows. */
bool scanner_view(Scanner *scanner, ViewLight light, double exposure_ms, Image images[MAX_CAMERAS],
                  Error *error);

/* Where both lenses find the board now. With one camera, the set-up codes both axes. The caller frees the
 * sightings, which start zeroed, whatever the outcome. */
bool scanner_sight_board(Scanner *scanner, const Board *board, Device *device,
                         Sighting sightings[MAX_CAMERAS], Warnings *warnings, Error *error);

enum {
    HISTOGRAM_BINS = 256,
    USUAL_MOST_EXPOSURES = 4,
};

/* Of a grey frame. In a large one, evenly spread rows stand for all. */
typedef struct {
    uint32_t histogram[HISTOGRAM_BINS]; /* By a sample's upper 8 bits. */
    uint32_t samples;
    double mean;      /* As a share of full scale. */
    double saturated; /* The share of the samples in the last bin. */
    /* The RMS slope of the middle half of the picture, less its noise, in percent of its mean level per
     * pixel. It peaks at the best focus, and hardly depends on the exposure. */
    double focus;
} FrameMeasures;

FrameMeasures frame_measure(const Image *image);

typedef struct {
    double exposures_ms[MAX_EXPOSURES]; /* Shortest first. */
    uint32_t exposure_count;
    double
        step_ms; /* Each is a multiple of this: whole periods of the projector and of the mains' flicker. */
    double covered;    /* The share of the lit view that one of them exposes well. */
    double too_dark;   /* Shares of it that no multiple would, */
    double too_bright; /* for these reasons. */
} ExposureAdvice;

/* The fewest exposures, and at most `most`, that expose the scene well. The three below need a display. */
bool scanner_advise_exposures(Scanner *scanner, uint32_t most, ExposureAdvice *advice, Warnings *warnings,
                              Error *error);

/* The wait after which a new picture is wholly there, with a margin. */
bool scanner_measure_latency(Scanner *scanner, double *latency_ms, Error *error);

/* The power of its input that the projector's light follows. Warns if it follows none. It needs the latency.
 */
bool scanner_measure_gamma(Scanner *scanner, double *gamma, Warnings *warnings, Error *error);
