#include "app/sdk/host.h"

#include <locale.h>
#include <windows.h>

/* msvcrt.dll has one locale for the whole process. MinGW's printf and strtod, and cJSON, ask localeconv for
 * the decimal mark, so the linker sends them here: directly, or through the pointer of an import. */
// NOLINTBEGIN(bugprone-reserved-identifier)
struct lconv *__wrap_localeconv(void);
struct lconv *(*__wrap___imp_localeconv)(void) = __wrap_localeconv;

struct lconv *__wrap_localeconv(void) {
    static struct lconv c_locale = {.decimal_point = ".", .thousands_sep = "", .grouping = ""};
    return &c_locale;
}
// NOLINTEND(bugprone-reserved-identifier)

void host_use_c_locale(void) {
}

void host_keep_library_loaded(void) {
    static const wchar_t inside[] = L"";
    HMODULE library;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, inside,
                       &library);
}
