/* Reads project.json, replays its edits on a few points in place of the data, and saves it again. */
#include "app/studio/edit.h"
#include "app/studio/json.h"
#include "app/studio/project_file.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/support/testing.h"

static Result *few_points(void) {
    enum {
        COUNT = 9
    };
    Error error;
    Cloud cloud;
    require_success(cloud_create(&cloud, test_cpu(), COUNT, &error), &error);
    for (int i = 0; i < COUNT; i++) {
        cloud_positions(&cloud)[i] = vec3((float)i, (float)(i % 3), 450.0f);
    }
    return result_of_cloud(&cloud, &error);
}

/* Tools are left out: the options of some name files. */
static void replay(Workbench *bench, Revision *last) {
    Error error;
    Revision **lineage = revision_lineage(last, &error);
    require_success(lineage != NULL, &error);
    for (uint32_t i = 0; i <= last->edit_count; i++) {
        const bool is_replayed = i > 0 && strcmp(json_text(lineage[i]->edit, "edit"), "tool") != 0;
        Result *result = is_replayed ? edit_apply(bench, lineage[i], NULL, &error) : NULL;
        revision_set_result(lineage[i], result ? result : few_points());
    }
    free((void *)lineage);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const Path folder = path_folder(test_write("project.json", data, size).text);
    Workbench bench = {.cpu = test_cpu(), .device = test_cpu()};
    ProjectFile file;
    Error error;
    if (project_file_read(folder.text, size % 2, &bench.revisions, &file, &error)) {
        for (int i = 0; i < file.list.count; i++) {
            replay(&bench, file.list.entries[i].revision);
        }
        ProjectFile again;
        require_success(project_file_write(folder.text, true, &file, &error) &&
                            project_file_read(folder.text, true, &bench.revisions, &again, &error),
                        &error);
        require(again.list.count == file.list.count);
        scan_list_free(&again.list);
    }
    scan_list_free(&file.list);
    require(bench.revisions.first == NULL);
    return 0;
}
