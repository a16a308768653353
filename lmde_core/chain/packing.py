"""Where each frame of each sequence sits among the lanes."""

import heapq
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from lmde_core.chain.lanes import LANES
from lmde_core.sequences import ranges

# Long enough to hide the cost of a call, short enough for a batch to stay in the cache.
_LEAST_BATCH_STEPS = 1024


class Packing:
    """Sequences laid end to end in LANES parallel lanes, cut into batches of whole sequences.

    Unused places are padding: one-frame sequences without features.

    Attributes:
        batches: the steps of each batch.
        places: for each sequence, its (steps, lane) index into a (steps, LANES) array.
        linked: (steps, LANES), 1 where a frame continues the sequence of the step before.
    """

    def __init__(self, lengths: Sequence[int]) -> None:
        self.batches: list[slice] = []
        self.steps = 0
        places: dict[int, tuple[slice, int]] = {}
        waiting = sorted(range(len(lengths)), key=lambda sequence: lengths[sequence])
        while waiting:
            room = max(lengths[waiting[-1]], _LEAST_BATCH_STEPS)
            lanes = [(0, lane) for lane in range(LANES)]
            while waiting and lanes[0][0] + lengths[waiting[-1]] <= room:
                sequence, (used, lane) = waiting.pop(), lanes[0]
                start = self.steps + used
                places[sequence] = (slice(start, start + lengths[sequence]), lane)
                heapq.heapreplace(lanes, (used + lengths[sequence], lane))
            self.batches.append(slice(self.steps, self.steps + max(lanes)[0]))
            self.steps = self.batches[-1].stop
        self.places = [places[sequence] for sequence in range(len(lengths))]
        self.longest_batch = max(batch.stop - batch.start for batch in self.batches)
        self.padding = self.steps * LANES - sum(lengths)
        firsts = np.array([steps.start * LANES + lane for steps, lane in self.places])
        # Each frame's index in a flattened (steps, LANES) array.
        self._slots = LANES * ranges(firsts // LANES, np.array(lengths)) + np.repeat(
            firsts % LANES, lengths
        )
        self.linked = self.pack(np.int8(1), np.int8)
        self.linked.ravel()[firsts] = 0

    def pack(self, values: ArrayLike, dtype: DTypeLike) -> NDArray[Any]:
        """One value a frame as a (steps, LANES) array, with zeros as padding."""
        packed = np.zeros(self.steps * LANES, dtype)
        packed[self._slots] = values
        return packed.reshape(self.steps, LANES)
