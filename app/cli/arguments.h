/* Turns the words of a command line into a Request. */
#pragma once

#include "app/request.h"

/* The options that every command takes; they describe Request. */
extern const Parameter COMMON_PARAMETERS[];

/* The request borrows from `words`. Free it whatever the outcome. A front completes its inputs and output,
 * and then calls request_check. */
bool arguments_read(int count, const char *const *words, Request *request, Error *error);
void arguments_free(Request *request);
