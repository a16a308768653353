"""Finds sessions in which the listener does the talking, unlike in the rest of the corpus."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from lmde_core.record import Record

_LEAST_SESSIONS = 4
_LEAST_WORDS = 30
_CLEAR_RATIO = 1.5  # of one person's words to the other's
_LEAST_DEVIATIONS = 3.0
_MAD_TO_SD = 1 / special.ndtri(0.75)


class RoleCounts(Record):
    """The annotations in each person's transcript and, if both are coded, their backchannels."""

    speaker_words: int
    listener_words: int
    speaker_backchannels: int | None = None
    listener_backchannels: int | None = None

    @property
    def ratio(self) -> float:
        """Of the listener's words to the speaker's."""
        return max(self.listener_words, 1) / max(self.speaker_words, 1)


def usual_ratio(sessions: Sequence[RoleCounts]) -> float | None:
    """None where too few sessions, or people who talk alike, leave the roles unclear."""
    if len(sessions) < _LEAST_SESSIONS:
        return None
    usual = float(np.median([each.ratio for each in sessions]))
    return usual if usual <= 1 / _CLEAR_RATIO else None


def swapped(sessions: Sequence[RoleCounts], usual: float) -> list[bool]:
    deviations = np.log([each.ratio / usual for each in sessions])
    limit = _LEAST_DEVIATIONS * _MAD_TO_SD * np.median(np.abs(deviations))
    return [
        bool(deviation > limit) and _has_roles_reversed(counts)
        for counts, deviation in zip(sessions, deviations, strict=True)
    ]


def _has_roles_reversed(counts: RoleCounts) -> bool:
    if counts.listener_words < _LEAST_WORDS or counts.ratio < _CLEAR_RATIO:
        return False
    if counts.speaker_backchannels is None or counts.listener_backchannels is None:
        return True
    return counts.speaker_backchannels >= counts.listener_backchannels
