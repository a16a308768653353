"""What a cue's effect is adjusted for, as factors whose levels change over time."""

from dataclasses import dataclass

import numpy as np

from lmde_core.analysis.clock import SLACK, Clock
from lmde_core.arrays import Floats, Integers

# In seconds. They are finest where listeners respond most, just after a pause begins.
_INTO_PAUSE = (0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1.0, 1.25, 1.5, 2.0, 3.0, 5.0)
_INTO_SPEECH = (0.25, 0.5, 1.0, 2.0, 4.0)
_SINCE_PAUSE_BEGAN = (0.3, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0)
_UNTIL_CHANGE = (0.1, 0.25, 0.5, 1.0, 2.0)
_SPEECH_LENGTHS = (0.4, 0.8, 1.5, 3.0)
_SINCE_BACKCHANNEL = (0.5, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0, 20.0)


@dataclass(frozen=True)
class Segments:
    """Scored time, cut wherever a factor changes. `levels` has a column for each factor."""

    starts: Floats
    ends: Floats
    levels: Integers


def segments(clock: Clock, with_timing: bool) -> Segments:
    """The factors are the time since the listener's last backchannel and, `with_timing`, four about
    the speaker's speech and pauses."""
    # A backchannel is not its own history.
    earlier = np.append(-np.inf, clock.onsets + 2 * SLACK)
    cuts = [clock.scored.ravel(), _marks_after(earlier[1:], _SINCE_BACKCHANNEL)]
    timing = _Timing(clock) if with_timing else None
    if timing:
        cuts += timing.cuts()
    edges = np.unique(np.concatenate(cuts))
    middles = (edges[:-1] + edges[1:]) / 2
    is_scored = np.searchsorted(clock.scored.ravel(), middles) % 2 == 1
    times = middles[is_scored]
    since = times - earlier[np.searchsorted(earlier, times) - 1]
    factors = [np.searchsorted(_SINCE_BACKCHANNEL, since)]
    if timing:
        factors += timing.levels(times)
    return Segments(edges[:-1][is_scored], edges[1:][is_scored], np.column_stack(factors))


def _marks_after(times: Floats, seconds: tuple[float, ...]) -> Floats:
    """Sorted times, and so many seconds after each, as long as the next has not come."""
    marks = times[:, None] + np.array([0.0, *seconds])
    return np.asarray(marks[marks < np.append(times[1:], np.inf)[: len(times), None]])


class _Timing:
    def __init__(self, clock: Clock) -> None:
        none = np.zeros((0, 2))
        speech = clock.joined(none if s.speech is None else s.speech for s in clock.sessions)
        # As if somebody had spoken long before the first session and long after the last.
        far = clock.origins[-1] + clock.sessions[-1].duration + 1000.0
        self._changes = np.concatenate([[-1001.0, -1000.0], speech.ravel(), [far, far + 1]])
        self._is_known = np.array([each.speech is not None for each in clock.sessions])
        self._clock = clock

    def cuts(self) -> list[Floats]:
        changes = self._changes
        speech_starts, pause_starts = changes[0::2], changes[1::2]
        into_speech = speech_starts[:, None] + np.array(_INTO_SPEECH)
        into_pause = pause_starts[:-1, None] + np.array(_INTO_PAUSE)
        return [
            into_speech[into_speech < pause_starts[:, None]],
            into_pause[into_pause < speech_starts[1:, None]],
            _marks_after(pause_starts, _SINCE_PAUSE_BEGAN),
            -_marks_after(-changes[::-1], _UNTIL_CHANGE),
        ]

    def levels(self, times: Floats) -> list[Integers]:
        """Level 0 of each factor is for where it does not apply."""
        changes = self._changes
        last = np.searchsorted(changes, times) - 1
        is_pause, since, before = last % 2 == 1, times - changes[last], changes[last - 1]
        into_state = np.where(
            is_pause,
            1 + np.searchsorted(_INTO_PAUSE, since),
            2 + len(_INTO_PAUSE) + np.searchsorted(_INTO_SPEECH, since),
        )
        until = 1 + np.searchsorted(_UNTIL_CHANGE, changes[last + 1] - times)
        factors = [
            into_state,
            np.where(is_pause, until, until + len(_UNTIL_CHANGE) + 1),
            np.where(is_pause, 1 + np.searchsorted(_SPEECH_LENGTHS, changes[last] - before), 0),
            np.where(is_pause, 0, 1 + np.searchsorted(_SINCE_PAUSE_BEGAN, times - before)),
        ]
        is_known = self._is_known[self._clock.session_at(times)]
        return [np.where(is_known, factor, 0) for factor in factors]
