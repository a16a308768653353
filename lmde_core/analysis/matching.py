"""Pairs the onsets of two coders, one to one."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from lmde_core.errors import InputError

_TICKS = 1_000_000  # a second. Whole numbers keep 0.8 - 0.3 within a tolerance of 0.5.
_MOST_CANDIDATES = 200  # for an onset, on average


class _Matching(NamedTuple):
    """Its last pair, and the matching before that."""

    merit: tuple[int, int]  # its size, and minus its total distance
    pair: tuple[int, int]
    before: "_Matching | None"


def matched_onsets(
    first: Sequence[float], second: Sequence[float], tolerance: float
) -> list[tuple[int, int]]:
    """As many pairs of indices as the tolerance allows and, among such sets, the closest.

    The times ascend. Exchanging the coders gives the same pairs.
    """
    ours, theirs = ([round(time * _TICKS) for time in times] for times in (first, second))
    reach = round(tolerance * _TICKS)
    if ours <= theirs:  # ties are broken the same way, whoever is named first
        return _best_pairs(ours, theirs, reach)
    return [(one, other) for other, one in _best_pairs(theirs, ours, reach)]


def _best_pairs(ours: list[int], theirs: list[int], reach: int) -> list[tuple[int, int]]:
    """On a line, some best matching has no pairs that cross. So, over the first i and j onsets,

    best[i, j] = max(best[i - 1, j], best[i, j - 1], best[i - 1, j - 1] with the pair i, j)
    """
    bands = [range(bisect_left(theirs, t - reach), bisect_right(theirs, t + reach)) for t in ours]
    if sum(map(len, bands)) > _MOST_CANDIDATES * (len(ours) + len(theirs)):
        raise InputError("hundreds of onsets lie within the tolerance of each other; lower it")
    best = [_Matching((0, 0), (0, 0), None)]
    for i, band in enumerate(bands):
        while len(best) <= band.stop:
            best.append(best[-1])
        diagonal = best[band.start]
        for j in band:
            size, closeness = diagonal.merit
            paired = _Matching((size + 1, closeness - abs(ours[i] - theirs[j])), (i, j), diagonal)
            diagonal = best[j + 1]
            best[j + 1] = max(diagonal, best[j], paired, key=lambda each: each.merit)
    pairs, last = [], best[-1]
    while last.before:
        pairs.append(last.pair)
        last = last.before
    return pairs[::-1]
