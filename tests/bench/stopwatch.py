"""The wall time of a peer's work."""

import time


def time_ms(work):
    start = time.perf_counter()
    work()
    return 1e3 * (time.perf_counter() - start)
