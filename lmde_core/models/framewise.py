"""The latent mixture without transitions, fitted frame by frame."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lmde_core.arrays import Floats, Frames
from lmde_core.models.frame_loss import FrameLoss
from lmde_core.models.sample import Sample
from lmde_core.optimise.solver import Solver
from lmde_core.sequences import Sequences

_START_SPREAD = 0.1


@dataclass(frozen=True)
class FrameModel:
    """A softmax over hidden states, of which each label owns `hidden_states` adjacent ones.

    With one state a label this is logistic regression. A chain's likelihood is mostly about how
    long labels last; this one is all about when they come.
    """

    hidden_states: int
    variance: float
    weights_: Floats  # (features, states)
    biases_: Floats

    def state_probabilities(self, X: Frames) -> Floats:
        """(states, frames)."""
        free = self.weights_[:, 1:]
        if isinstance(X, np.ndarray):
            # BLAS would round differently for different numbers of frames.
            products = np.einsum("tf,sf->st", X, free.T.copy())
        else:
            products = (X @ free).T
        scores = np.vstack([np.zeros(X.shape[0]), products]) + self.biases_[:, None]
        odds = np.exp(scores - scores.max(axis=0))
        return np.asarray(odds / odds.sum(axis=0))

    def probabilities(self, X: Frames) -> Floats:
        """(frames, labels)."""
        states = self.state_probabilities(X)
        return np.asarray(states.reshape(-1, self.hidden_states, X.shape[0]).sum(axis=1).T)

    def predict_proba(self, X: Sequences) -> list[Floats]:
        return X.split_rows(self.probabilities(X.table))

    def state_marginals(self, X: Sequences) -> list[Floats]:
        return X.split_rows(self.state_probabilities(X.table).T)

    def arrays(self) -> dict[str, Floats]:
        return {"weights": self.weights_, "biases": self.biases_}

    def calibrated(self, sample: Sample, rates: Floats) -> "FrameModel":
        """With biases under which its mean probabilities on the sample are about `rates`."""
        biases = self.biases_.copy()
        states = self.state_probabilities(sample.X)
        for _ in range(5):
            means = np.einsum("st,t->s", states, sample.weights) / sample.weights.sum()
            by_label = np.maximum(means.reshape(len(rates), -1).sum(axis=1), 1e-100)
            factors = np.repeat(rates / by_label, self.hidden_states)
            biases += np.log(factors)
            states *= factors[:, None]
            states /= states.sum(axis=0)
        return FrameModel(self.hidden_states, self.variance, self.weights_, biases)


def plain_fusion(
    sample: Sample, labels: int, hidden_states: int, experts: int, weight: float
) -> FrameModel:
    """Adds up the experts' outputs for each label, which are the sample's first columns.

    Nothing is learned, so its variance is zero.
    """
    of_label = np.repeat(np.eye(labels)[1:], hidden_states, axis=1)
    weights = np.zeros((sample.X.shape[1], labels * hidden_states))
    weights[: experts * (labels - 1)] = weight * np.tile(of_label, (experts, 1))
    biases = np.repeat(np.log(sample.rates(labels)), hidden_states)
    return FrameModel(hidden_states, 0.0, weights, biases)


def frame_path(
    sample: Sample,
    labels: int,
    variances: Sequence[float],
    *,
    hidden_states: int = 1,
    offsets: bool = True,
    seed: int = 0,
    start: FrameModel | None = None,
    tolerance: float = 1e-6,
) -> Iterator[FrameModel]:
    """A model for each variance, each starting where the last one ended.

    With `offsets`, each session has its own rate in training, so that no feature is credited with
    a listener's habits. They are not part of the model.
    """
    loss = FrameLoss(sample, labels, hidden_states, offsets)
    point = loss.start()
    if start:
        weights = start.weights_[:, 1:].T
        biases = start.biases_[1:] - start.biases_[0] + weights @ loss.means
        point = loss.flat(weights, biases, offsets=0.0)
    elif hidden_states > 1:  # equal states never separate
        weights = loss.parts(point)[0]
        weights += np.random.default_rng(seed).normal(0.0, _START_SPREAD, weights.shape)
    solver = Solver(loss, len(point))
    stall = tolerance * (100 if hidden_states > 1 else 1)
    for variance in variances:
        precisions = loss.precisions(1 / variance)
        point = solver.minimise(point, precisions, tolerance=tolerance, stall=stall).point
        weights, biases, _ = loss.parts(point)
        # The model has the first state's zeros too, and takes features that are not centred.
        all_weights = np.c_[np.zeros(len(loss.means)), weights.T]
        all_biases = np.r_[0.0, biases - weights @ loss.means]
        yield FrameModel(hidden_states, variance, all_weights, all_biases)
