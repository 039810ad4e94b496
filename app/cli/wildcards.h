/* Wildcards in a command's inputs, which Windows' shells leave to the program. */
#pragma once

#include "app/request.h"
#include "base/names.h"

/* Replaces each input that has * or ?, and does not exist as spelt, by the files and folders that it matches.
 * The request then borrows from `inputs`, which starts zeroed and which the caller frees whatever the
 * outcome. */
bool wildcards_expand(Request *request, Names *inputs, Error *error);
