"""What ties a frame-wise model's frames together: memory before it, and smoothing after it."""

from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy.ndimage import gaussian_filter1d

from lmde_core.arrays import Floats
from lmde_core.frame_rate import BACKDATED_FRAMES, FRAME_RATE
from lmde_core.record import Record

# Of the smoothing. More would make live peaks too late, unless they are backdated.
_LIVE_SHARE, _BACKDATED_SHARE = 0.22, 0.45
Filter = Callable[[Floats], Floats]


class Timing(Record):
    """The default changes nothing, as a chain needs."""

    memory: tuple[Annotated[float, Field(gt=0, le=60)], ...] = Field((), max_length=20)
    smoothing: float = Field(0.0, ge=0, le=5)
    live: bool = False
    # Live, between a moment and its decision. Files that do not say are from release 0.1.0.
    delay_frames: Literal[0, 6] = BACKDATED_FRAMES

    @property
    def copies(self) -> int:
        """How many inputs `remembered` makes of one."""
        sides = 1 if self.live else 2  # the past, and offline the future
        return 1 + len(self.memory) * sides

    def past(self, columns: int) -> Filter:
        """Adds each column's running means."""
        decays = [_running_mean(seconds, columns) for seconds in self.memory]
        return lambda values: np.hstack([values, *(decay(values) for decay in decays)])

    def remembered(self, inputs: Floats) -> Floats:
        """One session's columns, then their means over the past, and offline over the future."""
        columns = inputs.shape[1]
        past = self.past(columns)(inputs)
        if self.live or not self.memory:
            return past
        future = self.past(columns)(inputs[::-1])[::-1, columns:]
        return np.hstack([past, future])

    def live_smoother(self, columns: int) -> Filter:
        share = _BACKDATED_SHARE if self.delay_frames else _LIVE_SHARE
        first = _running_mean(self.smoothing * share, columns)
        second = _running_mean(self.smoothing * share, columns)
        return lambda values: second(first(values)).astype(np.float32)

    def smoothed(self, curves: Floats) -> Floats:
        """One session's (frames, columns) probabilities."""
        if self.live:
            return self.live_smoother(curves.shape[1])(curves)
        if not self.smoothing:
            return curves
        return np.asarray(gaussian_filter1d(curves, self.smoothing * FRAME_RATE, 0, mode="nearest"))


def _running_mean(seconds: float, columns: int) -> Filter:
    from lmde_core.optimise.decay import Decay  # the web process never loads numba

    return Decay(seconds, columns)
