"""A running mean that forgets exponentially, and can be fed piece by piece."""

import math

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.frame_rate import FRAME_RATE
from lmde_core.optimise.compiled import kernel


class Decay:
    def __init__(self, seconds: float, columns: int) -> None:
        self._kept = math.exp(-1 / (seconds * FRAME_RATE)) if seconds else 0.0
        self._state = np.zeros(columns)

    def __call__(self, values: Floats) -> Floats:
        """Of the next (frames, columns) values."""
        result = np.array(values, float, order="C")
        _decay(result, self._kept, self._state)
        return result


@kernel
def _decay(values: Floats, kept: float, state: Floats) -> None:
    for frame in range(len(values)):
        for column in range(len(state)):
            mean = kept * state[column] + (1 - kept) * values[frame, column]
            # Processors are very slow with numbers that are nearly zero.
            values[frame, column] = state[column] = mean if abs(mean) > 1e-200 else 0.0
