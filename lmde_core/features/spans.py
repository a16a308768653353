"""Sets of time, as sorted lists of disjoint (start, end) pairs."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

import numpy as np

from lmde_core.annotations.tiers import Annotation, annotations_of
from lmde_core.arrays import Flags, Floats

Span = tuple[float, float]
TIME_SLACK = 1e-9  # 0.3 - 0.2 is a little under 0.1


def merge(spans: Iterable[Span | Annotation], gap: float = 2 * TIME_SLACK) -> list[Span]:
    """The union, with gaps shorter than `gap` closed."""
    ordered = sorted(spans)
    if not ordered:
        return []
    merged, gap = [], gap - TIME_SLACK
    start, end = ordered[0][:2]
    for span in ordered:
        if span[0] - end >= gap:
            merged.append((start, end))
            start, end = span[0], span[1]
        elif span[1] > end:
            end = span[1]
    return [*merged, (start, end)]


def complement(spans: Sequence[Span], duration: float) -> list[Span]:
    starts = [0.0, *(span[1] for span in spans)]
    ends = [*(span[0] for span in spans), duration]
    gaps = ((max(start, 0.0), min(end, duration)) for start, end in zip(starts, ends, strict=True))
    return [(start, end) for start, end in gaps if end > start]


def intersect(first: Sequence[Span], second: Sequence[Span], duration: float) -> list[Span]:
    return complement(merge(complement(first, duration) + complement(second, duration)), duration)


def overlaps(spans: Sequence[Span], start: float, end: float) -> bool:
    index = bisect_left(spans, (max(end, start + TIME_SLACK),)) - 1
    return index >= 0 and spans[index][1] > start


def lasting(spans: Iterable[Span], seconds: float) -> list[Span]:
    return [span for span in spans if span[1] - span[0] >= seconds - TIME_SLACK]


def labelled(spans: Iterable[Span], label: str) -> list[Annotation]:
    return annotations_of((start, end, label) for start, end in spans)


def where(times: Floats, on: Flags) -> list[Span]:
    """The time that the samples marked `on` cover, each lasting the usual step."""
    step = float(np.median(np.diff(times))) if len(times) > 1 else 0.0
    joined = on[1:] & on[:-1] & (np.diff(times) <= 2.5 * step)
    starts = times[on & ~np.append(False, joined)[: len(on)]]
    ends = times[on & ~np.append(joined, False)[: len(on)]] + step
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def inside(spans: Floats, times: Floats) -> Flags:
    """Which times lie in one of the (start, end) rows of `spans`."""
    return np.asarray(np.searchsorted(spans.ravel(), times, "right") % 2 == 1)
