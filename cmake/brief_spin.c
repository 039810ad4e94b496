/* Linked into each Linux program, whose libgomp is static, so that this runs before it reads its settings.
 *
 * By default a waiting thread spins for milliseconds. On a busy machine it then keeps the core from the
 * thread that it waits for, and a job of many short launches, such as tracking, takes up to forty times as
 * long. */
#include <stdlib.h>

__attribute__((constructor(101))) static void spin_briefly(void) {
    if (!getenv("OMP_WAIT_POLICY")) {
        setenv("GOMP_SPINCOUNT", "2000", 0); /* Enough to bridge two launches in a row. */
    }
}
