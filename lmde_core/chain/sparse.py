"""Emissions from sparse features. Frames repeat, so each distinct row is scored once."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from lmde_core.arrays import Floats, Integers
from lmde_core.chain.compiled import kernel
from lmde_core.chain.lanes import LANES, lane_array
from lmde_core.chain.packing import Packing
from lmde_core.chain.recursions import exponentiate

_HASH_MULTIPLIER = 0x5851F42D4C957F2D


class SparseDesign:
    """A table of distinct rows, and each frame's row in lane order; see `Design`."""

    def __init__(self, sequences: Sequence[csr_array], packing: Packing) -> None:
        self.features = sequences[0].shape[1]
        # Row 0 is the empty row, which padding uses too.
        sizes = np.concatenate([[0, 0], *(np.diff(frames.indptr) for frames in sequences)])
        bounds = np.cumsum(sizes, dtype=np.int64)
        columns = np.concatenate([frames.indices[: frames.nnz] for frames in sequences])
        values = np.concatenate([frames.data[: frames.nnz] for frames in sequences], dtype=float)
        rows, first_frames = _number_rows(bounds, columns.astype(np.int64), values.view(np.int64))
        table = csr_array((values, columns, bounds), shape=(len(rows), self.features))[first_frames]
        self._matrix = table
        self._table = (table.indptr.astype(np.uint64), table.indices.astype(np.uint32), table.data)
        lengths = [frames.shape[0] for frames in sequences]
        self._rows = packing.pack(np.split(rows[1:], np.cumsum(lengths)[:-1]), np.uint32)
        self._blocks = -(-len(first_frames) // LANES)
        self._repeats = np.bincount(rows, minlength=self._blocks * LANES).astype(float)
        self._shifts = lane_array(self._blocks)

    def begin(self, weights: Floats) -> None:
        self._states = (0,) * weights.shape[1]
        self._emissions = lane_array(self._blocks, weights.shape[1])
        self._row_sums = np.zeros((self._blocks * LANES, weights.shape[1]))
        _score_rows(self._states, *self._table, weights, self._emissions)
        exponentiate(self._states, self._emissions, self._shifts)
        self.shift = float(np.einsum("r,r", self._shifts.ravel(), self._repeats))

    def emit(self, batch: slice, emissions: Floats) -> None:
        _spread(self._states, self._rows[batch], self._emissions, emissions)

    def collect(self, batch: slice, marginals: Floats) -> None:
        _sum_by_row(self._states, self._rows[batch], marginals, self._row_sums)

    def sums(self) -> Floats:
        result = np.zeros((self.features, len(self._states)))
        _sum_by_feature(self._states, *self._table, self._row_sums, result)
        return result

    def row_sums(self) -> tuple[csr_array, Floats]:
        """The distinct rows, and the last pass's marginals summed over each one's frames."""
        return self._matrix, self._row_sums[: self._matrix.shape[0]]

    def squares(self) -> Floats:
        bounds, columns, values = self._table
        repeats = np.repeat(self._repeats[: len(bounds) - 1], np.diff(bounds).astype(np.int64))
        return np.bincount(columns, values**2 * repeats, self.features).astype(float)


@kernel
def _number_rows(bounds: Integers, columns: Integers, bits: Integers) -> tuple[Integers, Integers]:
    """Give equal rows one number. Returns each frame's number and each number's first frame."""
    frames = len(bounds) - 1
    numbers, firsts = np.empty(frames, np.int64), np.empty(frames, np.int64)

    def equal(one: int, other: int) -> bool:
        size = bounds[one + 1] - bounds[one]
        if size != bounds[other + 1] - bounds[other]:
            return False
        for entry in range(size):
            a, b = bounds[one] + entry, bounds[other] + entry
            if columns[a] != columns[b] or bits[a] != bits[b]:
                return False
        return True

    runs = 0
    for frame in range(frames):
        repeated = frame > 0 and equal(frame, frame - 1)
        numbers[frame] = -1 if repeated else 0
        runs += not repeated
    capacity = 2
    while capacity < 2 * runs:
        capacity *= 2
    buckets = np.full(capacity, -1, np.int64)
    distinct = 0
    for frame in range(frames):
        if numbers[frame] < 0:
            numbers[frame] = numbers[frame - 1]
            continue
        code = 0
        for entry in range(bounds[frame], bounds[frame + 1]):
            code = (code + columns[entry] + (bits[entry] ^ (bits[entry] >> 32))) * _HASH_MULTIPLIER
            code ^= code >> 29
        bucket = code & (capacity - 1)
        while buckets[bucket] >= 0 and not equal(frame, firsts[buckets[bucket]]):
            bucket = (bucket + 1) & (capacity - 1)
        if buckets[bucket] < 0:
            buckets[bucket], firsts[distinct] = distinct, frame
            distinct += 1
        numbers[frame] = buckets[bucket]
    return numbers, firsts[:distinct]


@kernel
def _score_rows(
    states: tuple[int, ...],
    bounds: Integers,
    columns: Integers,
    values: Floats,
    weights: Floats,
    scores: Floats,
) -> None:
    for row in range(len(bounds) - 1):
        for entry in range(bounds[row], bounds[row + 1]):
            column, value = columns[entry], values[entry]
            for state in range(len(states)):
                scores[row // LANES, state, row % LANES] += value * weights[column, state]


@kernel
def _spread(states: tuple[int, ...], rows: Integers, table: Floats, emissions: Floats) -> None:
    size = len(states)
    source, target = table.ravel(), emissions.ravel()
    for step in range(len(rows)):
        for lane in range(LANES):
            row = rows[step, lane]
            first = row // LANES * size * LANES + row % LANES
            for state in range(size):
                value = source[np.uint64(first + state * LANES)]
                target[np.uint64((step * size + state) * LANES + lane)] = value


@kernel
def _sum_by_row(states: tuple[int, ...], rows: Integers, marginals: Floats, sums: Floats) -> None:
    size = len(states)
    source, target = marginals.ravel(), sums.ravel()
    for step in range(len(rows)):
        for lane in range(LANES):
            first = rows[step, lane] * size
            for state in range(size):
                value = source[np.uint64((step * size + state) * LANES + lane)]
                target[np.uint64(first + state)] += value


@kernel
def _sum_by_feature(
    states: tuple[int, ...],
    bounds: Integers,
    columns: Integers,
    values: Floats,
    row_sums: Floats,
    result: Floats,
) -> None:
    for row in range(len(bounds) - 1):
        for entry in range(bounds[row], bounds[row + 1]):
            column, value = columns[entry], values[entry]
            for state in range(len(states)):
                result[column, state] += value * row_sums[row, state]
