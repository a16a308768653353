"""A hidden Markov model on the same chain, fitted generatively."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from lmde_core.arrays import Floats
from lmde_core.chain.lattice import Parameters, PassResult
from lmde_core.chain.likelihood import Likelihood
from lmde_core.interruption import checkpoint
from lmde_core.models.crf import LDCRF, Inputs, Labels, as_lattice
from lmde_core.models.labels import encode_labels
from lmde_core.optimise.solver import Solution

_TRIAL_ITERATIONS, _MOST_ITERATIONS = 8, 200
_PRIOR_FRAMES = 100.0


class HMM(LDCRF):
    """Each label owns `hidden_states` states; each state emits every feature as a coin flip.

    Features must lie between 0 and 1. EM maximises P(features, labels), given each sequence's
    first frame. Each state's rates are drawn towards the overall ones by 100 / `variance` frames.
    The log of such a model is linear in the features, so it is kept, and gives its posterior, as an
    `LDCRF` does: a state's probability of emitting nothing is part of the transitions into it.
    """

    def path(
        self,
        X: Inputs,
        y: Labels,
        variances: Sequence[float],
        *,
        start: LDCRF | None = None,
        classes: ArrayLike | None = None,
    ) -> Iterator[Self]:
        lattice = as_lattice(X)
        classes, labels = encode_labels(y, lattice.lengths, classes)
        likelihood = Likelihood(lattice, labels, len(classes), self.hidden_states)

        def run_em(parameters: Parameters, variance: float, iterations: int) -> Solution:
            value = -np.inf
            done = 0
            while done < iterations:
                checkpoint()
                counts = lattice.log_partition(parameters, likelihood.labels, self.hidden_states)
                parameters = _reestimate(counts, len(labels), _PRIOR_FRAMES / variance)
                gain = abs(counts.value - value)
                value = counts.value
                done += 1
                if not gain > self.tolerance * abs(value):
                    break
            return Solution(parameters.flat(), -value, np.zeros(0), done, done < iterations)

        if start is None:
            random = np.random.default_rng(self.random_state)
            starts = [likelihood.random_start(random, 1.0) for _ in range(self.restarts)]
            trials = [run_em(point, variances[0], _TRIAL_ITERATIONS) for point in starts]
            point = min(trials, key=lambda trial: trial.value).point
        else:
            point = start.parameters().flat()
        for variance in variances:
            parameters = Parameters.from_flat(point, likelihood.states)
            solution = run_em(parameters, variance, _MOST_ITERATIONS)
            point = solution.point
            yield self._fitted_copy(variance, classes, solution)


def _reestimate(counts: PassResult, frames: int, prior: float) -> Parameters:
    sums, pairs = counts.gradient
    # First frames are not among the pairs; they are taken to be spread like the others.
    visits: Floats = pairs.sum(axis=0) * frames / max(pairs.sum(), 1.0)
    overall = (sums.sum(axis=1, keepdims=True) + 0.5) / (frames + 1)
    rates = np.clip((sums + prior * overall) / (visits + prior), 1e-12, 1 - 1e-6)
    moves = np.log((pairs + 1e-3) / (pairs + 1e-3).sum(axis=1, keepdims=True))
    return Parameters(np.log(rates / (1 - rates)), moves + np.log1p(-rates).sum(axis=0))
