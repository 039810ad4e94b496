#include "app/measuring/measure_words.h"

#include "base/number.h"

#include <ctype.h>

static const char SPACES[] = " \t\r\n";

static const char *past(const char *text, const char *characters) {
    return text + strspn(text, characters);
}

/* Returns the character after them, or NULL. */
static const char *parse_numbers(const char *text, double *values, int count) {
    for (int i = 0; text && i < count; i++) {
        text = past(text, SPACES);
        if (i > 0 && *text++ != ',') {
            return NULL;
        }
        text = number_parse(past(text, SPACES), &values[i]);
        text = text && isfinite(values[i]) ? text : NULL;
    }
    return text;
}

static bool begins_with_word(const char *text, const char *word) {
    for (; *word && tolower((unsigned char)*text) == *word; word++) {
        text++;
    }
    return !*word;
}

static const char *parse_request(const char *text, FeatureRequest *request) {
    *request = (FeatureRequest){.kind = FEATURE_ANY, .has_seed = true};
    for (FeatureKind kind = 0; FEATURE_NAMES[kind]; kind++) {
        if (begins_with_word(text, FEATURE_NAMES[kind])) {
            text += strlen(FEATURE_NAMES[kind]);
            *request = (FeatureRequest){kind, .has_seed = *past(text, SPACES) == '@'};
            if (!request->has_seed) {
                return kind == FEATURE_POINT ? NULL : text;
            }
            text = past(text, SPACES) + 1;
            break;
        }
    }
    double place[3] = {0};
    text = parse_numbers(text, place, 3);
    request->seed = vec3d(place[0], place[1], place[2]);
    return text;
}

bool feature_requests_parse(const char *text, FeatureRequest requests[MAX_PART_FEATURES], int *count,
                            Error *error) {
    static const char SEPARATORS[] = " \t\r\n;";
    for (*count = 0; *(text = past(text, SEPARATORS)); ++*count) {
        if (*count == MAX_PART_FEATURES) {
            return FAIL_USAGE(error, "--fit takes at most %d features", MAX_PART_FEATURES);
        }
        const char *end = parse_request(text, &requests[*count]);
        if (!end || !strchr(SEPARATORS, *end)) {
            return FAIL_USAGE(error,
                              "--fit takes plane, sphere, cylinder or point, and a place, as in "
                              "cylinder@10,0,5; not \"%.60s\"",
                              text);
        }
        text = end;
    }
    return *count > 0 || FAIL_USAGE(error, "--fit names no feature");
}

bool cutting_plane_parse(const char *text, Vec3d middle, CuttingPlane *plane, Error *error) {
    const char *at = past(text, SPACES);
    const int axis = tolower((unsigned char)*at) - 'x';
    double v[6] = {middle.x, middle.y, middle.z};
    if (axis >= 0 && axis < 3) {
        v[3 + axis] = 1.0;
        at = past(at + 1, SPACES);
        at = *at == '=' ? parse_numbers(at + 1, &v[axis], 1) : at;
    } else {
        at = parse_numbers(at, v, 6);
    }
    *plane = (CuttingPlane){{v[0], v[1], v[2]}, {v[3], v[4], v[5]}};
    if (!at || *past(at, SPACES)) {
        return FAIL_USAGE(
            error, "--section takes z, z=12.5, or a point and a normal as X,Y,Z,NX,NY,NZ; not \"%.60s\"",
            text);
    }
    return isnormal(vec3d_length(plane->normal)) ||
           FAIL_USAGE(error, "the normal of --section has no direction");
}
