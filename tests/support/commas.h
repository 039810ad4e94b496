/* A locale that writes 1,5. */
#pragma once

/* Makes it the program's for numbers, or skips the test. */
void use_decimal_commas(void);
