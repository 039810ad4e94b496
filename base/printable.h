/* Messages and reports quote users' files, and must still be safe in a terminal and valid in JSON. */
#pragma once

/* Turns control codes, and bytes that are not UTF-8, into "?". */
void make_printable(char *message);
