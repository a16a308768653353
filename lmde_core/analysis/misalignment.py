"""Finds sessions whose backchannels fit the speaker's cues far better at another time.

The other sessions say how likely a backchannel is at each time since each kind of mark, such as
the end of speech. That gives each frame of a session a score. The scores at its backchannels are
summed for every circular shift, which shows both the best shift and what chance gives.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft

from lmde_core.analysis.descriptives import seconds_since
from lmde_core.arrays import Floats, Integers
from lmde_core.features.spans import inside
from lmde_core.record import Record

LONGEST_SHIFT = 30.0
SHORTEST_SHIFT = 1.0  # less may be a slow listener, or another coder's habit
_STEP = 0.1
_SAME_TIME = 0.3
_SINCE = (0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1.0, 1.25, 1.5, 2.0, 3.0)
_CLASSES = len(_SINCE) + 1
_PRIOR_ONSETS = 10.0  # pull the ratio of a rare class towards 1
_LEAST_ONSETS, _LEAST_OTHER_ONSETS = 8, 100
_LEAST_FIT = 4.25  # standard deviations above chance
_LEAST_EVIDENCE = 10.0  # the log of a likelihood ratio
_LEAST_LEAD = 2.0  # the same, against the next best shift


@dataclass(frozen=True)
class Marked:
    """A session. `marks` has sorted times of each kind, from files that hold no backchannels."""

    duration: float
    scored: Floats
    onsets: Floats
    marks: Mapping[str, Floats]


class Shift(Record):
    """The backchannels are `seconds` late. Fits are in standard deviations above chance."""

    seconds: float
    fit: float
    unshifted_fit: float


class _Frames:
    def __init__(self, session: Marked) -> None:
        times = (np.arange(np.ceil(session.duration / _STEP)) + 0.5) * _STEP
        places = np.minimum((session.onsets / _STEP).astype(int), len(times) - 1)
        self.onsets = np.bincount(places, minlength=len(times))
        self.is_scored = inside(session.scored, times)
        # NaN, before the first mark, is sorted into the last class.
        self.classes: dict[str, Integers] = {
            kind: np.searchsorted(_SINCE, seconds_since(marks, times))
            for kind, marks in session.marks.items()
        }

    def counts(self) -> Iterator[tuple[str, Floats]]:
        """For each kind of mark: the onsets in each class, and those due at an even rate."""
        even = self.is_scored * self.onsets.sum() / max(self.is_scored.sum(), 1)
        for kind, classes in self.classes.items():
            yield kind, np.array([np.bincount(classes, n, _CLASSES) for n in (self.onsets, even)])


def misalignments(sessions: Sequence[Marked]) -> dict[int, Shift | None]:
    """By the index of each session that could be checked. None is for one that looks right."""
    totals: dict[str, Floats] = defaultdict(lambda: np.zeros((2, _CLASSES)))
    for session in sessions:
        for kind, counts in _Frames(session).counts():
            totals[kind] += counts
    verdicts = {}
    for index, session in enumerate(sessions):
        if len(session.onsets) < _LEAST_ONSETS:
            continue
        frames = _Frames(session)
        others = {kind: totals[kind] - counts for kind, counts in frames.counts()}
        others = {kind: own for kind, own in others.items() if own[0].sum() >= _LEAST_OTHER_ONSETS}
        if others:
            verdicts[index] = _better_shift(frames, others)
    return verdicts


def _better_shift(frames: _Frames, others: Mapping[str, Floats]) -> Shift | None:
    scores, usual_gain = np.zeros(len(frames.onsets)), 0.0
    for kind, (found, due) in others.items():
        log_ratios = np.log((found + _PRIOR_ONSETS) / (due + _PRIOR_ONSETS))
        scores += log_ratios[frames.classes[kind]]
        usual_gain += (found - due) @ log_ratios / found.sum()
    spectrum = fft.rfft(frames.onsets) * np.conj(fft.rfft(scores - scores.mean()))
    sums = fft.irfft(spectrum, len(scores))
    chance = sums.std()
    if chance < 1e-9:
        return None
    fits, shifts = sums / chance, fft.fftfreq(len(scores)) * len(scores) * _STEP
    candidates = np.where(np.abs(shifts) <= LONGEST_SHIFT, fits, -np.inf)
    best = np.argmax(candidates)
    next_best = np.where(np.abs(shifts - shifts[best]) > SHORTEST_SHIFT, candidates, 0.0).max()
    unshifted = fits[np.abs(shifts) < _SAME_TIME + _STEP / 2].max()
    # A fit is about normal: around 0 at a wrong shift, and around `usual` at the right one.
    usual = min(usual_gain * frames.onsets.sum() / chance, fits[best])
    evidence, lead = usual * (fits[best] - unshifted), usual * (fits[best] - next_best)
    seconds = round(float(shifts[best]), 1)
    if abs(seconds) < SHORTEST_SHIFT or fits[best] < _LEAST_FIT:
        return None
    if evidence < _LEAST_EVIDENCE or lead < _LEAST_LEAD:
        return None
    return Shift(seconds=seconds, fit=fits[best], unshifted_fit=fits[0])
