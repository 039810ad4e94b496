/* The list of what a command wrote into a folder. Only a list that names a file lets it be replaced. */
#include "base/output_folder.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/support/testing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    test_write("empty.txt", "", 0);
    const Path path = path_folder(test_write(".nonius-output", data, size).text);
    OutputFolder folder;
    Error error;
    if (output_folder_open(&folder, path.text, "simulate", &error)) {
        char *text = (char *)copy_input(data, size).data;
        require(strstr(text, "00000000 empty.txt\n") != NULL);
        free(text);
        output_folder_close(&folder, false, &error);
    }
    return 0;
}
