"""Linear-chain conditional random fields, with and without hidden states."""

import copy
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import cycle, islice
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lmde_core.arrays import Floats, Frames
from lmde_core.chain.lattice import Lattice, Parameters
from lmde_core.chain.likelihood import Likelihood
from lmde_core.models.labels import encode_labels
from lmde_core.optimise.solver import Solution, Solver
from lmde_core.sequences import Sequences

Inputs = Sequence[Frames] | Sequences | Lattice
Labels = Sequence[ArrayLike] | Sequences

_TRIAL_ITERATIONS = 40
# Faint weights tend to grow into states that remember, strong ones into states that react.
_START_SPREADS = (0.15, 1.0, 0.15)


def as_lattice(X: Inputs) -> Lattice:
    return X if isinstance(X, Lattice) else Lattice(X)


class LDCRF:
    """A latent-dynamic CRF: each label owns `hidden_states` states of a linear chain.

    `fit` minimises -sum(log P(y | x)) + |parameters|² / (2 * variance). There is one weight for
    each feature and state and one for each pair of states; there is no bias or start weight.

    Args:
        hidden_states: states a label.
        variance: of the Gaussian prior on every parameter.
        random_state: seeds the starting points.
        restarts: the objective is not convex, so this many starting points each get a short
            trial, and the one with the best objective is run to convergence.
        tolerance: with hidden states, stop when ten iterations improve the objective by less than
            this share of it.

    Attributes:
        classes_: the sorted labels.
        weights_: (features, states); the states of one label are adjacent.
        transitions_: (states, states), from row to column.
        objective_: the minimised value.
        evaluations_: how often the objective was computed in the run that gave the result.
        converged_: False if the solver reached its iteration limit.
    """

    classes_: NDArray[Any]
    weights_: Floats
    transitions_: Floats
    objective_: float
    evaluations_: int
    converged_: bool

    def __init__(
        self,
        hidden_states: int = 2,
        variance: float = 10.0,
        random_state: int = 0,
        restarts: int = 8,
        tolerance: float = 1e-5,
    ) -> None:
        self.hidden_states = hidden_states
        self.variance = variance
        self.random_state = random_state
        self.restarts = restarts
        self.tolerance = tolerance

    def fit(self, X: Inputs, y: Labels) -> Self:
        """Learn from a list of (frames, features) arrays, dense or sparse, and their labels."""
        [fitted] = self.path(X, y, [self.variance])
        vars(self).update(vars(fitted))
        return self

    def path(
        self,
        X: Inputs,
        y: Labels,
        variances: Sequence[float],
        *,
        start: "LDCRF | None" = None,
        classes: ArrayLike | None = None,
    ) -> Iterator[Self]:
        """Yield a fitted copy for each variance, each starting where the last one ended.

        The first starts from the fitted model `start`, if given. `classes` lists the sorted labels
        when `y` may lack some.
        """
        if self.hidden_states < 1 or self.restarts < 1:
            raise ValueError("hidden_states and restarts must be at least 1")
        if not all(variance > 0 for variance in variances):
            raise ValueError("variance must be positive")
        lattice = as_lattice(X)
        classes, labels = encode_labels(y, lattice.lengths, classes)
        likelihood = Likelihood(lattice, labels, len(classes), self.hidden_states)
        if start is None:
            solver, point = self._best_start(likelihood, 1.0 / variances[0])
        else:
            point = start.parameters().flat()
            solver = Solver(likelihood, len(point))
        stall = self.tolerance if self.hidden_states > 1 else 1e-12
        for variance in variances:
            solution = solver.minimise(point, 1.0 / variance, stall=stall)
            point = solution.point
            yield self._fitted_copy(variance, classes, solution)

    def predict_proba(self, X: Inputs) -> list[Floats]:
        """Each sequence's (frames, labels) marginal probabilities, in the order of `classes_`."""
        hidden = self.hidden_states
        return [
            reduce(np.add, (states[:, state::hidden] for state in range(hidden)))
            for states in self.state_marginals(X)
        ]

    def state_marginals(self, X: Inputs) -> list[Floats]:
        """Each sequence's (frames, states) marginal probabilities."""
        lattice = as_lattice(X)
        if lattice.design.features != len(self.parameters().weights):
            raise ValueError(
                f"X has {lattice.design.features} features, but the model has {len(self.weights_)}"
            )
        return lattice.marginals(self.parameters())

    def parameters(self) -> Parameters:
        if not hasattr(self, "weights_"):
            raise ValueError("the model is not fitted: call fit first")
        return Parameters(self.weights_, self.transitions_)

    def arrays(self) -> dict[str, Floats]:
        return {"weights": self.weights_, "transitions": self.transitions_}

    def _best_start(self, likelihood: Likelihood, precision: float) -> tuple[Solver, Floats]:
        if self.hidden_states == 1:
            start = likelihood.markov_start().flat()
            return Solver(likelihood, len(start)), start
        random = np.random.default_rng(self.random_state)
        trials = []
        for spread in islice(cycle(_START_SPREADS), self.restarts):
            start = likelihood.random_start(random, spread).flat()
            solver = Solver(likelihood, len(start))
            trials.append((solver, solver.minimise(start, precision, iterations=_TRIAL_ITERATIONS)))
        solver, best = min(trials, key=lambda trial: trial[1].value)
        return solver, best.point

    def _fitted_copy(self, variance: float, classes: NDArray[Any], solution: Solution) -> Self:
        model = copy.copy(self)
        model.variance, model.classes_ = variance, classes
        states = len(classes) * self.hidden_states
        model.weights_, model.transitions_ = Parameters.from_flat(solution.point, states)
        model.objective_ = solution.value
        model.evaluations_ = solution.evaluations
        model.converged_ = solution.converged
        return model


class CRF(LDCRF):
    """A linear-chain CRF: the convex case of `LDCRF` with one state a label.

    Its objective equals CRFsuite's with c2 = 1 / (2 * variance) and every possible state and
    transition feature switched on.
    """

    def __init__(self, variance: float = 10.0) -> None:
        super().__init__(hidden_states=1, variance=variance)
