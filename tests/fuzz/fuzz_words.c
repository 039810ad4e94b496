/* Each line is tried as every short text that people type: a board, patterns, features, a plane, a number. */
#include "app/measuring/measure_words.h"
#include "base/number.h"
#include "scanner/calibration/board.h"
#include "scanner/sequence.h"
#include "tests/fuzz/fuzzing.h"

static void read_as_board(const char *text) {
    Board board;
    Error error;
    if (board_parse(text, &board, &error)) {
        require(isfinite(vec3d_length(board_extent(&board))));
        require_success(board_parse(board_name(&board).text, &board, &error), &error);
    }
}

static void read_as_patterns(const char *text) {
    Sequence sequence;
    if (sequence_from_text(text, AXIS_X, 1920, 1080, &sequence, &(Error){0}) &&
        sequence_for_calibration(text, 1920, 1080, &sequence, &(Error){0})) {
        for (uint32_t frame = 0; frame < sequence.frame_count; frame++) {
            const double brightness = sequence_brightness(&sequence, frame, 1919, 1079);
            require(brightness >= 0.0 && brightness <= 1.0);
        }
    }
}

static void read_as_measures(const char *text) {
    FeatureRequest requests[MAX_PART_FEATURES];
    feature_requests_parse(text, requests, &(int){0}, &(Error){0});
    CuttingPlane plane;
    if (cutting_plane_parse(text, vec3d(0, 0, 0), &plane, &(Error){0})) {
        const double length = vec3d_length(plane.normal);
        require(isfinite(length) && length > 0.0);
    }
}

/* The C library is the reference, wherever both read the same characters. */
static void read_as_number(const char *text) {
    double value;
    char *reference_end;
    const char *end = number_parse(text, &value);
    const double reference = strtod(text, &reference_end);
    if (end == reference_end && !isnan(reference)) {
        char printed[NUMBER_CAPACITY];
        *number_format_double(printed, value) = '\0';
        require(value == reference && strtod(printed, NULL) == value);
    }
    number_parse_with_comma(text, &value);
    number_parse_float_with_comma(text, &(float){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = (char *)copy_input(data, size).data;
    for (const char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) {
        read_as_board(line);
        read_as_patterns(line);
        read_as_measures(line);
        read_as_number(line);
    }
    free(text);
    return 0;
}
