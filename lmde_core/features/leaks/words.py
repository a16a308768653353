"""Takes the listener's words out of a tier that holds both people."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from lmde_core.annotations.tiers import Annotation, normalise
from lmde_core.features.spans import merge, overlaps

_SAME_TIME = 0.06  # seconds, which allows for rounding to tenths
_NEAR = 0.2  # for the few that are left, once the tier is known to hold the listener
_MOST_CANDIDATES = 8
_LEAST_FOUND = 0.9  # of the listener's annotations
_SHIFTS = (-3.0, -2.0, -1.0, -0.5, 0.5, 1.0, 2.0, 3.0)
_LEAST_CHANCE, _LEVEL = 0.005, 1e-6  # of one twin, and of all that were found
_LEAST_OVERLAPPING = 0.1  # of the removed words
_STRAY_OVERLAPS, _STRAY_SHARE = 2, 0.05


class Removal(NamedTuple):
    """Of one session's tier."""

    words: int
    overlapping: int  # removed words that were said during one that is kept
    left_overlapping: int  # kept words that are said during another


class _Twin(NamedTuple):
    distance: float
    place: int  # in its tier


class _Twins:
    """A tier's annotations that have the times of another tier's."""

    def __init__(self, annotations: Sequence[Annotation]) -> None:
        self._annotations, self._starts = annotations, [each.start for each in annotations]

    def nearest(
        self, wanted: Annotation, tolerance: float, taken: Collection[int] = (), shift: float = 0.0
    ) -> _Twin | None:
        """One with the same label comes first."""
        start, end = wanted.start + shift, wanted.end + shift
        first = bisect_left(self._starts, start - tolerance)
        found = []
        for index, each in enumerate(self._annotations[first : first + _MOST_CANDIDATES], first):
            distance = max(abs(each.start - start), abs(each.end - end))
            if distance <= tolerance and index not in taken:
                found.append((normalise(each.label) != normalise(wanted.label), distance, index))
        return _Twin(*min(found)[1:]) if found else None


def twins_of(annotations: Sequence[Annotation], listeners: Sequence[Annotation]) -> set[int]:
    """The listener's annotations in a tier: none, unless nearly all are, and not by chance."""
    tier, missed = _Twins(annotations), []
    twins: dict[int, float] = {}  # the distance of each, by its place
    for annotation in listeners:
        if twin := tier.nearest(annotation, _SAME_TIME, twins):
            twins[twin.place] = twin.distance
        else:
            missed.append(annotation)
            if len(missed) > (1 - _LEAST_FOUND) * len(listeners):
                return set()
    if not twins:
        return set()
    worst = max(twins.values()) + 0.001
    shifted = [bool(tier.nearest(each, worst, (), s)) for s in _SHIFTS for each in listeners]
    chance = max(sum(shifted) / len(shifted), _LEAST_CHANCE + 2 * worst)
    if chance ** (len(twins) - len(missed)) > _LEVEL:
        return set()
    said = {normalise(annotations[index].label) for index in twins}
    for annotation in missed:
        twin = tier.nearest(annotation, _NEAR, twins)
        if twin and normalise(annotations[twin.place].label) in said | {
            normalise(annotation.label)
        }:
            twins[twin.place] = twin.distance
    return set(twins)


def without_listener(
    annotations: Sequence[Annotation], listeners: Sequence[Annotation]
) -> tuple[list[Annotation], Removal] | None:
    """None if the listener is not found, or if nobody else is."""
    twins = twins_of(annotations, listeners)
    if not 0 < len(twins) < len(annotations):
        return None
    kept = [annotation for index, annotation in enumerate(annotations) if index not in twins]
    speech = merge(kept)
    overlapping = sum(
        overlaps(speech, annotations[index].start + _SAME_TIME, annotations[index].end - _SAME_TIME)
        for index in twins
    )
    return kept, Removal(len(twins), overlapping, overlapping_count(kept))


def overlapping_count(annotations: Sequence[Annotation]) -> int:
    """How many start before the last has ended, which one person's words do not."""
    return sum(one.end - after.start > _SAME_TIME for one, after in pairwise(annotations))


def trace_of(removals: Sequence[Removal]) -> str | None:
    """Why the tiers would still show where the listener spoke, if they would."""
    words, overlapping, left = map(sum, zip(*removals, strict=True))
    if overlapping < _LEAST_OVERLAPPING * words:
        return "it has one voice at a time, so taking them out leaves a hole at each backchannel"
    if left > max(_STRAY_SHARE * overlapping, _STRAY_OVERLAPS):
        return "without those that are known, two people still talk at once in it"
    return None
