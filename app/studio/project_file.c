#include "app/studio/project_file.h"

#include "app/studio/json.h"
#include "app/studio/measurements.h"
#include "app/studio/studio.h"
#include "base/file.h"
#include "base/names.h"

#include <stdlib.h>

static bool read_edits(const cJSON *edits, Revisions *revisions, Revision **revision, Error *error) {
    if (!edits || !cJSON_IsArray(edits)) {
        return FAIL(error, "\"edits\" must be a list");
    }
    for (const cJSON *edit = edits->child; edit; edit = edit->next) {
        if (!json_text(edit, "edit")[0]) {
            return FAIL(error, "an edit does not say what it is");
        }
        if (!revision_replace(revision, revision_extend(revisions, *revision, edit, error))) {
            return false;
        }
    }
    return true;
}

static Revision *read_revision(const cJSON *scan, const char *folder, Revisions *revisions, Error *error) {
    Origin *origin = origin_in_project(folder, json_text(scan, "data"), error);
    if (!origin) {
        return NULL;
    }
    origin->is_simulated = cJSON_IsTrue(json_item(scan, "simulated"));
    origin->is_in_mm = strcmp(json_text(scan, "unit"), "mm") == 0;
    ScanSettings settings = SCAN_DEFAULTS;
    const bool has_settings = origin->kind != SCAN_OF_FRAMES ||
                              scan_settings_from_json(json_item(scan, "settings"), &settings, error);
    Revision *revision = has_settings ? revision_create(revisions, origin, &settings, error) : NULL;
    origin_release(origin);
    if (revision && !read_edits(json_item(scan, "edits"), revisions, &revision, error)) {
        revision_release(revision);
        return NULL;
    }
    return revision;
}

static bool read_id(const cJSON *scan, const ScanList *list, uint32_t *id, Error *error) {
    double number = 0.0;
    if (!json_numbers(scan, "id", &number, 1, error) || number < 1.0 || number > INT32_MAX) {
        return FAIL(error, "\"id\" must be from 1 to %d", INT32_MAX);
    }
    *id = (uint32_t)number;
    for (int i = 0; i < list->count; i++) {
        if (list->entries[i].id == *id) {
            return FAIL(error, "an earlier scan has the id %u too", *id);
        }
    }
    return true;
}

static uint8_t to_level(double value) {
    return (uint8_t)CLAMP(value, 0.0, UINT8_MAX);
}

static bool read_scan(const cJSON *scan, const char *folder, Revisions *revisions, ScanList *list,
                      Error *error) {
    uint32_t id;
    double color[3];
    Pose pose;
    if (!read_id(scan, list, &id, error) || !json_numbers(scan, "color", color, 3, error) ||
        !pose_from_json(scan, "pose", &pose, error)) {
        return false;
    }
    Entry entry = entry_create(id, json_text(scan, "name"), read_revision(scan, folder, revisions, error));
    entry.tint = (Color){to_level(color[0]), to_level(color[1]), to_level(color[2]), UINT8_MAX};
    entry.is_hidden = cJSON_IsTrue(json_item(scan, "hidden"));
    entry.world_from_cloud = pose;
    return entry.revision && scan_list_add(list, &entry, error);
}

static bool read_measurements(const cJSON *json, ScanList *list, Error *error) {
    if (!json) {
        return true;
    }
    list->measurements = measurements_copy(NULL);
    if (!(list->measurements ? measurements_from_json(json, list->measurements, error)
                             : FAIL_MEMORY(error))) {
        return FAIL_IN(error, "measurements");
    }
    /* A journal may lack a scan that could not be stored. */
    scan_list_carry_measurements(list, list);
    return true;
}

bool project_file_parse(const cJSON *json, const char *folder, bool is_journal, Revisions *revisions,
                        ProjectFile *file, Error *error) {
    *file = (ProjectFile){.project = path_join("", is_journal ? json_text(json, "project") : "")};
    const cJSON *scans = json_item(json, "scans");
    if (!scans || !cJSON_IsArray(scans)) {
        return FAIL(error, "\"scans\" must be a list");
    }
    for (const cJSON *scan = scans->child; scan; scan = scan->next) {
        const char *elsewhere = is_journal ? json_text(scan, "folder") : "";
        if (!read_scan(scan, elsewhere[0] ? elsewhere : folder, revisions, &file->list, error)) {
            return FAIL_IN(error, "scan %d", file->list.count + 1);
        }
    }
    if (!read_measurements(json_item(json, "measurements"), &file->list, error)) {
        return false;
    }
    return scan_settings_from_json(json_item(json, "settings"), &file->settings, error) ||
           FAIL_IN(error, "settings");
}

bool project_file_read(const char *folder, bool is_journal, Revisions *revisions, ProjectFile *file,
                       Error *error) {
    *file = (ProjectFile){0};
    const Path path = path_join(folder, PROJECT_FILE_NAME);
    cJSON *json = json_read(path.text, "project", PROJECT_FORMAT, error);
    const bool read = json && (project_file_parse(json, folder, is_journal, revisions, file, error) ||
                               FAIL_IN(error, "%s", path.text));
    cJSON_Delete(json);
    return read;
}

static bool add_edits(cJSON *scan, Revision *revision, Error *error) {
    Revision **lineage = revision_lineage(revision, error);
    if (!lineage) {
        return false;
    }
    cJSON *edits = cJSON_AddArrayToObject(scan, "edits");
    bool added = edits != NULL;
    for (uint32_t i = 1; added && i <= revision->edit_count; i++) {
        Revision *step = lineage[i];
        if (!step->edit_text) {
            step->edit_text = cJSON_PrintUnformatted(step->edit);
        }
        added = step->edit_text && cJSON_AddItemToArray(edits, cJSON_CreateRaw(step->edit_text));
    }
    free((void *)lineage);
    return added || FAIL_MEMORY(error);
}

static bool add_scan(cJSON *scans, const Entry *entry, const char *journal, Error *error) {
    const Origin *origin = entry->revision->origin;
    cJSON *scan = cJSON_CreateObject();
    cJSON_AddItemToArray(scans, scan);
    cJSON_AddNumberToObject(scan, "id", entry->id);
    cJSON_AddStringToObject(scan, "name", entry->name);
    cJSON_AddItemToObject(
        scan, "color",
        cJSON_CreateIntArray((const int[]){entry->tint.red, entry->tint.green, entry->tint.blue}, 3));
    cJSON_AddBoolToObject(scan, "hidden", entry->is_hidden);
    cJSON_AddItemToObject(scan, "pose", pose_to_json(entry->world_from_cloud));
    cJSON_AddStringToObject(scan, "data", origin->key);
    if (journal && !origin_is_in(origin, journal)) {
        cJSON_AddStringToObject(scan, "folder", path_folder(path_folder(origin->path.text).text).text);
    }
    if (origin->kind == SCAN_OF_FRAMES || origin->is_simulated) {
        cJSON_AddBoolToObject(scan, "simulated", origin->is_simulated);
    }
    if (origin->is_in_mm) {
        cJSON_AddStringToObject(scan, "unit", "mm");
    }
    if (origin->kind == SCAN_OF_FRAMES) {
        cJSON_AddItemToObject(scan, "settings", scan_settings_to_json(&entry->revision->settings));
    }
    return add_edits(scan, entry->revision, error);
}

bool project_file_write(const char *folder, bool is_journal, const ProjectFile *file, Error *error) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", PROJECT_FORMAT);
    if (is_journal) {
        cJSON_AddStringToObject(json, "project", file->project.text);
    }
    cJSON_AddItemToObject(json, "settings", scan_settings_to_json(&file->settings));
    cJSON *scans = cJSON_AddArrayToObject(json, "scans");
    bool written = scans || FAIL_MEMORY(error);
    for (int i = 0; written && i < file->list.count; i++) {
        const Entry *entry = &file->list.entries[i];
        if (!is_journal || entry->revision->origin->is_stored) {
            written = add_scan(scans, entry, is_journal ? folder : NULL, error);
        }
    }
    if (file->list.measurements) {
        cJSON_AddItemToObject(json, "measurements", measurements_to_json(file->list.measurements));
    }
    written = written && json_write(path_join(folder, PROJECT_FILE_NAME).text, json, !is_journal, error);
    cJSON_Delete(json);
    return written;
}

/* As path_aside makes them. */
static bool is_aside(const char *name) {
    return strncmp(name, ".nonius-", strlen(".nonius-")) == 0 && path_has_extension(name, ".part");
}

static bool is_read(const char *path, const Revisions *revisions) {
    for (const Revision *revision = revisions->first; revision; revision = revision->next) {
        if (!revision->parent && strcmp(revision->origin->path.text, path) == 0) {
            return true;
        }
    }
    return false;
}

void data_remove(const char *path) {
    const Path aside = path_aside(path);
    if (platform_rename(path, aside.text)) {
        file_remove_tree(aside.text);
    }
}

static void sweep(const char *folder, const Revisions *revisions) {
    Names names = {0};
    names_in_folder(folder, &names, &(Error){0});
    for (size_t i = 0; i < names.count; i++) {
        const Path path = path_join(folder, names.items[i]);
        if (is_aside(names.items[i])) {
            file_remove_tree(path.text);
        } else if (revisions && is_origin_key(names.items[i]) && !is_read(path.text, revisions)) {
            data_remove(path.text);
        }
    }
    names_free(&names);
}

void data_folder_sweep(const char *folder, const Revisions *revisions) {
    sweep(folder, NULL);
    sweep(path_join(folder, DATA_FOLDER_NAME).text, revisions);
}

static bool holds_only_ours(const char *folder, bool is_data_folder) {
    Names names = {0};
    bool is_ours = names_in_folder(folder, &names, &(Error){0});
    for (size_t i = 0; is_ours && i < names.count; i++) {
        const char *name = names.items[i];
        is_ours =
            is_aside(name) || (is_data_folder ? is_origin_key(name) : strcmp(name, DATA_FOLDER_NAME) == 0);
    }
    names_free(&names);
    return is_ours;
}

bool folder_is_vacant(const char *folder) {
    const Path data = path_join(folder, DATA_FOLDER_NAME);
    return holds_only_ours(folder, false) &&
           (platform_file_status(data.text).kind == FILE_MISSING || holds_only_ours(data.text, true));
}
