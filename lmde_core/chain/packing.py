"""Where each frame of each sequence sits among the lanes."""

import heapq
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from lmde_core.arrays import Integers
from lmde_core.chain.lanes import LANES
from lmde_core.optimise.compiled import kernel

# Long enough to hide the cost of a call, short enough for a batch to stay in the cache.
_LEAST_BATCH_STEPS = 1024
PADDING = -1


class Packing:
    """Sequences laid end to end in LANES parallel lanes, cut into batches of whole sequences.

    Unused places are padding: one-frame sequences without features. A *place* is an index into a
    flattened (steps, LANES) array.

    Attributes:
        batches: the steps of each batch.
        places: for each sequence, its (steps, lane) index into a (steps, LANES) array.
        pieces: a row for each sequence and each stretch of padding, batch by batch: its first
            place, its first frame among all sequences' (or PADDING), and its length.
        first_pieces: each batch's first piece, and last their number.
        linked: (steps, LANES), 1 where a frame continues the sequence of the step before.
    """

    def __init__(self, lengths: Sequence[int]) -> None:
        self.batches: list[slice] = []
        self.steps = 0
        self.first_pieces = [0]
        places: dict[int, tuple[slice, int]] = {}
        firsts = [0, *accumulate(lengths)]
        pieces = []
        waiting = sorted(range(len(lengths)), key=lambda sequence: lengths[sequence])
        while waiting:
            room = max(lengths[waiting[-1]], _LEAST_BATCH_STEPS)
            lanes = [(0, lane) for lane in range(LANES)]
            while waiting and lanes[0][0] + lengths[waiting[-1]] <= room:
                sequence = waiting.pop()
                used, lane = lanes[0]
                start = self.steps + used
                places[sequence] = (slice(start, start + lengths[sequence]), lane)
                pieces.append((start * LANES + lane, firsts[sequence], lengths[sequence]))
                heapq.heapreplace(lanes, (used + lengths[sequence], lane))
            size = max(lanes)[0]
            pieces += [
                ((self.steps + used) * LANES + lane, PADDING, size - used)
                for used, lane in lanes
                if used < size
            ]
            self.first_pieces.append(len(pieces))
            self.batches.append(slice(self.steps, self.steps + size))
            self.steps += size
        self.places = [places[sequence] for sequence in range(len(lengths))]
        self.pieces = np.array(pieces, np.int64)
        self.longest_batch = max(batch.stop - batch.start for batch in self.batches)
        self.padding = self.steps * LANES - firsts[-1]
        self.linked = self.pack(np.ones(firsts[-1], np.int8))
        self.linked.ravel()[self.pieces[:, 0]] = 0

    def pack(self, values: Integers) -> Integers:
        """A small integer a frame as a (steps, LANES) array, with zeros as padding."""
        packed = np.zeros(self.steps * LANES, np.int8)
        _pack(self.pieces, np.ascontiguousarray(values, np.int8), packed)
        return packed.reshape(self.steps, LANES)


@kernel
def _pack(pieces: Integers, values: Integers, packed: Integers) -> None:
    for place, first, length in pieces:
        for frame in range(length if first != PADDING else 0):
            packed[np.uint64(place + frame * LANES)] = values[np.uint64(first + frame)]
