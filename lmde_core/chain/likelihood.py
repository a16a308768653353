"""The negative log-likelihood of labelled sequences, and what a solver needs to minimise it."""

from collections.abc import Sequence

import numpy as np

from lmde_core.arrays import Floats, Integers
from lmde_core.chain.lattice import Lattice, Parameters
from lmde_core.chain.preconditioner import Arrowhead, Diagonal, Preconditioner
from lmde_core.chain.sparse import SparseDesign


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
        label_sums = lattice.label_sums(self._labels, labels)
        self._observed = Parameters(label_sums, self._label_pairs).flat()
        self._squares = lattice.design.squares()
        frames = self._label_pairs.sum(axis=1) + 1
        self._rare_share = 1 - frames.max() / frames.sum()
        # Labels come in stretches, so counts of frames vary that much more than independent ones.
        self._stretch = (frames / (frames - self._label_pairs.diagonal())).min()

    def __call__(self, vector: Floats) -> tuple[float, Floats]:
        parameters = Parameters.from_flat(vector, self.states)
        if self.hidden_states > 1:
            self._last = self.lattice.log_partition(parameters, self._labels, self.hidden_states)
            return self._last.value, self._last.gradient.flat()
        self._last = self.lattice.log_partition(parameters)
        # The labels fix one path, whose score is linear in the parameters.
        path_score = float(np.einsum("p,p", vector, self._observed))
        return self._last.value - path_score, self._last.gradient.flat() - self._observed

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

    def diagonal(self) -> Floats:
        """Each parameter's curvature is the variance of a count, estimated from its mean."""
        pairs = self._last.pairs
        frames = pairs.sum(axis=1) + 1e-9
        # Hidden states of one label can trade frames at little cost, so a common label's states
        # bend the loss no more than the rare labels' do.
        shares = frames / frames.sum()
        variances = np.minimum(shares, self._rare_share / self.hidden_states) * self._stretch
        weights = self._squares[:, None] * variances
        if self.hidden_states == 1:
            seen = np.abs(self._last.gradient.weights)
            rates = seen / np.maximum(seen.sum(axis=1, keepdims=True), 1e-300)
            weights = 0.2 * weights + self._squares[:, None] * rates * (1 - rates) * self._stretch
        transitions = pairs + 0.5
        np.fill_diagonal(transitions, frames.sum() * variances)
        return Parameters(weights, transitions).flat()

    def preconditioner(self, precision: float) -> Preconditioner:
        design, diagonal = self.lattice.design, self.diagonal() + precision
        if self.hidden_states > 1 or not isinstance(design, SparseDesign) or not design.features:
            return Diagonal(diagonal)
        rows, sums = design.row_sums()
        frames = sums.sum(axis=1)
        variances = frames - (sums**2).sum(axis=1) / np.maximum(frames, 1e-300)
        transitions = Diagonal(diagonal[-(self.states**2) :])
        return Arrowhead(rows, variances * self._stretch, precision, transitions)

    def _per_state(self, per_label: Floats) -> Floats:
        return np.repeat(per_label, self.hidden_states, axis=1)
