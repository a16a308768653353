"""The negative log-likelihood of labelled sequences, and what a solver needs to minimise it."""

from collections.abc import Sequence

import numpy as np

from lmde_core.arrays import Floats, Integers
from lmde_core.chain.lattice import Lattice, Parameters


class Likelihood:
    """Labels 0 to `labels - 1`, each owning `hidden_states` adjacent states.

    Calling it with flat parameters returns the negative log-likelihood and its gradient.
    """

    def __init__(
        self, lattice: Lattice, y: Sequence[Integers], labels: int, hidden_states: int = 1
    ) -> None:
        if [len(sequence) for sequence in y] != lattice.lengths:
            raise ValueError("y must hold one label for each frame of each sequence of X")
        self.lattice = lattice
        self.hidden_states = hidden_states
        self.states = labels * hidden_states
        self._labels = lattice.packing.pack(y, np.int16)
        pairs = sum(np.bincount(s[:-1] * labels + s[1:], minlength=labels**2) for s in y)
        self._label_pairs = np.reshape(pairs, (labels, labels)).astype(float)
        self._label_sums = lattice.label_sums(self._labels, labels)
        self._observed = Parameters(self._label_sums, self._label_pairs).flat()

    def __call__(self, vector: Floats) -> tuple[float, Floats]:
        parameters = Parameters.from_flat(vector, self.states)
        if self.hidden_states > 1:
            value, slope = self.lattice.log_partition(parameters, self._labels, self.hidden_states)
            return value, slope.flat()
        # The labels fix one path, whose score is linear in the parameters.
        value, slope = self.lattice.log_partition(parameters)
        return value - float(np.einsum("p,p", vector, self._observed)), slope.flat() - self._observed

    def markov_start(self) -> Parameters:
        """The chain that ignores the features and follows the labels' bigram frequencies."""
        pairs = self._label_pairs + 0.5
        scores = np.log(pairs / pairs.sum(axis=1, keepdims=True))
        # Adding g[i] - g[j] changes a path's score at its ends only; the prior likes it symmetric.
        excess = (scores.mean(axis=0) - scores.mean(axis=1)) / 2
        scores += excess[:, None] - excess[None, :]
        transitions = self._per_state(self._per_state(scores - scores.mean()).T).T
        weights = np.zeros((self.lattice.design.features, self.states))
        return Parameters(weights, np.ascontiguousarray(transitions))

    def curvature(self) -> Floats:
        """A cheap estimate of the Hessian's diagonal near the optimum, to precondition with.

        Each entry is the variance of a count. Labels come in stretches, so counts of frames vary
        by about a stretch's length more than independent frames would.
        """
        pairs = self._label_pairs + 0.5
        frames = pairs.sum(axis=1)
        shares = frames / frames.sum()
        stretch = (frames / (frames - pairs.diagonal())).min()
        squares = self.lattice.design.squares()[:, None]
        # A feature that mostly comes with a rare label sees that label more often than its share.
        seen = np.abs(self._label_sums)
        seen_shares = seen / np.maximum(seen.sum(axis=1, keepdims=True), 1e-300)
        rates = (seen_shares + shares) / 2
        weights = squares * rates * (1 - rates) * stretch
        transitions = pairs.copy()
        np.fill_diagonal(transitions, frames * (1 - shares) * stretch)
        per_pair = self._per_state(self._per_state(transitions).T).T / self.hidden_states**2
        return Parameters(self._per_state(weights) / self.hidden_states, per_pair).flat()

    def _per_state(self, per_label: Floats) -> Floats:
        return np.repeat(per_label, self.hidden_states, axis=1)
