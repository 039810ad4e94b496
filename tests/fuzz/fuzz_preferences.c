#include "app/studio/preferences.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/support/testing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const Path home = path_folder(test_write("preferences.json", data, size).text);
    Preferences preferences;
    Error error;
    if (preferences_open(&preferences, home.text, &error)) {
        require(isfinite(preferences_number(&preferences, "zoom", 1.0)));
        preferences_add_recent(&preferences, "part.nonius");
        preferences_save(&preferences, &error);
        preferences_close(&preferences);
        require_success(preferences_open(&preferences, home.text, &error), &error);
    }
    preferences_close(&preferences);
    return 0;
}
