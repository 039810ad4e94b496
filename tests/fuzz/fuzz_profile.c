/* A profile that is accepted must read back once it is written. */
#include "app/profile.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/support/testing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const Bytes text = copy_input(data, size);
    Error error;
    Profile *profile = profile_parse(text, &error);
    if (profile) {
        const Path path = test_path("profile.yaml");
        require_success(profile_write(profile, path.text, &error), &error);
        Profile *again = profile_read(path.text, &error);
        require_success(again != NULL, &error);
        profile_free(again);
    }
    profile_free(profile);
    free(text.data);
    return 0;
}
