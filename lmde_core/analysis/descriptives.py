"""The numbers for a Methods section: who talks and responds how much, for how long, and when."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from lmde_core.analysis.clock import SLACK, Observed
from lmde_core.arrays import Flags, Floats
from lmde_core.features.spans import inside
from lmde_core.record import Record

Measure = Literal[
    "recorded",
    "counted",
    "talk",
    "talk share",
    "backchannels",
    "session rate",
    "listener rate",
    "overlap share",
    "duration",
    "latency",
    "speech",
    "pause",
]


class Spread(Record):
    """Of `count` values. Times are in seconds, rates per minute, and shares from 0 to 1."""

    count: int
    mean: float
    sd: float | None
    median: float
    minimum: float
    maximum: float

    @classmethod
    def of(cls, values: Floats) -> "Spread":
        return cls(
            count=len(values),
            mean=values.mean(),
            sd=values.std(ddof=1) if len(values) > 1 else None,
            median=np.median(values),
            minimum=values.min(),
            maximum=values.max(),
        )


class SessionTotals(Record):
    """Of one direction. Without anything that shows speech, the last two are unknown."""

    recorded_seconds: float
    counted_seconds: float
    backchannels: int
    talk_seconds: float | None  # the speaker's, within the counted time
    overlapping: int | None  # backchannels that start while the speaker speaks

    @property
    def rate(self) -> float | None:
        return 60 * self.backchannels / self.counted_seconds if self.counted_seconds else None

    @property
    def talk_share(self) -> float | None:
        if self.talk_seconds is None or not self.counted_seconds:
            return None
        return self.talk_seconds / self.counted_seconds

    @property
    def overlap_share(self) -> float | None:
        if self.overlapping is None or not self.backchannels:
            return None
        return self.overlapping / self.backchannels


class Descriptives(Record):
    """A measure without any value has no spread."""

    sessions: tuple[SessionTotals, ...]
    spreads: dict[Measure, Spread]


class SpeechState(NamedTuple):
    """At some times. `since` its last start or end is NaN before the speaker first speaks."""

    is_speech: Flags
    since: Floats


def speech_state(speech: Floats, times: Floats) -> SpeechState:
    passed = np.searchsorted(speech.ravel(), times + SLACK, "right")
    return SpeechState(passed % 2 == 1, seconds_since(speech.ravel(), times))


def seconds_since(marks: Floats, times: Floats) -> Floats:
    """Since the last of some sorted marks, and NaN before the first."""
    last = np.append(np.nan, marks)[np.searchsorted(marks, times + SLACK, "right")]
    return np.asarray(np.maximum(times - last, 0.0))


def seconds_until(spans: Floats, times: Floats) -> Floats:
    """How much of some merged spans has passed at each time."""
    if not len(spans):
        return np.zeros(times.shape)
    running = np.cumsum([0.0, *np.diff(spans)[:, 0]])
    passed = np.column_stack([running[:-1], running[1:]])
    return np.asarray(np.interp(times, spans.ravel(), passed.ravel()))


def describe(
    sessions: Sequence[Observed], ends: Sequence[Floats], listeners: Sequence[str | None]
) -> Descriptives:
    """`ends` has those of each session's backchannels. A listener without a name is None."""
    totals = [_totals(session) for session in sessions]
    by_session: dict[Measure, list[float | None]] = {
        "recorded": [each.recorded_seconds for each in totals],
        "counted": [each.counted_seconds for each in totals],
        "talk": [each.talk_seconds for each in totals],
        "talk share": [each.talk_share for each in totals],
        "backchannels": [each.backchannels for each in totals],
        "session rate": [each.rate for each in totals],
        "overlap share": [each.overlap_share for each in totals],
    }
    values = {measure: np.array(own, float) for measure, own in by_session.items()}
    values["listener rate"] = _listener_rates(totals, listeners)
    durations = np.concatenate(ends) - np.concatenate([each.onsets for each in sessions])
    values["duration"] = durations[durations > 0]  # a point in time says nothing of a length
    timings: dict[Measure, list[Floats]] = defaultdict(list)
    for session in sessions:
        for measure, own in _timing(session).items():
            timings[measure].append(own)
    values |= {measure: np.concatenate(parts) for measure, parts in timings.items()}
    known = {measure: own[~np.isnan(own)] for measure, own in values.items()}
    spreads = {measure: Spread.of(own) for measure, own in known.items() if len(own)}
    return Descriptives(sessions=tuple(totals), spreads=spreads)


def _totals(session: Observed) -> SessionTotals:
    talk, overlapping = None, None
    if session.speech is not None:
        talk = np.diff(seconds_until(session.scored, session.speech)).sum()
        overlapping = int(speech_state(session.speech, session.onsets).is_speech.sum())
    return SessionTotals(
        recorded_seconds=session.duration,
        counted_seconds=np.diff(session.scored).sum(),
        backchannels=len(session.onsets),
        talk_seconds=talk,
        overlapping=overlapping,
    )


def _listener_rates(totals: Sequence[SessionTotals], listeners: Sequence[str | None]) -> Floats:
    sums: dict[str, Floats] = defaultdict(lambda: np.zeros(2))
    for own, listener in zip(totals, listeners, strict=True):
        if listener is not None and own.counted_seconds:
            sums[listener] += (own.backchannels, own.counted_seconds)
    return np.array([60 * onsets / seconds for onsets, seconds in sums.values()])


def _timing(session: Observed) -> dict[Measure, Floats]:
    """Of what starts in the counted time."""
    speech = session.speech
    if speech is None:
        return {}
    state = speech_state(speech, session.onsets)
    pauses = speech.ravel()[1:-1].reshape(-1, 2)
    return {
        "latency": state.since[~state.is_speech],
        "speech": np.diff(speech[inside(session.scored, speech[:, 0])])[:, 0],
        "pause": np.diff(pauses[inside(session.scored, pauses[:, 0])])[:, 0],
    }
