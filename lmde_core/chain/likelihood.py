"""The negative log-likelihood of labelled sequences, and what a solver needs to minimise it."""

from functools import partial

import numpy as np

from lmde_core.arrays import Floats, Integers
from lmde_core.chain.lattice import Lattice, Parameters
from lmde_core.chain.preconditioner import ChainPreconditioner, transition_inverse
from lmde_core.chain.sparse import SparseDesign
from lmde_core.optimise.preconditioner import Arrowhead, Centred, WeightSolver

# The preconditioner sums features over windows of this share of a label's length, in frames.
_WINDOW_SHARE, _LONGEST_WINDOW = 0.75, 32


class Likelihood:
    """Labels 0 to `labels - 1`, each owning `hidden_states` adjacent states.

    Calling it with flat parameters returns the negative log-likelihood and its gradient.
    """

    def __init__(self, lattice: Lattice, y: Integers, labels: int, hidden_states: int = 1) -> None:
        """`y` holds the label of each frame of each sequence in turn."""
        self.lattice = lattice
        self.hidden_states = hidden_states
        self.states = labels * hidden_states
        self.labels = lattice.packing.pack(y)
        codes = np.asarray(y[:-1], np.int16) * labels + y[1:]
        seams = codes[np.cumsum(lattice.lengths)[:-1] - 1]
        pairs = np.bincount(codes, minlength=labels**2) - np.bincount(seams, minlength=labels**2)
        self._label_pairs = np.reshape(pairs, (labels, labels)).astype(float)
        label_sums = lattice.label_sums(self.labels, labels)
        self._observed = Parameters(label_sums, self._label_pairs).flat()
        self._totals = label_sums.sum(axis=1)
        self._squares = lattice.design.squares()
        frames = self._label_pairs.sum(axis=1) + 1
        self._rare_share = 1 - frames.max() / frames.sum()
        # Labels come in stretches, so counts of frames vary that much more than independent ones.
        self._stretch = (frames / (frames - self._label_pairs.diagonal())).min()
        self._window = int(np.clip(self._stretch * _WINDOW_SHARE, 1, _LONGEST_WINDOW))

    def __call__(self, vector: Floats) -> tuple[float, Floats]:
        parameters = Parameters.from_flat(vector, self.states)
        if self.hidden_states > 1:
            self._last = self.lattice.negative_log_likelihood(
                parameters, self.labels, self.hidden_states
            )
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

    def random_start(self, random: np.random.Generator, spread: float) -> Parameters:
        """The Markov start with its hidden states told apart, since equal states never separate.

        `spread` is roughly by how much the features then move a state's score.
        """
        weights, transitions = self.markov_start()
        frames = sum(self.lattice.lengths)
        means = self._totals / frames
        variances = np.maximum(self._squares / frames - means**2, 0.0)
        floor = 1e-3 * variances.max(initial=0.0) or 1.0
        sizes = spread / np.sqrt((variances + floor) * len(means) / 2)
        weights = random.normal(0.0, sizes[:, None], weights.shape)
        noise = random.normal(0.0, 1.0, transitions.shape)
        # A state that is soon left cannot remember anything.
        np.fill_diagonal(noise, random.uniform(5.0, 8.0))
        # Without this, the features' means would switch some states off from the start.
        transitions = transitions + noise - np.einsum("f,fs->s", means, weights)
        return Parameters(weights, transitions - transitions.mean())

    def preconditioner(self, precisions: Floats) -> ChainPreconditioner:
        """For the point of the last call. A parameter's curvature is the variance of its count,
        which is estimated here from the count's mean."""
        on_weights, on_transitions = float(precisions[0]), float(precisions[-1])
        curvature = self._last.pairs + 0.5
        frames = curvature.sum(axis=1)
        # Hidden states of one label can trade frames at little cost, so a common label's states
        # bend the loss no more than the rare labels' do.
        shares = np.minimum(frames / frames.sum(), self._rare_share / self.hidden_states)
        np.fill_diagonal(curvature, frames.sum() * shares * self._stretch)
        ends = 2 * len(self.lattice.lengths) * np.sqrt(shares)
        transitions = transition_inverse(curvature, ends, on_transitions)
        design = self.lattice.design
        if not on_weights or not design.features:
            return ChainPreconditioner(self._diagonal(shares, on_weights), on_weights, transitions)
        variance: float | None
        if self.hidden_states > 1:
            # The last pass left differences of marginals, which tell no variances.
            variance = float(shares.mean())
        elif isinstance(design, SparseDesign):
            variance = None  # it has each row's own
        else:
            variance = 2 * float(shares.mean())
        rows, weights, size = design.curvature(self._stretch, self._window, variance)
        total = float(weights.sum()) * size**2 + on_transitions * self.states
        solver = Centred(Arrowhead(rows, weights, on_weights), rows.T @ weights * size, total)
        return ChainPreconditioner(solver, on_weights, transitions, solver.means)

    def _diagonal(self, shares: Floats, precision: float) -> WeightSolver:
        seen = np.abs(self._last.gradient.weights)
        rates = seen / np.maximum(seen.sum(axis=1, keepdims=True), 1e-300)
        variances = rates * (1 - rates) + 0.2 * shares
        curvature = self._squares[:, None] * variances * self._stretch + precision
        return partial(np.multiply, 1 / np.maximum(curvature.T, 1e-12))

    def _per_state(self, per_label: Floats) -> Floats:
        return np.repeat(per_label, self.hidden_states, axis=1)
