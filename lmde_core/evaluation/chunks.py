"""Balanced training samples: as many short stretches without a backchannel as with one."""

from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from lmde_core.arrays import Integers
from lmde_core.record import Record

_Frames = Annotated[int, Field(ge=1, le=3000)]
FrameRange = Annotated[tuple[_Frames, _Frames], AfterValidator(lambda pair: tuple(sorted(pair)))]


class Chunks(Record):
    most: int  # of each sort
    sizes: FrameRange  # of those without a backchannel
    borders: FrameRange  # around a backchannel's label
    seed: int

    def draw(self, labels: Integers, lengths: Integers) -> tuple[Integers, Integers]:
        """First frames and sizes, within sequences of the given `lengths` that lie end to end."""
        random = np.random.default_rng(self.seed)
        ends = np.cumsum(lengths)
        changes = np.union1d(np.flatnonzero(np.diff(labels > 0)) + 1, [0, *ends])
        firsts, stops = changes[:-1], changes[1:]
        on = labels[firsts] > 0

        chosen = random.permutation(np.flatnonzero(on))[: self.most]
        sequence = np.searchsorted(ends, firsts[chosen], "right")
        before, after = random.integers(*self.borders, (2, len(chosen)), endpoint=True)
        starts = np.maximum(firsts[chosen] - before, (ends - lengths)[sequence])
        sizes = np.minimum(stops[chosen] + after, ends[sequence]) - starts

        room = np.where(on, 0, stops - firsts)
        if room.any():
            # Each place in which the shortest chunk fits is equally likely.
            places = np.maximum(room - min(self.sizes[0], room.max()) + 1, 0)
            gaps = random.choice(len(room), max(len(chosen), 1), p=places / places.sum())
            quiet = np.minimum(random.integers(*self.sizes, len(gaps), endpoint=True), room[gaps])
            offsets = random.integers(0, room[gaps] - quiet, endpoint=True)
            starts = np.append(starts, firsts[gaps] + offsets)
            sizes = np.append(sizes, quiet)
        return starts, sizes
