"""Times as frames."""

import math

import numpy as np

from lmde_core.arrays import Floats, Integers
from lmde_core.frame_rate import FRAME_RATE
from lmde_core.sequences import ranges

_SLACK = 1e-6


def first_frame_from(seconds: Floats) -> Integers:
    return np.ceil(seconds * FRAME_RATE - _SLACK).astype(np.int64)


def frame_from(seconds: float) -> int:
    return math.ceil(seconds * FRAME_RATE - _SLACK)


def frame_count(duration: float) -> int:
    return max(frame_from(duration), 1)


def covered(starts: Floats, ends: Floats, length: int) -> tuple[Integers, Integers]:
    """Each span's first frame, and the frame after its last. Even a point covers one frame."""
    first = first_frame_from(starts)
    stop = np.maximum(first_frame_from(ends), first + 1)
    return np.clip(first, 0, length), np.clip(stop, 0, length)


def label_frames(
    starts: Floats, length: int, duration: float, labels: Integers | None = None
) -> Integers:
    """Each start's label (default: 1) for `duration` seconds from it, else 0."""
    frames = np.zeros(length, np.int8)
    first, stop = covered(starts, starts + duration, length)
    frames[ranges(first, stop - first)] = 1 if labels is None else np.repeat(labels, stop - first)
    return frames
