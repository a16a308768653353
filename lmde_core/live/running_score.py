"""A linear score of a feature space, kept up to date as cues start and end."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.features.encodings import Encoding
from lmde_core.features.frames import frame_from
from lmde_core.features.space import Block, values_at
from lmde_core.features.stream import CueChange
from lmde_core.frame_rate import FRAME_RATE


class RunningScore:
    """Equals `block`'s frames times `weights`. Each change writes its effect into the frames
    ahead, so the cost follows the changes and the memory is that of the longest encoding."""

    def __init__(self, block: Block, weights: Floats, first: int = 0) -> None:
        self._encodings = block.design.encodings
        self._weights = weights.reshape(len(block.cues), len(self._encodings))
        self._numbers = {cue: number for number, cue in enumerate(block.cues)}
        self._takes = lru_cache(maxsize=4096)(block.design.has)
        reach = max(encoding.delay + encoding.width for encoding in self._encodings)
        # Values, and changes of the level that lasting cues give.
        self._ahead = np.zeros((2, int(reach * FRAME_RATE) + 4))
        self._frame, self._level = first, 0.0
        self._open = Counter[int]()
        self._lasts_until: dict[int, int] = {}
        self._written: dict[tuple[int, int], tuple[int, Floats]] = {}

    def advance(self, changes: Iterable[CueChange], frames: int) -> Floats:
        """The scores of the next frames, given the changes up to their end."""
        self._ahead = np.hstack([self._ahead, np.zeros((2, frames))])
        for time, ends, expert, cue in changes:
            number = self._numbers.get(cue)
            if number is None or not self._takes(expert, cue) or (ends and not self._open[number]):
                continue
            self._open[number] += -1 if ends else 1
            for place, encoding in enumerate(self._encodings):
                if encoding.shape == "binary":
                    self._last(number, self._weights[number, place], frame_from(time), ends)
                elif ends == (encoding.anchor == "end"):
                    self._write(number, place, encoding, time + encoding.delay)
        values, steps = self._ahead[:, :frames]
        self._ahead = self._ahead[:, frames:].copy()
        levels = np.cumsum([self._level, *steps.tolist()])
        self._frame += frames
        self._level = float(levels[-1])
        return np.asarray(values + levels[1:])

    def _last(self, number: int, weight: float, frame: int, ends: bool) -> None:
        """Overlapping occurrences count once, and even a point covers one frame."""
        until = max(self._lasts_until.get(number, 0), frame)
        if self._open[number] == (0 if ends else 1):
            self._ahead[1, until - self._frame] += -weight if ends else weight
        self._lasts_until[number] = until if ends else max(until, frame + 1)

    def _write(self, number: int, place: int, encoding: Encoding, start: float) -> None:
        first = frame_from(start)
        size = max(frame_from(start + encoding.width) - first, 1)
        values = values_at(encoding, np.arange(size))
        # Where two occurrences of a cue overlap, the stronger one counts.
        earlier_first, earlier = self._written.get((number, place), (first, values[:0]))
        known = np.zeros(max(size, earlier_first + len(earlier) - first))
        overlap = earlier[first - earlier_first :]
        known[: len(overlap)] = overlap
        gain = np.maximum(values - known[:size], 0.0)
        known[:size] += gain
        self._written[number, place] = (first, known)
        at = first - self._frame
        self._ahead[0, at : at + size] += self._weights[number, place] * gain
