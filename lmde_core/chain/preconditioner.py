"""Cheap stand-ins for the inverse Hessian, which decide how many iterations a fit takes."""

from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from lmde_core.arrays import Floats, Integers
from lmde_core.chain.compiled import kernel

_COMMON_FEATURES = 128
_MOST_CELLS = 4_000_000


class Preconditioner(Protocol):
    def __call__(self, vectors: Floats) -> Floats:
        """The estimated inverse Hessian times each row of `vectors`."""


class Diagonal:
    def __init__(self, curvature: Floats) -> None:
        self.inverse = 1.0 / np.maximum(curvature, 1e-12)

    def __call__(self, vectors: Floats) -> Floats:
        return vectors * self.inverse


class Arrowhead:
    """Inverts rowsᵀ · diag(row_weights) · rows + precision for the weights of every state.

    Features overlap heavily (a tag is on whenever one of its words is), which a diagonal cannot
    see. Products with the commonest features are kept exactly. Those among the rare ones are moved
    to the diagonal, which loses nothing if they exclude each other, as words do, and keeps the
    matrix positive definite if not. What is left to invert is as small as the common features.
    """

    def __init__(
        self, rows: csr_array, row_weights: Floats, precision: float, transitions: Diagonal
    ) -> None:
        features = rows.shape[1]
        count = min(features, _COMMON_FEATURES, _MOST_CELLS // features)
        mass = rows.power(2).T @ row_weights
        self._common = np.sort(
            np.argsort(-np.bincount(rows.indices, minlength=features), kind="stable")[:count]
        )
        slots = np.full(features, -1)
        slots[self._common] = np.arange(count)
        products, rare = np.zeros((features, count)), np.zeros(features)
        _add_products(rows.indptr, rows.indices, rows.data, row_weights, slots, products, rare)
        self._rare_inverse = np.where(slots < 0, 1.0 / (rare + precision), 0.0)[:, None]
        self._coupling = products * self._rare_inverse
        core = products[self._common] - products.T @ self._coupling
        # The share of the diagonal absorbs rounding in the subtraction.
        core += np.diag(precision + 1e-10 * mass[self._common])
        self._core_inverse = np.linalg.inv(core)
        self._transitions = transitions

    def __call__(self, vectors: Floats) -> Floats:
        split = vectors.shape[1] - len(self._transitions.inverse)
        features = len(self._rare_inverse)
        weights = np.hstack([vector[:split].reshape(features, -1) for vector in vectors])
        common = self._core_inverse @ (weights[self._common] - self._coupling.T @ weights)
        solved = weights * self._rare_inverse - self._coupling @ common
        solved[self._common] = common
        flat = np.stack(np.hsplit(solved, len(vectors))).reshape(len(vectors), -1)
        return np.hstack([flat, self._transitions(vectors[:, split:])])


@kernel
def _add_products(
    bounds: Integers,
    columns: Integers,
    values: Floats,
    row_weights: Floats,
    slots: Integers,
    products: Floats,
    rare: Floats,
) -> None:
    for row in range(len(bounds) - 1):
        first, last = bounds[row], bounds[row + 1]
        rare_total = 0.0
        for entry in range(first, last):
            slot, weighted = slots[columns[entry]], row_weights[row] * values[entry]
            if slot < 0:
                rare_total += abs(weighted)
            else:
                for other in range(first, last):
                    products[columns[other], slot] += weighted * values[other]
        for entry in range(first, last):
            rare[columns[entry]] += rare_total * abs(values[entry])
