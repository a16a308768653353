"""Wall-clock times."""

import statistics
import time


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work, repeats=5):
    return statistics.median(seconds(work) for _ in range(repeats))


def table(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def shown(duration):
    return f"{duration:.3g} s" if duration >= 1 else f"{1000 * duration:.3g} ms"


def versus(theirs, ours):
    return shown(theirs), shown(ours), f"{theirs / ours:.{0 if theirs > 10 * ours else 1}f}×"
