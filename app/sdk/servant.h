/* A thread that does its callers' work, one piece at a time, while they wait.
 *
 * It has a stack, a locale, a floating-point mode and a current CUDA context of its own, so the library
 * neither depends on its caller's nor changes them. A projector's window also needs to stay with one thread.
 */
#pragma once

#include "base/error.h"

#include <pthread.h>

typedef struct {
    pthread_t thread;
    pthread_mutex_t turn;  /* Held by the caller that is being served. */
    pthread_mutex_t mutex; /* For the rest. */
    pthread_cond_t changed;
    void (*work)(void *argument); /* NULL while it is idle. */
    void *argument;
    bool is_stopping;
} Servant;

/* It must not move afterwards. On failure there is nothing to stop. */
bool servant_start(Servant *servant, Error *error);
void servant_do(Servant *servant, void (*work)(void *argument), void *argument);
void servant_stop(Servant *servant);
