"""Cheap stand-ins for the inverse Hessian, which decide how many iterations a fit takes."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from lmde_core.arrays import Floats, Integers
from lmde_core.optimise.compiled import kernel

_COMMON_FEATURES = 128
_FEW_ROWS = 1  # a feature that has company in no more is left to the diagonal
_MOST_CELLS = 4_000_000


# Multiplies a (vectors, states, features) array by an estimate of the weights' inverse Hessian.
WeightSolver = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Preconditioner:
    """Multiplies each row of an array of flat parameters by the estimated inverse Hessian.

    The transitions into a state are its bias. A step in a weight moves them the other way, by the
    feature's mean, as if the features were centred.
    """

    weights: WeightSolver
    weight_precision: float
    transitions: Floats  # (states², states²)
    means: Floats | None = None

    def __call__(self, vectors: Floats) -> Floats:
        pairs, count = len(self.transitions), len(vectors)
        states = math.isqrt(pairs)
        result = np.empty_like(vectors)
        # numpy is slow along a short last axis, so features go last.
        given, solved = (
            each[:, :-pairs].reshape(count, -1, states).transpose(0, 2, 1)
            for each in (vectors, result)
        )
        weights, moves = given.copy(), vectors[:, -pairs:]
        result[:, -pairs:] = moves @ self.transitions
        if self.means is None:
            solved[:] = self.weights(weights)
            return result
        # Adding one number to a feature's weight in every state changes only the prior.
        common = weights.sum(axis=1, keepdims=True) / states
        biases = moves.reshape(count, states, states).sum(axis=1)
        biases -= biases.sum(axis=1, keepdims=True) / states
        weights -= common + biases[:, :, None] * self.means
        # Centred weights sum to zero over the states, and so will the solved ones.
        weights[:, 1:] = self.weights(weights[:, 1:])
        weights[:, 0] = -weights[:, 1:].sum(axis=1)
        result[:, -pairs:] -= np.tile(weights @ self.means, states)
        solved[:] = weights + common / self.weight_precision
        return result


class Centred:
    """Turns a solver for features into one for the same features less their weighted `means`."""

    def __init__(self, solver: WeightSolver, sums: Floats, total: float) -> None:
        self._solver, self.means = solver, sums / total
        self._along = solver(sums[None, None])[0, 0]
        self._scale = 1 / max(total - float(self._along @ sums), 1e-6 * total)

    def __call__(self, stacked: Floats) -> Floats:
        extra = (self._scale * (stacked @ self._along))[:, :, None] * self._along
        return np.asarray(self._solver(stacked) + extra)


def transition_inverse(curvature: Floats, ends: Floats, precision: float) -> Floats:
    """The inverse of a (states, states) diagonal, widened along the directions that are flat.

    Adding a constant to all transitions changes no probability, and adding g[i] - g[j] matters only
    where sequences end. `ends` is how many sequence ends each state is expected to have.
    """
    states = len(curvature)
    inverse = np.diag(1 / (curvature.ravel() + precision)) + 1 / (precision * states**2)
    for state, mark in enumerate(np.eye(states)):
        flat = (mark[:, None] - mark[None, :]).ravel()
        inverse += np.outer(flat, flat) / (ends[state] + precision * states**2)
    return inverse


class Arrowhead:
    """Inverts rowsᵀ · diag(row_weights) · rows + precision for the weights of every state.

    Features overlap heavily (a tag is on whenever one of its words is), which a diagonal cannot
    see. Products with the commonest features are kept exactly. Those among the rare ones are moved
    to the diagonal, which loses nothing if they exclude each other, as words do, and keeps the
    matrix positive definite if not. What is left to invert is as small as the common features.
    """

    def __init__(self, rows: csr_array, row_weights: Floats, precision: float) -> None:
        features = rows.shape[1]
        common = features if features <= 2.5 * _COMMON_FEATURES else _COMMON_FEATURES
        sizes = np.diff(rows.indptr)
        shared = np.bincount(rows.indices, np.repeat(sizes > 1, sizes), features)
        count = min(common, _MOST_CELLS // features, int(np.count_nonzero(shared > _FEW_ROWS)))
        mass = rows.power(2).T @ row_weights
        self._common = np.sort(np.argsort(-shared, kind="stable")[:count])
        slots = np.full(features, -1)
        slots[self._common] = np.arange(count)
        products, rare = np.zeros((features, count)), np.zeros(features)
        _add_products(rows.indptr, rows.indices, rows.data, row_weights, slots, products, rare)
        self._rare_inverse = np.where(slots < 0, 1.0 / (rare + precision), 0.0)
        self._coupling = products * self._rare_inverse[:, None]
        core = products[self._common] - products.T @ self._coupling
        # The share of the diagonal absorbs rounding in the subtraction.
        core += np.diag(precision + 1e-10 * mass[self._common])
        self._core_inverse = np.linalg.inv(core)

    def __call__(self, stacked: Floats) -> Floats:
        weights = stacked.reshape(-1, stacked.shape[2])
        common = (weights[:, self._common] - weights @ self._coupling) @ self._core_inverse
        solved = weights * self._rare_inverse - common @ self._coupling.T
        solved[:, self._common] = common
        return np.asarray(solved.reshape(stacked.shape))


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
