#include "tests/support/commas.h"

#include "tests/support/testing.h"

#include <locale.h>

/* Windows has every locale. Elsewhere one is compiled into the scratch folder. */
static bool set_german(void) {
#ifdef _WIN32
    return setlocale(LC_NUMERIC, "German");
#else
    char command[2 * sizeof(Path)];
    snprintf(command, sizeof command, "localedef -i de_DE -f ISO-8859-1 '%s'", test_path("commas").text);
    test_set_environment("LOCPATH", test_path("").text);
    return system(command) == 0 && setlocale(LC_NUMERIC, "commas");
#endif
}

void use_decimal_commas(void) {
    if (!set_german()) {
        test_skip("no German locale; it needs the package locales");
    }
    assert_string_equal(localeconv()->decimal_point, ",");
}
