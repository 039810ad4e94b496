#include "app/studio/preferences.h"

#include "app/studio/folders.h"
#include "app/studio/json.h"

#define PREFERENCES_FILE_NAME "preferences.json"
#define SCANNER_FILE_NAME "scanner.yaml"

enum {
    PREFERENCES_FORMAT = 1
};

/* Not the kind: a recording is chosen for one sitting. */
static const Parameter SOURCE_PARAMETERS[] = {
    {"frame-rate", FIELD(SourceSettings, frame_rate), POSITIVE},
    {"scene", FIELD(SourceSettings, scene), .choices = SOURCE_SCENE_NAMES},
    {"rig", FIELD(SourceSettings, rig), .choices = (const char *const[]){"stereo", "mono", NULL}},
    {"size", FIELD(SourceSettings, size), .min = 1, .max = MAX_IMAGE_SIDE},
    {0},
};

static void read_source(Preferences *preferences, const cJSON *json) {
    SourceSettings source = DEFAULT_SOURCE;
    const char *patterns = json_text(json, "patterns");
    if (patterns[0] &&
        options_from_json(SOURCE_PARAMETERS, json_item(json, "source"), &source, &(Error){0})) {
        snprintf(source.patterns, sizeof source.patterns, "%s", patterns);
        source.recording = path_join("", json_text(json, "recording"));
        preferences->source = source;
    }
}

static void read_fields(Preferences *preferences, const cJSON *json) {
    read_source(preferences, json);
    if (cJSON_IsTrue(json_item(json, "uses_scanner"))) {
        preferences->source.kind = SOURCE_SCANNER;
    }
    const cJSON *item;
    cJSON_ArrayForEach (item, json_item(json, "recent")) {
        if (cJSON_IsString(item) && preferences->recent_count < MAX_RECENT_FILES) {
            preferences->recent[preferences->recent_count++] = path_join("", item->valuestring);
        }
    }
    cJSON_ArrayForEach (item, json_item(json, "window")) {
        if (item->string && cJSON_IsNumber(item)) {
            preferences_set_number(preferences, item->string, item->valuedouble);
        }
    }
}

bool preferences_open(Preferences *preferences, const char *home, Error *error) {
    *preferences =
        (Preferences){.home = path_join("", home), .source = DEFAULT_SOURCE, .numbers = cJSON_CreateObject()};
    pthread_mutex_init(&preferences->mutex, NULL);
    const Path path = path_join(home, PREFERENCES_FILE_NAME);
    if (!home[0] || platform_file_status(path.text).kind == FILE_MISSING) {
        return true;
    }
    cJSON *json = json_read(path.text, "preferences file", PREFERENCES_FORMAT, error);
    if (!json) {
        cJSON *newer = json_read(path.text, "", INT32_MAX, &(Error){0});
        preferences->home = newer ? (Path){""} : preferences->home;
        cJSON_Delete(newer);
        return false;
    }
    read_fields(preferences, json);
    cJSON_Delete(json);
    return true;
}

bool preferences_read_scanner(Preferences *preferences, Error *error) {
    const Path path = path_join(preferences->home.text, SCANNER_FILE_NAME);
    ScannerSetup setup = preferences->source.scanner = setup_defaults();
    if (!preferences->home.text[0] || platform_file_status(path.text).kind == FILE_MISSING) {
        return true;
    }
    if (!setup_read(path.text, &setup, error)) {
        return false;
    }
    preferences->source.scanner = setup;
    return true;
}

bool preferences_save(Preferences *preferences, Error *error) {
    const char *home = preferences->home.text;
    if (!home[0]) {
        return true;
    }
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", PREFERENCES_FORMAT);
    cJSON_AddItemToObject(json, "source", options_to_json(SOURCE_PARAMETERS, &preferences->source));
    cJSON_AddStringToObject(json, "patterns", preferences->source.patterns);
    cJSON_AddStringToObject(json, "recording", preferences->source.recording.text);
    const bool uses_scanner = preferences->source.kind == SOURCE_SCANNER;
    cJSON_AddBoolToObject(json, "uses_scanner", uses_scanner);
    cJSON *recent = cJSON_AddArrayToObject(json, "recent");
    for (int i = 0; i < preferences->recent_count; i++) {
        cJSON_AddItemToArray(recent, cJSON_CreateString(preferences->recent[i].text));
    }
    pthread_mutex_lock(&preferences->mutex);
    cJSON_AddItemToObject(json, "window", cJSON_Duplicate(preferences->numbers, true));
    pthread_mutex_unlock(&preferences->mutex);
    const bool saved = folder_create(home, error) &&
                       json_write(path_join(home, PREFERENCES_FILE_NAME).text, json, false, error);
    cJSON_Delete(json);
    return saved && (!uses_scanner || setup_write(path_join(home, SCANNER_FILE_NAME).text,
                                                  &preferences->source.scanner, error));
}

void preferences_close(Preferences *preferences) {
    cJSON_Delete(preferences->numbers);
    pthread_mutex_destroy(&preferences->mutex);
}

void preferences_add_recent(Preferences *preferences, const char *path) {
    int index = 0;
    while (index < preferences->recent_count && strcmp(preferences->recent[index].text, path) != 0) {
        index++;
    }
    index = MIN(index, MAX_RECENT_FILES - 1);
    preferences->recent_count = MAX(preferences->recent_count, index + 1);
    memmove(preferences->recent + 1, preferences->recent, (size_t)index * sizeof(Path));
    preferences->recent[0] = path_join("", path);
}

double preferences_number(Preferences *preferences, const char *name, double fallback) {
    pthread_mutex_lock(&preferences->mutex);
    const cJSON *item = json_item(preferences->numbers, name);
    const double value = item ? item->valuedouble : fallback;
    pthread_mutex_unlock(&preferences->mutex);
    return value;
}

void preferences_set_number(Preferences *preferences, const char *name, double value) {
    pthread_mutex_lock(&preferences->mutex);
    cJSON_DeleteItemFromObjectCaseSensitive(preferences->numbers, name);
    cJSON_AddNumberToObject(preferences->numbers, name, value);
    pthread_mutex_unlock(&preferences->mutex);
}
