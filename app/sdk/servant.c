#include "app/sdk/servant.h"

#include "app/sdk/host.h"
#include "base/platform.h"

#include <fenv.h>

enum {
    STACK_BYTES = 16 << 20 /* As the programs have on Windows. */
};

static void *serve(void *untyped) {
    Servant *servant = untyped;
    fesetenv(FE_DFL_ENV);
    host_use_c_locale();
    pthread_mutex_lock(&servant->mutex);
    while (!servant->is_stopping) {
        if (servant->work) {
            servant->work(servant->argument);
            servant->work = NULL;
            pthread_cond_signal(&servant->changed);
        }
        pthread_cond_wait(&servant->changed, &servant->mutex);
    }
    pthread_mutex_unlock(&servant->mutex);
    platform_join_helper_threads();
    return NULL;
}

static void destroy_locks(Servant *servant) {
    pthread_cond_destroy(&servant->changed);
    pthread_mutex_destroy(&servant->mutex);
    pthread_mutex_destroy(&servant->turn);
}

bool servant_start(Servant *servant, Error *error) {
    host_keep_library_loaded();
    *servant = (Servant){0};
    pthread_mutex_init(&servant->turn, NULL);
    pthread_mutex_init(&servant->mutex, NULL);
    pthread_cond_init(&servant->changed, NULL);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const bool started = pthread_create(&servant->thread, &attributes, serve, servant) == 0;
    pthread_attr_destroy(&attributes);
    if (!started) {
        destroy_locks(servant);
    }
    return started || FAIL(error, "the system has no thread to spare");
}

void servant_do(Servant *servant, void (*work)(void *argument), void *argument) {
    pthread_mutex_lock(&servant->turn);
    pthread_mutex_lock(&servant->mutex);
    servant->work = work;
    servant->argument = argument;
    pthread_cond_signal(&servant->changed);
    while (servant->work) {
        pthread_cond_wait(&servant->changed, &servant->mutex);
    }
    pthread_mutex_unlock(&servant->mutex);
    pthread_mutex_unlock(&servant->turn);
}

void servant_stop(Servant *servant) {
    pthread_mutex_lock(&servant->mutex);
    servant->is_stopping = true;
    pthread_cond_signal(&servant->changed);
    pthread_mutex_unlock(&servant->mutex);
    pthread_join(servant->thread, NULL);
    destroy_locks(servant);
}
