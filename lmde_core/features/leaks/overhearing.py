"""Whether there is sound when the listener speaks and, by their transcript, the speaker does not.

Unlike coinciding edges, this needs no exact times, which transcripts of real speech seldom have.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lmde_core.annotations.tiers import Series
from lmde_core.arrays import Flags, Floats
from lmde_core.features.leaks.coincidence import LEAST_RATIO, LEVEL, Coincidence
from lmde_core.features.leaks.probes import faintest_and_loud
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import Span, merge

_SLACK = 0.4  # seconds by which a transcript may be off
_WINDOW = 0.5  # seconds from an onset
_LEAST_SOUND = 0.2  # of a window
_SHIFTS = np.array([s for s in np.arange(-8, 8.1, _WINDOW) if s])
_LEAST_SHARE = 0.4  # of the listener's utterances
_LEAST_CHANCE = 0.05


class Overheard(NamedTuple):
    """In one session, while the speaker says nothing."""

    utterances: int
    heard: int
    shifted: int  # windows in which the listener says nothing either
    shifted_heard: int


def overheard(
    level: Series, speech: Sequence[Span], replies: Sequence[Span], settings: CueSettings
) -> Overheard:
    if not (len(level.times) and replies):
        return Overheard(0, 0, 0, 0)
    sound = np.append(0, (level.values > faintest_and_loud(level, settings)[0]).cumsum())

    def count(onsets: Floats) -> tuple[int, int]:
        onsets = onsets[_clear_of(speech, onsets)]
        first, last = level.times.searchsorted([onsets, onsets + _WINDOW])
        heard = sound[last] - sound[first] > _LEAST_SOUND * (last - first)
        return int((last > first).sum()), int(heard.sum())

    onsets = np.array([start for start, _ in merge(replies, _WINDOW)])
    shifted = np.unique(np.round((onsets[:, None] + _SHIFTS) / _WINDOW)) * _WINDOW
    return Overheard(*count(onsets), *count(shifted[_clear_of(replies, shifted)]))


def _clear_of(spans: Sequence[Span], onsets: Floats) -> Flags:
    edges = np.ravel(merge((start - _SLACK - _WINDOW, end + _SLACK) for start, end in spans))
    return np.asarray(edges.searchsorted(onsets) % 2 == 0)


def overhearing(sessions: Sequence[Overheard]) -> Coincidence | None:
    """Tests all sessions together, and failing that, those that show it on their own."""
    every = range(len(sessions))
    alone = [number for number in every if _tested(sessions, [number], LEVEL / len(sessions))]
    return _tested(sessions, every, LEVEL) or _tested(sessions, alone, LEVEL)


def _tested(
    sessions: Sequence[Overheard], chosen: Sequence[int], level: float
) -> Coincidence | None:
    from scipy.special import bdtrc  # slow to import

    named = [number for number in chosen if sessions[number].heard]
    if not named:
        return None
    total, heard, shifted, shifted_heard = np.sum([sessions[n] for n in chosen], axis=0).tolist()
    chance = max((shifted_heard + 1) / (shifted + 2), _LEAST_CHANCE)
    p = float(bdtrc(heard - 1, total, chance))
    if p >= level or heard < total * max(_LEAST_SHARE, LEAST_RATIO * chance):
        return None
    return Coincidence(p, named, heard, chance * total, total)
