"""A cue's occurrences in a whole corpus."""

from dataclasses import dataclass

import numpy as np

from lmde_core.analysis.clock import Clock, merged
from lmde_core.analysis.estimates import Anchor, Window
from lmde_core.arrays import Floats

_EDGE_SECONDS = 1e-3


@dataclass(frozen=True)
class Occurrences:
    """On the corpus's clock. In the merged spans `unknown`, its input is missing."""

    expert: str
    cue: str
    starts: Floats
    ends: Floats
    unknown: Floats
    is_timing: bool = False  # it is speech or a pause
    is_state: bool = False  # it may be what accompanies another cue, as gaze does but no word

    def anchors(self) -> list[Anchor]:
        """A point in time has no end of its own."""
        return ["start", "end"] if (self.ends > self.starts).any() else ["start"]

    def times(self, anchor: Anchor, clock: Clock) -> Floats:
        """Sorted. What is on as a session starts or ends was not seen to start or end then."""
        sessions = clock.session_at(self.starts)
        times = self.starts if anchor == "start" else self.ends
        own = times - clock.origins[sessions]
        is_seen = (own > _EDGE_SECONDS) & (own < clock.durations[sessions] - _EDGE_SECONDS)
        return np.sort(times[is_seen])

    def spans(self, window: Window, clock: Clock) -> Floats:
        if window.anchor is None:
            return merged(self.starts, self.ends)
        times = self.times(window.anchor, clock)
        return merged(times + window.lag_from, times + window.lag_to)
