/* Telling whether the process that left a file behind is gone. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The same for processes that can see each other's ids; it differs on another computer or in a container. */
uint32_t process_realm(void);

/* False too if that cannot be told. */
bool process_has_ended(unsigned id);
