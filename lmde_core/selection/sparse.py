"""Ranks features by the order in which they enter an L1 regularisation path."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lmde_core.arrays import Floats, Frames
from lmde_core.chain.lattice import Lattice, Parameters
from lmde_core.chain.likelihood import Likelihood
from lmde_core.chain.solver import Solver
from lmde_core.models.labels import encode_labels

# Under L1 the transitions would vanish too, and the first features would stand in for base rates.
TRANSITION_VARIANCE = 100.0
_SMALLEST_SHARE = 1e-3


@dataclass(frozen=True)
class Ranking:
    """A regularisation path and the ranks read from it.

    Attributes:
        ranks: (features,); 1 for the first to enter, shared by features that enter at one step,
            and infinite for those that never do.
        penalties: (steps,), descending.
        weights: with two labels (steps, features), the second label's weight minus the first's;
            with more, (steps, features, labels).
        transitions: (steps, labels, labels).
    """

    ranks: Floats
    penalties: Floats
    weights: Floats
    transitions: Floats


def sparse_ranking(
    X: Sequence[Frames], y: Sequence[ArrayLike], steps: int = 76, tolerance: float = 1e-10
) -> Ranking:
    """Minimise a CRF's negative log-likelihood + penalty * |weights|₁ at `steps` penalties.

    They are log-spaced from the smallest that zeroes every weight down to a thousandth of it.
    `tolerance` bounds the share of the objective that each fit may leave ungained.
    """
    if steps < 2:
        raise ValueError("steps must be at least 2")
    classes, labels = encode_labels(y)
    count = len(classes)
    likelihood = Likelihood(Lattice(X), labels, count)
    start = likelihood.markov_start()

    def spread(on_weights: float | list[float], on_transitions: float) -> Floats:
        weights = np.zeros_like(start.weights) + on_weights
        return Parameters(weights, np.full((count, count), on_transitions)).flat()

    solver = Solver(likelihood, len(start.flat()))
    precision = spread(0.0, 1.0 / TRANSITION_VARIANCE)
    solution = solver.minimise(start.flat(), precision, spread(1e300, 0.0), tolerance=1e-14)
    largest = np.abs(Parameters.from_flat(solution.gradient, count).weights).max(initial=0.0)
    penalties = largest * np.geomspace(1.0, _SMALLEST_SHARE, steps)
    # With two labels only the difference of their weights matters, so the first is held at zero.
    pattern = spread([2.0, 1.0] if count == 2 else 1.0, 0.0)
    points = [solution.point]
    for penalty in penalties[1:]:
        solution = solver.minimise(points[-1], precision, penalty * pattern, tolerance=tolerance)
        points.append(solution.point)

    path = [Parameters.from_flat(point, count) for point in points]
    weights = np.stack([parameters.weights for parameters in path])
    active = (weights != 0).any(axis=2)
    entered = active.any(axis=0)
    ranks = np.full(len(entered), np.inf)
    ranks[entered] = np.unique(active.argmax(axis=0)[entered], return_inverse=True)[1] + 1
    return Ranking(
        ranks,
        penalties,
        weights[..., 1] - weights[..., 0] if count == 2 else weights,
        np.stack([parameters.transitions for parameters in path]),
    )
