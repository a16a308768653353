"""Emissions from dense, real-valued features, such as the experts' outputs."""

import numpy as np
from scipy.sparse import csr_array

from lmde_core.arrays import Floats
from lmde_core.chain.lanes import LANES, lane_array, load, registers, splat, store
from lmde_core.chain.packing import Packing
from lmde_core.chain.recursions import exponentiate
from lmde_core.optimise.compiled import kernel
from lmde_core.sequences import Sequences

_SAMPLED_WINDOWS = 2000
_BLOCK_STEPS = 64  # a block's marginals stay in the first-level cache while the features pass by


class DenseDesign:
    """Features stored in lane order; see `Design`."""

    def __init__(self, sequences: Sequences, packing: Packing) -> None:
        self.features = sequences.table.shape[1]
        self._values = lane_array(packing.steps, self.features)
        rows = np.arange(len(sequences.table)) if sequences.rows is None else sequences.rows
        for part, (steps, lane) in zip(sequences.split(rows), packing.places, strict=True):
            self._values[steps, :, lane] = sequences.table.take(part, axis=0)
        self._frames = sum(sequences.lengths)
        self._windows: csr_array | None = None
        self._shifts = lane_array(packing.longest_batch)

    def begin(self, weights: Floats) -> None:
        self._weights = weights
        self._states = (0,) * weights.shape[1]
        self._sums = lane_array(*weights.shape)
        self.shift = 0.0

    def emit(self, batch: slice, emissions: Floats) -> None:
        _score(self._states, self._values[batch], self._weights, emissions)
        exponentiate(self._states, emissions, self._shifts)
        self.shift += float(self._shifts[: len(emissions)].sum())

    def collect(self, batch: slice, marginals: Floats) -> None:
        _collect(self._states, self._values[batch], marginals, self._sums)

    def sums(self) -> Floats:
        return np.asarray(self._sums.sum(axis=2))

    def curvature(
        self, stretch: float, window: int, variance: float | None
    ) -> tuple[csr_array, Floats, int]:
        """A sample of sums over short windows; see `SparseDesign.curvature`."""
        size = min(window, len(self._values))
        if self._windows is None:
            whole = len(self._values) // size * size
            windows = self._values[:whole].reshape(-1, size, self.features, LANES)
            wanted = max(_SAMPLED_WINDOWS, 20 * self.features)
            stride = max(len(windows) * LANES // wanted, 1)
            sample = windows[::stride].sum(axis=1)
            self._windows = csr_array(sample.transpose(0, 2, 1).reshape(-1, self.features))
        count = self._windows.shape[0]
        each = (variance or 0.0) * stretch * self._frames / (count * size**2)
        return self._windows, np.full(count, each), size

    def squares(self) -> Floats:
        return np.asarray(np.einsum("tfl,tfl->f", self._values, self._values))


@kernel
def _score(states: tuple[int, ...], values: Floats, weights: Floats, scores: Floats) -> None:
    """score[t, j] = sum_f value[t, f] * weight[f, j]"""
    size, features = len(states), len(weights)
    sums = registers(states, (0,))
    for step in range(len(values)):
        for state in range(size):
            store(sums, state, splat(0.0))
        for feature in range(features):
            value = load(values, step * features + feature)
            for state in range(size):
                store(sums, state, load(sums, state) + value * splat(weights[feature, state]))
        for state in range(size):
            store(scores, step * size + state, load(sums, state))


@kernel
def _collect(states: tuple[int, ...], values: Floats, marginals: Floats, result: Floats) -> None:
    """result[f, j] += sum_t value[t, f] * marginal[t, j]"""
    size, features = len(states), len(result)
    sums = registers(states, (0,))
    for block in range(0, len(values), _BLOCK_STEPS):
        for feature in range(features):
            for state in range(size):
                store(sums, state, load(result, feature * size + state))
            for step in range(block, min(block + _BLOCK_STEPS, len(values))):
                value = load(values, step * features + feature)
                for state in range(size):
                    share = value * load(marginals, step * size + state)
                    store(sums, state, load(sums, state) + share)
            for state in range(size):
                store(result, feature * size + state, load(sums, state))
