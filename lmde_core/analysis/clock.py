"""Sessions laid end to end on one clock, so that a whole corpus is searched at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from lmde_core.arrays import Floats, Integers

_GAP_SECONDS = 100.0  # longer than any lag, so that no session reaches into the next
# An onset that falls on an edge belongs to what starts there, however the two were rounded.
SLACK = 1e-6


@dataclass(frozen=True)
class Observed:
    """One direction of a session. Spans are sorted (start, end) rows that do not overlap."""

    group: int
    duration: float
    scored: Floats
    onsets: Floats  # within the scored spans
    speech: Floats | None  # the speaker's, if anything shows it


class Clock:
    def __init__(self, sessions: Sequence[Observed]) -> None:
        self.sessions = sessions
        self.durations = np.array([each.duration for each in sessions])
        self.origins = np.cumsum([0.0, *(self.durations[:-1] + _GAP_SECONDS)])
        self.scored = self.joined(each.scored for each in sessions).reshape(-1, 2)
        self.onsets = self.joined(np.sort(each.onsets) for each in sessions)
        self.groups = np.unique([each.group for each in sessions], return_inverse=True)[1]
        self.session_onsets = np.array([len(each.onsets) for each in sessions], float)
        self.session_seconds = np.array([np.diff(each.scored).sum() for each in sessions])
        running = np.cumsum([0.0, *np.diff(self.scored)[:, 0]])
        self._scored_until = np.column_stack([running[:-1], running[1:]]).ravel()

    def joined(self, times: Iterable[Floats]) -> Floats:
        """From an array of times or spans for each session."""
        return np.concatenate(
            [own + origin for own, origin in zip(times, self.origins, strict=True)]
        )

    def session_at(self, times: Floats) -> Integers:
        return np.searchsorted(self.origins, times + _GAP_SECONDS / 2, "right") - 1

    def seconds_in(self, spans: Floats) -> Floats:
        """Each session's scored seconds in some merged spans."""
        seconds = np.diff(np.interp(spans, self.scored.ravel(), self._scored_until))[:, 0]
        return self._by_session(spans, seconds)

    def onsets_in(self, spans: Floats) -> Floats:
        """Each session's onsets in some merged spans."""
        counts = np.diff(np.searchsorted(self.onsets + SLACK, spans))[:, 0]
        return self._by_session(spans, counts.astype(float))

    def _by_session(self, spans: Floats, values: Floats) -> Floats:
        sessions = self.session_at(spans[:, 0])
        return np.bincount(sessions, values, len(self.sessions)).astype(float)


def merged(starts: Floats, ends: Floats) -> Floats:
    """The time that some spans cover, as spans that are sorted and apart."""
    if not len(starts):
        return np.zeros((0, 2))
    order = np.argsort(starts, kind="stable")
    starts, reach = starts[order], np.maximum.accumulate(ends[order])
    firsts = np.flatnonzero(np.append(True, starts[1:] > reach[:-1]))
    return np.column_stack([starts[firsts], reach[np.append(firsts[1:] - 1, -1)]])


def where(windows: Sequence[Floats], mask: int) -> Floats:
    """The time in which just those of some sets of merged spans hold whose bits are in `mask`."""
    edges, masks = coverage(windows)
    places = np.flatnonzero((masks[:-1] == mask) & (edges[1:] > edges[:-1]))
    return np.column_stack([edges[places], edges[places + 1]])


def coverage(windows: Sequence[Floats]) -> tuple[Floats, Integers]:
    """Each time at which one of some sets of merged spans changes, and from then on, which of them
    hold: set k is bit k."""
    edges = np.concatenate([spans.ravel() for spans in windows])
    bits = np.repeat(1 << np.arange(len(windows)), [spans.size for spans in windows])
    order = np.argsort(edges, kind="stable")
    return edges[order], np.bitwise_xor.accumulate(bits[order])
