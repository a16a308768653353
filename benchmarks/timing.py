"""Wall-clock times."""

import statistics
import time


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work, repeats=5):
    return statistics.median(seconds(work) for _ in range(repeats))
