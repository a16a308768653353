"""A set of sequences, prepared once and then scored under any number of parameter values."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array

from lmde_core.arrays import Floats, Frames, Integers
from lmde_core.chain.dense import DenseDesign
from lmde_core.chain.lanes import lane_array
from lmde_core.chain.packing import Packing
from lmde_core.chain.recursions import SCORE_FLOOR, backward, forward, keep_labelled
from lmde_core.chain.sparse import SparseDesign
from lmde_core.sequences import Sequences, stacked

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
        """Take the batch's (steps, states, LANES) marginals, which it may overwrite."""

    def sums(self) -> Floats:
        """Each feature times each state's marginal, summed over the pass."""

    def curvature(self, stretch: float, variance: float | None) -> tuple[csr_array, Floats, int]:
        """Rows, weights whose product with them resembles the Hessian, and the frames in a row."""

    def squares(self) -> Floats:
        """Each feature's sum of squares."""


class Lattice:
    """Forward-backward over every sequence of `X`, a list of (frames, features) arrays."""

    def __init__(self, X: Sequence[Frames] | Sequences, packing: Packing | None = None) -> None:
        """`packing`, from a lattice of the same lengths, saves working it out again."""
        sequences = stacked(X)
        self.lengths = sequences.lengths
        self.packing = packing or Packing(self.lengths)
        table = sequences.table
        dense = not sparse.issparse(table) and np.count_nonzero(table) > _DENSE_SHARE * table.size
        self.design: Design = (DenseDesign if dense else SparseDesign)(sequences, self.packing)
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

    def labelled_counts(
        self, parameters: Parameters, labels: Integers, hidden_states: int
    ) -> Evaluation:
        """The same over the paths that agree with the labels alone: the E-step of an HMM."""
        states = len(parameters.transitions)
        transitions, pairs = _exponentiated(parameters.transitions), np.zeros((states, states))
        value = -self.packing.padding * np.log(hidden_states)
        self.design.begin(parameters.weights)
        for batch in self.packing.batches:
            emissions, marginals, _ = self._scratch(batch, states)
            self.design.emit(batch, emissions)
            keep_labelled((0,) * states, hidden_states, labels[batch], emissions)
            value += self._smooth(batch, transitions, emissions, marginals, pairs)
            self.design.collect(batch, marginals)
        links = sum(self.lengths) - len(self.lengths)
        value += self.design.shift + links * parameters.transitions.max()
        return Evaluation(float(value), Parameters(self.design.sums(), pairs), pairs)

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
