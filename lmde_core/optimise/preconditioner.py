"""Cheap stand-ins for the inverse Hessian, which decide how many iterations a fit takes."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from lmde_core.arrays import Floats, Integers
from lmde_core.optimise.compiled import kernel

_COMMON_FEATURES = 128
_FEW_ROWS = 1  # a feature that has company in no more is left to the diagonal
_MOST_CELLS = 4_000_000


# Multiplies a (vectors, states, features) array by an estimate of the weights' inverse Hessian.
WeightSolver = Callable[[Floats], Floats]


class Centred:
    """Turns a solver for features into one for the same features less their weighted `means`."""

    def __init__(self, solver: WeightSolver, sums: Floats, total: float) -> None:
        self._solver, self.means = solver, sums / total
        self._along = solver(sums[None, None])[0, 0]
        self._scale = 1 / max(total - float(self._along @ sums), 1e-6 * total)

    def __call__(self, stacked: Floats) -> Floats:
        extra = (self._scale * (stacked @ self._along))[:, :, None] * self._along
        return np.asarray(self._solver(stacked) + extra)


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
    """With x the rows and w their weights, for every feature f and each common one c:

    products[f, slot[c]] += sum_r w[r] * x[r, f] * x[r, c]
    rare[f] += sum_r |x[r, f]| * (sum of |w[r] * x[r, g]| over the rare features g)
    """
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
