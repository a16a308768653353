"""A session in short bins of time, for a Poisson regression in any other program."""

from typing import NamedTuple

import numpy as np

from lmde_core.analysis.clock import SLACK, Observed
from lmde_core.analysis.descriptives import seconds_since, seconds_until, speech_state
from lmde_core.analysis.estimates import LAG_BINS
from lmde_core.arrays import Flags, Floats, Integers

BIN_SECONDS = 0.1


class Frames(NamedTuple):
    """The bins with counted time. All but counts are as at a bin's middle. NaN is unknown."""

    starts: Floats
    seconds: Floats  # that count
    onsets: Integers
    speech: Floats  # 1 in speech, and 0 in a pause
    since_change: Floats  # since that began
    since_backchannel: Floats  # since the last onset in an earlier bin

    @property
    def middles(self) -> Floats:
        return self.starts + BIN_SECONDS / 2


def frames_of(session: Observed) -> Frames:
    edges = np.arange(np.ceil(session.duration / BIN_SECONDS) + 1) * BIN_SECONDS
    seconds = np.diff(seconds_until(session.scored, edges))
    onsets = np.sort(session.onsets)
    earlier = np.searchsorted(onsets + SLACK, edges)
    earlier[-1] = len(onsets)
    counts = np.diff(earlier)
    kept = (seconds > SLACK) | (counts > 0)
    starts = edges[:-1][kept]
    middles = starts + BIN_SECONDS / 2
    speech = since_change = np.full(len(starts), np.nan)
    if session.speech is not None:
        state = speech_state(session.speech, middles)
        speech, since_change = state.is_speech.astype(float), state.since
    last_onsets = np.append(np.nan, onsets)[earlier[:-1][kept]]
    return Frames(starts, seconds[kept], counts[kept], speech, since_change, middles - last_onsets)


def in_lag_bins(anchors: Floats, times: Floats) -> list[Flags]:
    """For each lag bin, which times lie at that lag from any of some sorted anchors."""
    return [seconds_since(anchors, times - low) < high - low - SLACK for low, high in LAG_BINS]
