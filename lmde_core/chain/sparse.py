"""Emissions from sparse features. Frames repeat, so each distinct row is scored once."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from lmde_core.arrays import Floats, Integers
from lmde_core.chain.lanes import LANES, lane_array, load, registers, splat, store, where_equal
from lmde_core.chain.packing import Packing
from lmde_core.chain.recursions import exponentiate
from lmde_core.chain.runs import Runs
from lmde_core.optimise.compiled import helper, kernel
from lmde_core.sequences import Sequences

_FEW_FEATURES, _CROWDED_ROW = 300, 6


class SparseDesign:
    """A table of distinct rows, and the runs of frames that have them; see `Design`."""

    def __init__(self, sequences: Sequences, packing: Packing) -> None:
        self._runs = runs = Runs.of(sequences, packing)
        self._matrix = table = runs.table
        self.features = table.shape[1]
        self._table = (table.indptr.astype(np.uint64), table.indices.astype(np.uint32), table.data)
        self._blocks = table.shape[0] // LANES + 1
        self._repeats = np.bincount(runs.rows, runs.sizes, self._blocks * LANES)
        self._windows: tuple[csr_array, csr_array] | None = None
        self._shifts = lane_array(self._blocks)
        starting = np.zeros((packing.steps, LANES), np.int8)
        starting.ravel()[runs.places] = 1
        self._batches: dict[int, tuple[Integers, Integers, Integers]] = {}
        for batch, bounds in zip(packing.batches, pairwise(runs.first_of_batch), strict=True):
            own = slice(*bounds)
            places = runs.places[own] - batch.start * LANES
            self._batches[batch.start] = (starting[batch], places, runs.rows[own])

    def begin(self, weights: Floats) -> None:
        self._states = (0,) * weights.shape[1]
        self._emissions = lane_array(self._blocks, weights.shape[1])
        self._row_sums = np.zeros((self._blocks * LANES, weights.shape[1]))
        _score_rows(self._states, *self._table, weights, self._emissions)
        exponentiate(self._states, self._emissions, self._shifts)
        self.shift = float(np.einsum("r,r", self._shifts.ravel(), self._repeats))

    def emit(self, batch: slice, emissions: Floats) -> None:
        _spread(self._states, *self._batches[batch.start], self._emissions, emissions)

    def collect(self, batch: slice, marginals: Floats) -> None:
        _sum_by_row(self._states, *self._batches[batch.start], marginals, self._row_sums)

    def sums(self) -> Floats:
        result = np.zeros((self.features, len(self._states)))
        _sum_by_feature(self._states, *self._table, self._row_sums, result)
        return result

    def curvature(
        self, stretch: float, window: int, variance: float | None
    ) -> tuple[csr_array, Floats, int]:
        """Rows and weights whose product rowsᵀ · diag(weights) · rows resembles the Hessian.

        Labels last about `stretch` frames, so features that differ only from one frame to the next
        are much alike to the chain. Where many overlap, as encodings of one cue do, the rows are
        therefore sums over short windows. Those are also far fewer.
        """
        distinct = self._matrix.shape[0]
        sums = self._row_sums[:distinct]
        frames = self._repeats[:distinct]
        variances = np.full(distinct, variance or 0.0)
        if variance is None:
            shares = sums / np.maximum(sums.sum(axis=1, keepdims=True), 1e-100)
            variances = (shares * (1 - shares)).sum(axis=1)
        if self.features > _FEW_FEATURES or self._matrix.nnz < _CROWDED_ROW * distinct:
            return self._matrix, variances * frames * stretch, 1
        if self._windows is None:
            rows = np.repeat(self._runs.rows, self._runs.sizes)
            bounds = np.append(np.arange(0, len(rows), window), len(rows))
            counts = csr_array((np.ones(len(rows)), rows, bounds), (len(bounds) - 1, distinct))
            self._windows = (counts, counts @ self._matrix)
        counts, window_sums = self._windows
        return window_sums, counts @ variances * stretch / window**2, window

    def squares(self) -> Floats:
        bounds, columns, values = self._table
        repeats = np.repeat(self._repeats[: len(bounds) - 1], np.diff(bounds).astype(np.int64))
        return np.bincount(columns, values**2 * repeats, self.features).astype(float)


@kernel
def _score_rows(
    states: tuple[int, ...],
    bounds: Integers,
    columns: Integers,
    values: Floats,
    weights: Floats,
    scores: Floats,
) -> None:
    """score[r, j] = sum_f table[r, f] * weight[f, j], with the rows in lane order."""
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
def _spread(
    states: tuple[int, ...],
    starting: Integers,
    places: Integers,
    rows: Integers,
    table: Floats,
    emissions: Floats,
) -> None:
    """Only each run's first frame is looked up. Whole lanes then copy it forwards."""
    size, held = len(states), registers(states, (0,))
    source, target = table.ravel(), emissions.ravel()
    for run in range(len(rows)):
        for state in range(size):
            target[_index(places[run], state, size)] = source[_index(rows[run], state, size)]
    for state in range(size):
        store(held, state, splat(0.0))
    for step in range(len(starting)):
        starts = load(starting, step)
        for state in range(size):
            slot = step * size + state
            value = where_equal(starts, splat(0.0), load(held, state), load(emissions, slot))
            store(held, state, value)
            store(emissions, slot, value)


@kernel
def _sum_by_row(
    states: tuple[int, ...],
    starting: Integers,
    places: Integers,
    rows: Integers,
    marginals: Floats,
    sums: Floats,
) -> None:
    """The reverse: whole lanes add each run up into its first frame, overwriting `marginals`."""
    size, held = len(states), registers(states, (0,))
    for state in range(size):
        store(held, state, splat(0.0))
    for step in range(len(starting) - 1, -1, -1):
        goes_on = splat(1.0) - load(starting, step)
        for state in range(size):
            slot = step * size + state
            store(marginals, slot, load(marginals, slot) + load(held, state))
            store(held, state, load(marginals, slot) * goes_on)
    source, target = marginals.ravel(), sums.ravel()
    for run in range(len(rows)):
        for state in range(size):
            target[np.uint64(rows[run] * size + state)] += source[_index(places[run], state, size)]


@helper
def _index(place: int, state: int, states: int) -> np.uint64:
    """Into a flattened (steps, states, LANES) array."""
    return np.uint64(((place // LANES) * states + state) * LANES + place % LANES)


@kernel
def _sum_by_feature(
    states: tuple[int, ...],
    bounds: Integers,
    columns: Integers,
    values: Floats,
    row_sums: Floats,
    result: Floats,
) -> None:
    """result[f, j] += sum_r table[r, f] * row_sum[r, j]"""
    size, flat, sums = len(states), result.ravel(), registers(states, (0,))
    for row in range(len(bounds) - 1):
        for state in range(size):
            sums[state] = row_sums[row, state]
        for entry in range(bounds[row], bounds[row + 1]):
            first, value = columns[entry] * size, values[entry]
            for state in range(size):
                flat[np.uint64(first + state)] += value * sums[state]
