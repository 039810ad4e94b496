/* Each input is tried as a camera's description, as the place of one, and as a formula. */
#include "scanner/camera/genapi/formula.h"
#include "scanner/camera/gentl/location.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/support/descriptions.h"

static bool any_variable(void *context, const char *name, Number *value, Error *error) {
    (void)context, (void)error;
    *value = *name - 'M';
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    exercise_description(data, size);
    char *text = (char *)copy_input(data, size).data;
    Error error;
    Location location;
    Number value;
    location_parse(text, &location, &error);
    formula_evaluate(text, &(FormulaScope){size % 2, any_variable, NULL, &(int){0}}, &value, &error);
    free(text);
    return 0;
}
