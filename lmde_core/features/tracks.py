"""Numeric tracks: cues that have a value at each frame instead of a start and an end."""

from dataclasses import dataclass

import numpy as np

from lmde_core.annotations.tiers import Annotation, Series
from lmde_core.arrays import Floats
from lmde_core.features.encodings import SHAPES, Encoding
from lmde_core.features.frames import frame_count, frame_from
from lmde_core.features.spans import labelled
from lmde_core.frame_rate import FRAME_RATE

_HELD_SECONDS = 0.1  # a series' last value counts for this long


@dataclass(frozen=True)
class Track:
    """One value a frame, or NaN where there is none.

    Models see `low` as 0 and `high` as 1, and values beyond them as those. That puts tracks on the
    scale of events, which the penalties, the HMM and the shift test assume.
    """

    cue: str
    values: Floats
    low: float
    high: float

    def scaled(self, length: int) -> Floats:
        if np.shape(self.values) != (length,):
            raise ValueError(
                f"the track {self.cue!r} must have one value for each of {length} frames, "
                f"but its shape is {np.shape(self.values)}"
            )
        if not -np.inf < self.low < self.high < np.inf:
            raise ValueError(f"the track {self.cue!r} needs a finite `low` below its `high`")
        shares: Floats = (np.asarray(self.values, float) - self.low) / (self.high - self.low)
        return shares.clip(0.0, 1.0)

    def gaps(self) -> list[Annotation]:
        """These let a model tell no value from a low one."""
        changes = np.diff(np.isnan(self.values), prepend=False, append=False)
        spans = np.flatnonzero(changes).reshape(-1, 2) / FRAME_RATE
        return labelled(spans.tolist(), f"{self.cue} (no value)")


def at_frames(series: Series | None, duration: float) -> Floats:
    """A measured series as one value a frame."""
    return latest_values(series, np.arange(frame_count(duration)) / FRAME_RATE)


def latest_values(series: Series | None, times: Floats) -> Floats:
    """At each time the last value so far, or NaN if that is stale."""
    if series is None or not len(series.times):
        return np.full(len(times), np.nan)
    last = np.searchsorted(series.times, times + 1e-9, "right") - 1
    fresh = (last >= 0) & (times - series.times[last] <= _HELD_SECONDS)
    return np.where(fresh, series.values[last], np.nan)


def encoded(values: Floats, encoding: Encoding) -> Floats:
    """`binary` gives each frame's value. Another shape gives the mean, weighted by that shape, of
    the values from `delay` to `delay + width` seconds before. Without any value it is 0."""
    known, filled = ~np.isnan(values), np.nan_to_num(values)
    if encoding.shape == "binary":
        return filled
    elapsed = np.arange(max(frame_from(encoding.width), 1))
    curve = SHAPES[encoding.shape].curve
    weights = curve(elapsed / (encoding.width * FRAME_RATE)) if curve else np.ones(len(elapsed))
    sums, totals = np.convolve(filled, weights), np.convolve(known, weights)
    means = np.divide(sums, totals, out=np.zeros(len(sums)), where=totals > 0)
    earlier = np.arange(len(values)) - frame_from(encoding.delay)
    inside = (earlier >= 0) & (earlier < len(means))
    return np.where(inside, means.take(earlier, mode="clip"), 0.0)
