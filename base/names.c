#include "base/names.h"

#include "base/path.h"
#include "base/platform.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char DIGITS[] = "0123456789";

bool names_add(Names *names, const char *name, Error *error) {
    if (names->count == MAX_NAMES) {
        return FAIL(error, "there are more than %d files to choose from", MAX_NAMES);
    }
    if (names->count == names->capacity) {
        const size_t capacity = 2 * names->capacity + 16;
        char **items = realloc(names->items, capacity * sizeof *items);
        if (!items) {
            return FAIL_MEMORY(error);
        }
        names->items = items;
        names->capacity = capacity;
    }
    char *copy = strdup(name);
    if (!copy) {
        return FAIL_MEMORY(error);
    }
    names->items[names->count++] = copy;
    return true;
}

void names_free(Names *names) {
    for (size_t i = 0; i < names->count; i++) {
        free(names->items[i]);
    }
    free(names->items);
    *names = (Names){0};
}

/* tolower would follow the locale, and could change a byte of a UTF-8 character. */
static int fold(char character) {
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : (unsigned char)character;
}

/* Compares the numbers that start both texts, however long, and steps past them if they are equal. */
static int compare_numbers(const char **a, const char **b) {
    *a += strspn(*a, "0");
    *b += strspn(*b, "0");
    const size_t a_digits = strspn(*a, DIGITS);
    const size_t b_digits = strspn(*b, DIGITS);
    if (a_digits != b_digits) {
        return a_digits < b_digits ? -1 : 1;
    }
    const int order = strncmp(*a, *b, a_digits);
    *a += a_digits;
    *b += b_digits;
    return order;
}

static int compare_naturally(const void *first, const void *second) {
    const char *a = *(char *const *)first;
    const char *b = *(char *const *)second;
    int order = 0;
    while (order == 0 && (*a || *b)) {
        const bool are_numbers = strspn(a, DIGITS) > 0 && strspn(b, DIGITS) > 0;
        order = are_numbers ? compare_numbers(&a, &b) : fold(*a++) - fold(*b++);
    }
    return order != 0 ? order : strcmp(*(char *const *)first, *(char *const *)second);
}

static bool sort_or_free(Names *names, bool complete) {
    if (!complete) {
        names_free(names);
    } else if (names->count > 1) {
        qsort(names->items, names->count, sizeof *names->items, compare_naturally);
    }
    return complete;
}

typedef struct {
    Names *names;
    Error *error;
    bool failed;
} Listing;

static bool add_entry(void *context, const char *name) {
    Listing *listing = context;
    listing->failed = !names_add(listing->names, name, listing->error);
    return !listing->failed;
}

bool names_in_folder(const char *folder, Names *names, Error *error) {
    *names = (Names){0};
    Listing listing = {.names = names, .error = error};
    const bool listed = platform_list_folder(folder[0] ? folder : ".", add_entry, &listing) ||
                        FAIL(error, "cannot list %s: %s", folder, strerror(errno));
    return sort_or_free(names, listed && !listing.failed);
}

static const char *next_character(const char *text) {
    do {
        text++;
    } while ((*text & 0xC0) == 0x80);
    return text;
}

/* On a mismatch only the latest * takes more, so that time is at worst the product of the lengths. */
static bool wildcards_match(const char *pattern, const char *name) {
    const char *after_star = NULL;
    const char *taken = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            taken = name;
        } else if (*pattern == '?' || fold(*pattern) == fold(*name)) {
            name = *pattern++ == '?' ? next_character(name) : name + 1;
        } else if (after_star) {
            pattern = after_star;
            name = taken = next_character(taken);
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == 0;
}

static bool is_clutter(const char *name) {
    return name[0] == '.' || strcasecmp(name, "Thumbs.db") == 0 || strcasecmp(name, "desktop.ini") == 0;
}

/* Adds the entries of `root`/`parent` that are of this kind and match one component of a pattern. */
static bool add_matches(const char *root, const char *parent, const char *component, FileKind kind,
                        Names *matches, Error *error) {
    const Path folder = path_join(root, parent);
    if (!strpbrk(component, "*?") &&
        platform_file_status(path_join(folder.text, component).text).kind == kind) {
        return names_add(matches, path_join(parent, component).text, error);
    }
    if (folder.text[0] && platform_file_status(folder.text).kind != FILE_FOLDER) {
        return true;
    }
    Names entries;
    bool added = names_in_folder(folder.text, &entries, error);
    for (size_t i = 0; added && i < entries.count; i++) {
        const char *name = entries.items[i];
        if (!is_clutter(name) && wildcards_match(component, name) &&
            platform_file_status(path_join(folder.text, name).text).kind == kind) {
            added = names_add(matches, path_join(parent, name).text, error);
        }
    }
    names_free(&entries);
    return added;
}

/* The length of the longest run of leading folders, free of wildcards, that exists as it is spelt. This
 * takes a drive or a network share whole. */
static size_t known_prefix(const char *folder, const char *pattern) {
    Path prefix = path_join("", pattern);
    for (size_t length = strcspn(pattern, "*?"); length > 0; length--) {
        prefix.text[length] = 0;
        if (pattern[length - 1] == '/' &&
            platform_file_status(path_join(folder, prefix.text).text).kind == FILE_FOLDER) {
            return length;
        }
    }
    return 0;
}

static bool match(const char *folder, const char *pattern, bool takes_folders, Names *names, Error *error) {
    *names = (Names){0};
    Path parts = path_join("", pattern);
    for (char *slash = strchr(parts.text, '\\'); slash; slash = strchr(slash, '\\')) {
        *slash = '/';
    }
    Path start = parts;
    const size_t known = known_prefix(folder, parts.text);
    start.text[known] = 0;
    bool complete = names_add(names, start.text, error);
    for (char *component = parts.text + known; complete && component;) {
        char *slash = strchr(component, '/');
        if (slash) {
            *slash = 0;
        }
        Names matches = {0};
        for (size_t i = 0; complete && i < names->count; i++) {
            const char *parent = names->items[i];
            if (slash || takes_folders) {
                complete = add_matches(folder, parent, component, FILE_FOLDER, &matches, error);
            }
            complete =
                complete && (slash || add_matches(folder, parent, component, FILE_REGULAR, &matches, error));
        }
        names_free(names);
        *names = matches;
        component = slash && (slash[1] || !takes_folders) ? slash + 1 : NULL;
    }
    return sort_or_free(names, complete);
}

bool names_matching(const char *folder, const char *pattern, Names *names, Error *error) {
    return match(folder, pattern, false, names, error);
}

bool names_matching_with_folders(const char *pattern, Names *names, Error *error) {
    return match("", pattern, true, names, error);
}
