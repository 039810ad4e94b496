#include "app/cli/wildcards.h"

#include "base/platform.h"

#include <stdlib.h>

static bool add_input(const char *word, Names *inputs, Error *error) {
    if (!strpbrk(word, "*?") || platform_file_status(word).kind != FILE_MISSING) {
        return names_add(inputs, word, error);
    }
    Names matches;
    bool added = names_matching_with_folders(word, &matches, error) &&
                 (matches.count > 0 || FAIL(error, "no file or folder matches %s", word));
    for (size_t i = 0; added && i < matches.count; i++) {
        added = names_add(inputs, matches.items[i], error);
    }
    names_free(&matches);
    return added;
}

bool wildcards_expand(Request *request, Names *inputs, Error *error) {
    for (int i = 0; i < request->input_count; i++) {
        if (!add_input(request->inputs[i], inputs, error)) {
            return false;
        }
    }
    const char **list = calloc(inputs->count + 1, sizeof *list);
    if (!list) {
        return FAIL_MEMORY(error);
    }
    for (size_t i = 0; i < inputs->count; i++) {
        list[i] = inputs->items[i];
    }
    free((void *)request->inputs);
    request->inputs = list;
    request->input_count = (int)inputs->count;
    return true;
}
