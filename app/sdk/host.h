/* Keeps the library's work apart from the state of the program that loaded it. */
#pragma once

/* The calling thread and OpenMP's threads below it get the "C" locale. */
void host_use_c_locale(void);

/* OpenMP's threads may outlive the last call, so the library's code must never be unloaded. */
void host_keep_library_loaded(void);
