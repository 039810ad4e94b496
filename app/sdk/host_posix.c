#include "app/sdk/host.h"

#include <locale.h>
#include <pthread.h>

static locale_t c_locale;

static void make_locale(void) {
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

void host_use_c_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_locale);
#pragma omp parallel
    uselocale(c_locale);
}

/* The linker's -z nodelete does it. */
void host_keep_library_loaded(void) {
}
