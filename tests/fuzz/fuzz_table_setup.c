/* A turntable's file that is accepted must read back once it is written. */
#include "scanner/turntable/table_setup.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/support/testing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const Bytes text = copy_input(data, size);
    TableSetup table;
    Error error;
    if (table_setup_parse(text, &table, &error)) {
        const Path path = test_path("table.yaml");
        require_success(table_setup_write(path.text, &table, &error) &&
                            table_setup_read(path.text, &table, &error),
                        &error);
    }
    free(text.data);
    return 0;
}
