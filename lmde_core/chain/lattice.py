"""A set of sequences, prepared once and then scored under any number of parameter values."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse

from lmde_core.arrays import Floats, Frames, Integers
from lmde_core.chain.dense import DenseDesign
from lmde_core.chain.lanes import lane_array
from lmde_core.chain.packing import Packing
from lmde_core.chain.recursions import SCORE_FLOOR, backward, forward, keep_labelled
from lmde_core.chain.sparse import SparseDesign

_DENSE_SHARE = 0.25  # of non-zero values, above which lane order beats a table of rows


class Parameters(NamedTuple):
    """A chain's (features, states) weights and (states, states) transitions, or their gradient."""

    weights: Floats
    transitions: Floats

    def flat(self) -> Floats:
        return np.concatenate([self.weights.ravel(), self.transitions.ravel()])

    @classmethod
    def from_flat(cls, vector: Floats, states: int) -> "Parameters":
        matrix = vector.reshape(-1, states)
        return cls(matrix[:-states], matrix[-states:])


class Evaluation(NamedTuple):
    value: float
    gradient: Parameters
    pairs: Floats  # the expected count of each pair of states, whatever the labels


class Design(Protocol):
    """Features in a form that yields emissions and feature sums, batch by batch."""

    features: int
    shift: float  # what the emissions of a whole pass were divided by, as a logarithm

    def begin(self, weights: Floats) -> None:
        """Start a pass over the batches."""

    def emit(self, batch: slice, emissions: Floats) -> None:
        """Fill the batch's (steps, states, LANES) emissions."""

    def collect(self, batch: slice, marginals: Floats) -> None:
        """Take the batch's (steps, states, LANES) marginals."""

    def sums(self) -> Floats:
        """Each feature times each state's marginal, summed over the pass."""

    def squares(self) -> Floats:
        """Each feature's sum of squares."""


class Lattice:
    """Forward-backward over every sequence of `X`, a list of (frames, features) arrays."""

    def __init__(self, X: Sequence[Frames]) -> None:
        sequences = _checked(X)
        self.lengths = [frames.shape[0] for frames in sequences]
        self.packing = Packing(self.lengths)
        self.design: Design
        if _is_dense(sequences):
            self.design = DenseDesign(sequences, self.packing)
        else:
            rows = [f if _is_sparse(f) else sparse.csr_array(f) for f in sequences]
            self.design = SparseDesign(rows, self.packing)
        self._buffers: dict[int, list[Floats]] = {}
        self._scales = lane_array(self.packing.longest_batch)

    def marginals(self, parameters: Parameters) -> list[Floats]:
        """Each sequence's (frames, states) probabilities."""
        states = len(parameters.transitions)
        transitions = _exponentiated(parameters.transitions)
        result = lane_array(self.packing.steps, states)
        self.design.begin(parameters.weights)
        for batch in self.packing.batches:
            emissions = self._scratch(batch, states)[0]
            self.design.emit(batch, emissions)
            self._smooth(batch, transitions, emissions, result[batch], np.zeros_like(transitions))
        return [result[steps, :, lane] for steps, lane in self.packing.places]

    def log_partition(
        self, parameters: Parameters, labels: Integers | None = None, hidden_states: int = 1
    ) -> Evaluation:
        """The log partition function and its gradient.

        With packed `labels`, that of the paths which agree with the labels is subtracted, which
        leaves the negative log-likelihood.
        """
        states = len(parameters.transitions)
        transitions = _exponentiated(parameters.transitions)
        pairs, labelled_pairs = np.zeros((2, states, states))
        value = -self.packing.padding * np.log(states)
        self.design.begin(parameters.weights)
        for batch in self.packing.batches:
            emissions, marginals, labelled = self._scratch(batch, states)
            self.design.emit(batch, emissions)
            value += self._smooth(batch, transitions, emissions, marginals, pairs)
            if labels is not None:
                keep_labelled((0,) * states, hidden_states, labels[batch], emissions)
                value -= self._smooth(batch, transitions, emissions, labelled, labelled_pairs)
                marginals -= labelled
            self.design.collect(batch, marginals)
        if labels is None:
            links = sum(self.lengths) - len(self.lengths)
            value += self.design.shift + links * parameters.transitions.max()
        else:
            value += self.packing.padding * np.log(hidden_states)
        gradient = Parameters(self.design.sums(), pairs - labelled_pairs)
        return Evaluation(float(value), gradient, pairs)

    def label_sums(self, labels: Integers, count: int) -> Floats:
        """Each feature's sum over the frames of each of `count` packed labels."""
        self.design.begin(np.zeros((self.design.features, count)))
        for batch in self.packing.batches:
            indicators = self._scratch(batch, count)[0]
            indicators.fill(1.0)
            keep_labelled((0,) * count, 1, labels[batch], indicators)
            self.design.collect(batch, indicators)
        return self.design.sums()

    def _scratch(self, batch: slice, states: int) -> list[Floats]:
        if states not in self._buffers:
            self._buffers[states] = list(lane_array(3, self.packing.longest_batch, states))
        return [buffer[: batch.stop - batch.start] for buffer in self._buffers[states]]

    def _smooth(
        self, batch: slice, transitions: Floats, emissions: Floats, marginals: Floats, pairs: Floats
    ) -> float:
        chain = ((0,) * len(transitions), transitions, emissions, self.packing.linked[batch])
        log_partition = forward(*chain, marginals, self._scales)
        backward(*chain, marginals, self._scales, pairs)
        return log_partition


def _exponentiated(transitions: Floats) -> Floats:
    return np.asarray(np.exp(np.maximum(transitions - transitions.max(), SCORE_FLOOR)))


def _is_sparse(frames: Frames) -> bool:
    return sparse.issparse(frames)


def _is_dense(sequences: list[Frames]) -> bool:
    if any(_is_sparse(frames) for frames in sequences):
        return False
    filled = sum(int(np.count_nonzero(frames)) for frames in sequences)
    return bool(filled > _DENSE_SHARE * sum(frames.size for frames in sequences))


def _checked(X: Sequence[Frames]) -> list[Frames]:
    sequences = [frames.tocsr() if _is_sparse(frames) else np.asarray(frames) for frames in X]
    if not sequences:
        raise ValueError("X holds no sequence")
    for index, frames in enumerate(sequences):
        if frames.ndim != 2 or frames.shape[0] == 0:
            raise ValueError(f"X[{index}] must be a (frames, features) array of one frame or more")
        if frames.shape[1] != sequences[0].shape[1]:
            raise ValueError(
                f"X[{index}] has {frames.shape[1]} features, but X[0] has {sequences[0].shape[1]}"
            )
        if not np.isfinite(frames.data if _is_sparse(frames) else frames).all():
            raise ValueError(f"X[{index}] holds a NaN or an infinite value")
    return sequences
