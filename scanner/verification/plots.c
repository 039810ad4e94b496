/* Coordinates are whole numbers, which no locale writes with a comma. */
#include "scanner/verification/plots.h"

#include "base/html.h"
#include "base/statistics.h"

enum {
    CHART_WIDTH = 440,
    CHART_LEFT = 64,
    CHART_TOP = 10,
    CHART_BOTTOM = 150,
    MOST_NUMBERS = 14, /* Below a chart. */
    MAP_SIDE = 216,
    LEGEND_LEFT = MAP_SIDE + 14,
    BIN_WIDTH = 7,
    BINS_HEIGHT = 190,
};

/* From below the surface to above it. */
static const char *const SHADES[] = {"#1d4e9e", "#4a7fc4", "#86afdc", "#bcd4ea", "#e6e4df",
                                     "#f3c9ad", "#e8976f", "#d15f45", "#a52325"};
enum {
    SHADE_COUNT = COUNT_OF(SHADES)
};

/* At least a tenth of a micrometre. */
static double round_up(double mm) {
    return round_up_for_scale(fmax(mm, 1e-4));
}

typedef struct {
    double low, high;
} Scale;

static int chart_y(Scale scale, double value) {
    return CHART_BOTTOM -
           (int)lround((value - scale.low) / (scale.high - scale.low) * (CHART_BOTTOM - CHART_TOP));
}

static void draw_level(FILE *out, Scale scale, double value, const char *style) {
    fprintf(out, "<path class=\"%s\" d=\"M%d %dH%d\"/>", style, CHART_LEFT, chart_y(scale, value),
            CHART_WIDTH);
}

void plot_errors(FILE *out, const Verification *verification, Characteristic characteristic) {
    const CharacteristicInfo *info = &CHARACTERISTICS[characteristic];
    const Outcome outcome = verification_outcome(verification, characteristic);
    const double limit = verification->settings.limits_mm[characteristic];
    const double high = round_up(1.05 * fmax(fabs(outcome.worst_mm), limit));
    const Scale scale = {info->is_signed ? -high : 0.0, high};
    svg_begin(out, CHART_WIDTH, CHART_BOTTOM + 24, info->title);
    for (int i = 0; i <= 4; i++) {
        const double value = scale.low + (scale.high - scale.low) * i / 4;
        draw_level(out, scale, value, value == 0.0 ? "axis" : "grid");
        svg_number(out, CHART_LEFT - 6, chart_y(scale, value) + 4, "end", value, i == 4 ? " mm" : "");
    }
    for (int side = 0; !isnan(limit) && side <= info->is_signed; side++) {
        draw_level(out, scale, side ? -limit : limit, "limit");
    }
    const int numbered = (int)divide_up(outcome.count, MOST_NUMBERS);
    for (int i = 0, drawn = 0; i < verification->count; i++) {
        const Measurement *measurement = &verification->measurements[i];
        for (int surface = 0; surface < measurement->surface_count; surface++) {
            const double value = measurement->errors_mm[surface][characteristic];
            if (isnan(value)) {
                continue;
            }
            const int x = CHART_LEFT + (2 * drawn + 1) * (CHART_WIDTH - CHART_LEFT) / (2 * outcome.count);
            fprintf(out, "<circle class=\"%s\" cx=\"%d\" cy=\"%d\" r=\"4\"/>",
                    VERDICT_NAMES[verdict_of(value, limit)], x, chart_y(scale, value));
            if (drawn++ % numbered == 0) {
                const bool is_one_end = measurement->surface_count == 2 && characteristic != SPHERE_SPACING;
                svg_number(out, x, CHART_BOTTOM + 18, "middle", i + 1,
                           !is_one_end ? ""
                           : surface   ? "b"
                                       : "a");
            }
        }
    }
    fputs("</svg>\n", out);
}

/* -1 for a cell without points. */
static int shade_of(float deviation, double reach) {
    return isnan(deviation) ? -1
                            : (int)CLAMP((deviation / reach + 1.0) * SHADE_COUNT / 2, 0.0, SHADE_COUNT - 1.0);
}

static void draw_cells(FILE *out, const DeviationMap *map, double reach, int shade) {
    fprintf(out, "<path fill=\"%s\" d=\"", SHADES[shade]);
    for (int row = 0; row < map->rows; row++) {
        for (int column = 0; column < map->columns; column++) {
            const int first = column;
            while (column < map->columns && shade_of(map->deviations[row][column], reach) == shade) {
                column++;
            }
            if (column > first) {
                fprintf(out, "M%d %dH%dv1H%dz", first, row, column, first);
            }
        }
    }
    fputs("\"/>", out);
}

void plot_map(FILE *out, const FittedSurface *surface) {
    const DeviationMap *map = &surface->map;
    const double reach = round_up(surface->rms_mm);
    svg_begin(out, LEGEND_LEFT + 84, MAP_SIDE + 22, "Map of deviations");
    fprintf(out, "<svg viewBox=\"0 0 %d %d\" width=\"%d\" height=\"%d\" shape-rendering=\"crispEdges\">",
            map->columns, map->rows, MAP_SIDE, MAP_SIDE);
    for (int shade = 0; shade < SHADE_COUNT; shade++) {
        draw_cells(out, map, reach, shade);
    }
    fputs("</svg>", out);
    const int step = MAP_SIDE / SHADE_COUNT;
    for (int shade = 0; shade < SHADE_COUNT; shade++) {
        fprintf(out, "<rect x=\"%d\" y=\"%d\" width=\"12\" height=\"%d\" fill=\"%s\"/>", LEGEND_LEFT,
                MAP_SIDE - (shade + 1) * step, step, SHADES[shade]);
    }
    svg_number(out, LEGEND_LEFT + 17, 10, "start", reach, " mm");
    svg_number(out, LEGEND_LEFT + 17, MAP_SIDE / 2 + 4, "start", 0.0, "");
    svg_number(out, LEGEND_LEFT + 17, MAP_SIDE, "start", -reach, "");
    fprintf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%.0f &times; %.0f mm</text></svg>\n",
            MAP_SIDE / 2, MAP_SIDE + 17, map->columns * map->cell_mm, map->rows * map->cell_mm);
}

void plot_histogram(FILE *out, const FittedSurface *surface) {
    const int width = HISTOGRAM_BINS * BIN_WIDTH;
    uint32_t most = 1;
    for (int i = 0; i < HISTOGRAM_BINS; i++) {
        most = MAX(most, surface->histogram[i]);
    }
    svg_begin(out, width, MAP_SIDE + 22, "Histogram of deviations");
    fputs("<path class=\"bins\" d=\"", out);
    for (int i = 0; i < HISTOGRAM_BINS; i++) {
        const int height = (int)ceil((double)surface->histogram[i] * BINS_HEIGHT / most);
        fprintf(out, "M%d %dv-%dh%dv%dz", i * BIN_WIDTH, MAP_SIDE, height, BIN_WIDTH - 1, height);
    }
    fprintf(out, "\"/><path class=\"axis\" d=\"M0 %dH%d\"/>", MAP_SIDE, width);
    svg_number(out, 0, MAP_SIDE + 17, "start", surface->lowest_mm, "");
    svg_number(out, width, MAP_SIDE + 17, "end", surface->highest_mm, " mm");
    fputs("</svg>\n", out);
}
