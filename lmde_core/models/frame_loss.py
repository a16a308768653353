"""The negative log-likelihood of single frames, where each label owns some hidden states."""

import numpy as np
from scipy import sparse

from lmde_core.arrays import Floats
from lmde_core.models.sample import Sample
from lmde_core.optimise.preconditioner import Arrowhead, Centred, WeightSolver
from lmde_core.optimise.solver import Preconditioner

_BIAS_VARIANCE = 1000.0
_DENSE_ROWS = 5000  # enough to see how a few dense features overlap


class FrameLoss:
    """A state's score is linear in the centred features; the first state's is zero.

    Flat parameters are the (states - 1, features) weights, the biases, and for each session an
    offset to the scores of every label but the first.
    """

    def __init__(self, sample: Sample, labels: int, hidden_states: int, offsets: bool) -> None:
        self.sample = sample
        self.states = labels * hidden_states
        self._hidden = hidden_states
        self._rates = sample.rates(labels)
        self._owned = np.arange(self.states)[:, None] // hidden_states == sample.y
        self._sessions = np.unique(sample.sessions, return_inverse=True)[1]
        self._offsets = int(self._sessions.max()) + 1 if offsets else 0
        self.means = sample.X.T @ sample.weights / sample.weights.sum()
        self._solvers: dict[float, WeightSolver] = {}

    def flat(self, weights: Floats | float, biases: Floats | float, offsets: float) -> Floats:
        shape = (self.states - 1, len(self.means))
        all_weights = np.broadcast_to(weights, shape).ravel()
        all_biases = np.broadcast_to(biases, shape[0])
        return np.concatenate([all_weights, all_biases, np.full(self._offsets, offsets)])

    def parts(self, vector: Floats) -> tuple[Floats, Floats, Floats]:
        free = self.states - 1
        size = free * len(self.means)
        return vector[:size].reshape(free, -1), vector[size : size + free], vector[size + free :]

    def start(self) -> Floats:
        """The base rates."""
        log_odds = np.repeat(np.log(self._rates / self._rates[0]), self._hidden)
        return self.flat(weights=0.0, biases=log_odds[1:], offsets=0.0)

    def precisions(self, on_weights: float) -> Floats:
        return self.flat(on_weights, 1 / _BIAS_VARIANCE, 1.0)

    def __call__(self, vector: Floats) -> tuple[float, Floats]:
        X, _, counts, _ = self.sample
        weights, biases, offsets = self.parts(vector)
        scores = np.zeros(self._owned.shape)
        scores[1:] = (X @ weights.T).T + (biases - weights @ self.means)[:, None]
        if self._offsets:
            scores[self._hidden :] += offsets[self._sessions]
        odds = np.exp(np.maximum(scores - scores.max(axis=0), -600.0))
        owned = odds * self._owned  # zero in the states of other labels
        total, right = odds.sum(axis=0), owned.sum(axis=0)
        errors = odds[1:] * (counts / total) - owned[1:] * (counts / right)
        sums = errors.sum(axis=1)
        gradient = [(errors @ X - sums[:, None] * self.means).ravel(), sums]
        if self._offsets:
            gradient.append(np.bincount(self._sessions, errors[self._hidden - 1 :].sum(axis=0)))
        return float(np.einsum("f,f", counts, np.log(total / right))), np.concatenate(gradient)

    def preconditioner(self, precisions: Floats) -> Preconditioner:
        """Takes every frame's variance to be that of the base rates."""
        precision = float(precisions[0])
        size = (self.states - 1) * len(self.means)
        variances = self.sample.weights * self._rates[0] * (1 - self._rates[0])
        if size and precision not in self._solvers:
            self._solvers = {precision: self._weight_solver(variances / self._hidden, precision)}
        by_session = np.bincount(self._sessions, variances)[: self._offsets]
        by_bias = np.full(self.states - 1, variances.sum() / self._hidden)
        others = np.concatenate([by_bias, by_session]) + 1.0

        def solve(vectors: Floats) -> Floats:
            weights = vectors[:, :size]
            if size:
                weights = self._solvers[precision](
                    weights.reshape(len(vectors), self.states - 1, -1)
                )
            return np.hstack([weights.reshape(len(vectors), size), vectors[:, size:] / others])

        return solve

    def _weight_solver(self, variances: Floats, precision: float) -> WeightSolver:
        X = self.sample.X
        step = 1 if sparse.issparse(X) else max(len(variances) // _DENSE_ROWS, 1)
        rows = sparse.csr_array(X[::step] if step > 1 else X)
        variances = variances[::step] * step
        sums = rows.T @ variances
        if not precision:  # under L1 few weights are free, and their overlap with the rest misleads
            spreads = rows.power(2).T @ variances - sums**2 / variances.sum()
            return lambda weights: weights / np.maximum(spreads, 1e-6)
        return Centred(Arrowhead(rows, variances, precision), sums, float(variances.sum()))
