"""Emissions from sparse features. Frames repeat, so each distinct row is scored once."""

import numpy as np
from scipy.sparse import csr_array

from lmde_core.arrays import Flags, Floats, Integers
from lmde_core.chain.compiled import kernel
from lmde_core.chain.lanes import LANES, lane_array, registers
from lmde_core.chain.packing import Packing
from lmde_core.chain.recursions import exponentiate
from lmde_core.sequences import Sequences

_FEW_FEATURES, _CROWDED_ROW = 300, 6
_HASH_MULTIPLIER = 0x5851F42D4C957F2D


class SparseDesign:
    """A table of distinct rows, and each frame's row in lane order; see `Design`."""

    def __init__(self, sequences: Sequences, packing: Packing) -> None:
        given, rows = csr_array(sequences.table, dtype=float), sequences.rows
        self.features = sequences.table.shape[1]
        # Row 0 is the empty row, which padding uses too.
        bounds = np.concatenate([[0], given.indptr], dtype=np.int64)
        used = np.ones(len(bounds) - 1, bool)
        if rows is not None:
            used[1:] = False
            used[1:][rows] = True
        columns = given.indices.astype(np.int32, copy=False)
        numbers, firsts = _number_rows(bounds, columns, given.data.view(np.int64), used)
        table = csr_array((given.data, given.indices, bounds), shape=(len(used), self.features))[
            firsts
        ]
        self._matrix = table
        self._table = (table.indptr.astype(np.uint64), table.indices.astype(np.uint32), table.data)
        numbers = numbers[1:] if rows is None else numbers[1:][rows]
        self._rows = packing.pack(numbers, np.uint32)
        self._blocks = -(-len(firsts) // LANES)
        self._repeats = np.bincount(numbers, minlength=self._blocks * LANES).astype(float)
        self._windows: tuple[csr_array, csr_array] | None = None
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

    def curvature(self, stretch: float, variance: float | None) -> tuple[csr_array, Floats, int]:
        """Rows and weights whose product rowsᵀ · diag(weights) · rows resembles the Hessian.

        Labels last about `stretch` frames, so features that differ only from one frame to the next
        are much alike to the chain. Where many overlap, as encodings of one cue do, the rows are
        therefore sums over short windows. Those are also far fewer.
        """
        distinct, sums = self._matrix.shape[0], self._row_sums[: self._matrix.shape[0]]
        frames = self._repeats[:distinct]
        variances = np.full(distinct, variance or 0.0)
        if variance is None:
            shares = sums / np.maximum(sums.sum(axis=1, keepdims=True), 1e-100)
            variances = (shares * (1 - shares)).sum(axis=1)
        if self.features > _FEW_FEATURES or self._matrix.nnz < _CROWDED_ROW * distinct:
            return self._matrix, variances * frames * stretch, 1
        size = int(np.clip(stretch * 0.75, 1, 32))
        if self._windows is None:
            rows = np.zeros((-(-len(self._rows) // size) * size, LANES), np.int32)
            rows[: len(self._rows)] = self._rows
            cells = (np.ones(rows.size), rows.T.ravel(), np.arange(0, rows.size + 1, size))
            counts = csr_array(cells, shape=(rows.size // size, distinct))
            self._windows = (counts, counts @ self._matrix)
        return self._windows[1], self._windows[0] @ variances * stretch / size**2, size

    def squares(self) -> Floats:
        bounds, columns, values = self._table
        repeats = np.repeat(self._repeats[: len(bounds) - 1], np.diff(bounds).astype(np.int64))
        return np.bincount(columns, values**2 * repeats, self.features).astype(float)


@kernel
def _number_rows(
    bounds: Integers, columns: Integers, bits: Integers, used: Flags
) -> tuple[Integers, Integers]:
    """Give equal used rows one number. Returns each row's number and each number's first row."""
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
        repeated = frame > 0 and (not used[frame] or (used[frame - 1] and equal(frame, frame - 1)))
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
    size, flat, sums = len(states), weights.ravel(), registers(states, (0,))
    for row in range(len(bounds) - 1):
        for state in range(size):
            sums[state] = 0.0
        for entry in range(bounds[row], bounds[row + 1]):
            first, value = columns[entry] * size, values[entry]
            for state in range(size):
                sums[state] += value * flat[np.uint64(first + state)]
        for state in range(size):
            scores[row // LANES, state, row % LANES] = sums[state]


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
    size, flat, sums = len(states), result.ravel(), registers(states, (0,))
    for row in range(len(bounds) - 1):
        for state in range(size):
            sums[state] = row_sums[row, state]
        for entry in range(bounds[row], bounds[row + 1]):
            first, value = columns[entry] * size, values[entry]
            for state in range(size):
                flat[np.uint64(first + state)] += value * sums[state]
