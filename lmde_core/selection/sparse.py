"""Ranks features by the order in which they enter an L1 regularisation path."""

from dataclasses import dataclass

import numpy as np

from lmde_core.arrays import Flags, Floats
from lmde_core.chain.lattice import Parameters
from lmde_core.chain.likelihood import Likelihood
from lmde_core.models.crf import Inputs, Labels, as_lattice
from lmde_core.models.frame_loss import FrameLoss
from lmde_core.models.labels import encode_labels
from lmde_core.models.sample import Sample
from lmde_core.optimise.solver import Loss, Solver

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

    def entry_weights(self) -> Floats:
        """Each feature's weight towards a backchannel at the step where it entered."""
        weights = self.towards()
        entry_steps = (weights != 0).argmax(axis=0)
        return np.asarray(weights[entry_steps, range(len(self.ranks))])

    def towards(self) -> Floats:
        """(steps, features). With more than two labels, the others' mean against the first."""
        weights = self.weights
        return weights if weights.ndim == 2 else weights[..., 1:].mean(axis=2) - weights[..., 0]

    def order(self) -> list[int]:
        """The ranked features. Within a rank, the larger weight comes first."""
        order = np.lexsort((-np.abs(self.entry_weights()), self.ranks))
        return [int(feature) for feature in order[: np.isfinite(self.ranks).sum()]]


def sparse_ranking(
    X: Inputs, y: Labels, steps: int = 76, tolerance: float = 1e-10, *, enough: int | None = None
) -> Ranking:
    """Minimise a CRF's negative log-likelihood + penalty * |weights|₁ at `steps` penalties.

    They are log-spaced from the smallest that zeroes every weight down to a thousandth of it.
    `tolerance` bounds the share of the objective that each fit may leave ungained.
    With `enough`, the path ends as soon as that many weights have entered.
    """
    lattice = as_lattice(X)
    classes, labels = encode_labels(y, lattice.lengths)
    count = len(classes)
    likelihood = Likelihood(lattice, labels, count)
    start = likelihood.markov_start()

    def spread(on_weights: float | list[float], on_transitions: float) -> Floats:
        weights = np.zeros_like(start.weights) + on_weights
        return Parameters(weights, np.full((count, count), on_transitions)).flat()

    # With two labels only the difference of their weights matters, so the first is held at zero.
    pattern = spread([2.0, 1.0] if count == 2 else 1.0, 0.0)
    precision = spread(0.0, 1.0 / TRANSITION_VARIANCE)
    penalties, points = _path(
        likelihood, start.flat(), precision, pattern, steps, tolerance, enough
    )
    path = [Parameters.from_flat(point, count) for point in points]
    weights, transitions = map(np.stack, zip(*path, strict=True))
    return Ranking(
        _ranks((weights != 0).any(axis=2)),
        penalties,
        weights[..., 1] - weights[..., 0] if count == 2 else weights,
        transitions,
    )


def frame_ranking(sample: Sample, steps: int, enough: int, offsets: bool) -> Ranking:
    """The same for two labels under the frame-wise likelihood, which has no transitions."""
    loss = FrameLoss(sample, 2, 1, offsets)
    start = loss.start()
    pattern = loss.flat(weights=1.0, biases=0.0, offsets=0.0)
    penalties, points = _path(loss, start, loss.precisions(0.0), pattern, steps, 1e-7, enough)
    weights = np.stack([loss.parts(point)[0][0] for point in points])
    return Ranking(_ranks(weights != 0), penalties, weights, np.zeros((len(points), 0, 0)))


def _path(
    loss: Loss,
    start: Floats,
    precision: Floats,
    pattern: Floats,
    steps: int,
    tolerance: float,
    enough: int | None,
) -> tuple[Floats, list[Floats]]:
    """The penalties and their optima. `pattern` is each parameter's multiple of the penalty."""
    if steps < 2:
        raise ValueError("steps must be at least 2")
    solver = Solver(loss, len(start))
    penalised = pattern > 0
    solution = solver.minimise(start, precision, 1e300 * pattern, tolerance=1e-14)
    largest = np.abs(solution.gradient[penalised]).max(initial=0.0)
    penalties = largest * np.geomspace(1.0, _SMALLEST_SHARE, steps)
    points = [solution.point]
    entered = np.zeros(len(start), bool)
    for penalty in penalties[1:]:
        # The path is smooth between entries, so its last move predicts the next.
        ahead = 2 * points[-1] - points[max(len(points) - 2, 0)]
        ahead[penalised & (ahead * points[-1] <= 0)] = 0.0
        solution = solver.minimise(ahead, precision, penalty * pattern, tolerance=tolerance)
        points.append(solution.point)
        entered |= penalised & (solution.point != 0)
        if enough is not None and entered.sum() >= enough:
            break
    return penalties[: len(points)], points


def _ranks(active: Flags) -> Floats:
    entered = active.any(axis=0)
    ranks = np.full(active.shape[1], np.inf)
    ranks[entered] = np.unique(active.argmax(axis=0)[entered], return_inverse=True)[1] + 1
    return ranks
